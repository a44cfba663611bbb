#include "ui/views/motion_lines.h"

namespace warpdial::ui {
namespace {

using debug::MotionLink;

QPolygonF curveThrough(QPointF from, QPointF control, QPointF to) {
  constexpr int kPieces = 12;
  QPolygonF points;
  for (int piece = 0; piece <= kPieces; ++piece) {
    const double t = static_cast<double>(piece) / kPieces;
    points << (1 - t) * (1 - t) * from + 2 * t * (1 - t) * control + t * t * to;
  }
  return points;
}

QPolygonF pathBetweenRows(const MotionLink& link, const MotionLayout& layout, MotionSizes sizes) {
  const QRectF source = layout.panels[link.from.panel].cell(link.from.cell);
  const QRectF target = layout.panels[link.to.panel].cell(link.to.cell);
  const QPointF from(source.center().x(), source.bottom());
  if (link.from.panel == link.to.panel) {
    const QPointF to(target.center().x(), target.bottom());
    return curveThrough(from, (from + to) / 2 + QPointF(0, sizes(20)), to);
  }
  const QPointF to(target.center().x(), target.top());
  QPolygonF points{from};
  // It passes a row between two cells, so that it does not seem to start there.
  for (uint32_t row = link.from.panel + 1; row < link.to.panel; ++row) {
    const PanelBox& passed = layout.panels[row];
    if (passed.numbers.empty() && !link.isChosen) continue;
    const QRectF area = passed.area();
    double x = from.x() + (to.x() - from.x()) * (area.center().y() - from.y()) / (to.y() - from.y());
    const auto cell = passed.cellAt({x, area.center().y()});
    const bool isInLine = passed.pitch.width() == layout.panels[link.to.panel].pitch.width();
    if (!cell || !isInLine) continue;
    x = std::max(passed.cell(*cell).right() + passed.gap.width() / 2, x + sizes(9));
    if (!passed.numbers.empty()) x = passed.cell(*cell).right() + passed.gap.width() / 2;
    points << QPointF(x, area.top() - 2) << QPointF(x, area.bottom() + 2);
  }
  return points << to;
}

QPolygonF pathBetweenGrids(const MotionLink& link, const MotionLayout& layout) {
  const PanelBox& source = layout.panels[link.from.panel];
  const PanelBox& target = layout.panels[link.to.panel];
  QPointF from = source.cell(link.from.cell).center();
  QPointF to = target.cell(link.to.cell).center();
  // A line to the middle of a cell would strike its number out.
  const double direction = from.x() <= to.x() ? 1 : -1;
  if (!source.numbers.empty()) from.rx() += direction * source.cell(0).width() / 2;
  if (!target.numbers.empty()) to.rx() -= direction * target.cell(0).width() / 2;
  if (!link.isChosen) return QPolygonF{{from, to}};
  // It bows, as it would otherwise lie along a row of the grid.
  return curveThrough(from, (from + to) / 2 - QPointF(0, QLineF(from, to).length() / 7), to);
}

/// Which of the lines into one row are drawn: those of every so many targets, or every so many lines.
class Thinning {
 public:
  void add(const MotionLink& link, const QPolygonF& path) {
    targets_.try_emplace(link.to.cell, targets_.size());
    length_ += QLineF(path.front(), path.back()).length();
    bounds_ |= path.boundingRect().adjusted(-1, 0, 1, 0);
    ++lines_;
  }
  bool keeps(const MotionLink& link, bool isAmongLargeCells) {
    constexpr double kInkedShare = 0.2;
    constexpr double kTallestGap = 110;
    if (lines_ <= (isAmongLargeCells ? 128 : 16)) return true;
    // An odd stride meets both sides of a pattern whose period is a power of two.
    const size_t stride =
        static_cast<size_t>(length_ /
                            (kInkedShare * std::max(bounds_.width() * std::min(bounds_.height(), kTallestGap), 1.0))) |
        1U;
    return (targets_.size() >= 4 * stride ? targets_[link.to.cell] : seen_++) % stride == 0;
  }

 private:
  std::map<uint32_t, size_t> targets_;
  QRectF bounds_;
  double length_ = 0;
  size_t lines_ = 0;
  size_t seen_ = 0;
};

}  // namespace

MotionLines traceMotionLines(const debug::Motion& motion, const MotionLayout& layout, MotionSizes sizes) {
  constexpr int kMostBold = 40;
  constexpr int kMostReaders = 32;
  const bool isRows = motion.layout == debug::Motion::Layout::Rows;
  const std::vector<MotionLink>& links = motion.drawing.links;
  const bool hasFewChosen = std::ranges::count(links, true, &MotionLink::isChosen) <= kMostBold;
  std::vector<std::vector<int>> readers;
  readers.reserve(motion.drawing.panels.size());
  for (const debug::MotionPanel& panel : motion.drawing.panels) readers.emplace_back(panel.cells.size());
  for (const MotionLink& link : links) ++readers[link.from.panel][link.from.cell];
  MotionLines lines;
  std::vector<std::pair<const MotionLink*, QPolygonF>> thin;
  std::map<std::pair<uint32_t, bool>, Thinning> thinnings;
  // Lines that pass many rows are thinned out on their own.
  const auto thinningOf = [&](const MotionLink& link) -> Thinning& {
    return thinnings[{link.to.panel, link.to.panel > link.from.panel + 2}];
  };
  for (const MotionLink& link : links) {
    if (!layout.panels[link.from.panel].isShown || !layout.panels[link.to.panel].isShown || link.from == link.to)
      continue;
    // The lines from a stencil's weights, which every thread reads, would hide all the others.
    const bool isFromTable =
        layout.panels[link.from.panel].pitch.width() > layout.panels[link.to.panel].pitch.width() &&
        layout.panels[link.from.panel].lefts.size() > 1 && readers[link.from.panel][link.from.cell] > kMostReaders;
    // So would those of another stage that run past many fine rows.
    const bool passesMany = isRows && link.tense != debug::Tense::Present && link.to.panel > link.from.panel + 3 &&
                            layout.panels[link.to.panel].numbers.empty();
    if ((isFromTable || passesMany) && !link.isChosen) {
      lines.isThinnedOut = true;
      continue;
    }
    QPolygonF path = isRows ? pathBetweenRows(link, layout, sizes) : pathBetweenGrids(link, layout);
    if (link.isChosen && hasFewChosen) {
      lines.bold.push_back(
          {.points = std::move(path), .isEarlier = link.tense == debug::Tense::Past, .isDashed = link.choosesPlace});
    } else {
      thinningOf(link).add(link, path);
      thin.emplace_back(&link, std::move(path));
    }
  }
  for (const auto& [link, path] : thin) {
    const bool isLarge =
        !layout.panels[link->to.panel].numbers.empty() && !layout.panels[link->from.panel].numbers.empty();
    if (isRows && !thinningOf(*link).keeps(*link, isLarge)) {
      lines.isThinnedOut = true;
      continue;
    }
    for (qsizetype i = 1; i < path.size(); ++i)
      lines.thin[static_cast<size_t>(link->tense)] << QLineF(path[i - 1], path[i]);
  }
  return lines;
}

}  // namespace warpdial::ui
