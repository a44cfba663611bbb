#include "ui/views/motion_painter.h"

#include "ui/model/qt_text.h"
#include "ui/views/motion_text.h"

namespace warpdial::ui {
namespace {

using debug::Motion;
using debug::MotionCell;
using debug::MotionPanel;
using debug::Tense;
using Content = MotionCell::Content;
using Mark = MotionCell::Mark;

std::map<size_t, ValueRange> valueRangesOf(const Motion& motion, const MotionLayout& layout) {
  std::map<size_t, ValueRange> ranges;
  for (size_t i = 0; i < layout.panels.size(); ++i) {
    const MotionPanel& panel = motion.drawing.panels[i];
    if (!layout.panels[i].isShown) continue;
    ValueRange& range = ranges[panel.array];
    for (const MotionCell& cell : panel.cells) {
      if (cell.content != Content::Value) continue;
      const double number = motion.arrays[panel.array].numberOf(cell.bits);
      if (!std::isfinite(number)) continue;
      if (number < range.low) std::tie(range.low, range.lowBits) = std::pair(number, cell.bits);
      if (number > range.high) std::tie(range.high, range.highBits) = std::pair(number, cell.bits);
    }
  }
  return ranges;
}

/// From the right end of the bar, for as long as they leave half of it to the key.
std::vector<ArrayChip> chipsOf(const Motion& motion, const QRectF& bar, MotionSizes sizes, Lettering& lettering) {
  if (motion.choices.size() < 2) return {};
  std::vector<ArrayChip> chips{{.box = {}, .text = "All", .isOn = !motion.chosenRegion}};
  for (const int region : motion.choices) {
    chips.push_back({.box = {},
                     .text = qs(motion.arrays[region].named.name),
                     .region = region,
                     .isOn = motion.chosenRegion == region});
  }
  const double widest = std::max(sizes(30), 0.6 * bar.width() / static_cast<double>(chips.size()));
  double left = 0;
  for (ArrayChip& chip : chips) {
    const double width = std::clamp(lettering.width(chip.text, sizes.text(11, true)) + sizes(16), sizes(26), widest);
    chip.box = {left, std::round(bar.top()), std::round(width), std::round(bar.height())};
    left = chip.box.right();
  }
  for (ArrayChip& chip : chips) chip.box.translate(std::round(std::max(bar.left(), bar.right() - left)), 0);
  std::erase_if(chips, [&](const ArrayChip& chip) { return chip.box.right() > bar.right() + 1; });
  return chips;
}

int64_t cellsOfElement(const debug::MotionArray& array) {
  return static_cast<int64_t>(std::max<uint64_t>(array.named.elementBytes / std::max(array.cellBytes, 1U), 1));
}

/// Every place, every second, every fourth and so on, and the first of each stretch that follows a gap.
std::vector<size_t> placesToLabel(const std::vector<int64_t>& axis, const std::vector<double>& starts, double pitch,
                                  double room, int64_t unit = 1) {
  const double step = std::max(pitch * static_cast<double>(unit), 0.01);
  const auto stride = unit * static_cast<int64_t>(std::bit_ceil(static_cast<uint64_t>(std::ceil(room / step))));
  std::vector<size_t> places;
  for (size_t i = 0; i < axis.size(); ++i) {
    const bool isRound = axis[i] % stride == 0 || i == 0 || axis[i] != axis[i - 1] + 1;
    if (isRound && axis[i] % unit == 0 && (places.empty() || starts[i] - starts[places.back()] >= room - 0.01))
      places.push_back(i);
  }
  return places;
}

}  // namespace

MotionPage::MotionPage(const Motion& shown, const QRectF& ownArea, MotionSizes ownSizes, bool hasChips,
                       Lettering& lettering)
    : motion(&shown),
      area(ownArea),
      sizes(ownSizes),
      layout(layOutMotion(shown, area, sizes, lettering)),
      lines(traceMotionLines(shown, layout, sizes)),
      ranges(valueRangesOf(shown, layout)) {
  if (hasChips) chips = chipsOf(shown, layout.bar, sizes, lettering);
}

void MotionPainter::paint(const Launch& launch, unsigned chosenThread) {
  const bool isRows = motion_->layout == Motion::Layout::Rows;
  const auto forEachPanel = [&](auto visit) {
    for (size_t i = 0; i < page_->layout.panels.size(); ++i) {
      if (page_->layout.panels[i].isShown) visit(motion_->drawing.panels[i], page_->layout.panels[i]);
    }
  };
  const debug::MotionFault* fault = motion_->fault && motion_->fault->index ? &*motion_->fault : nullptr;
  // Lines pass behind a row, but over a grid.
  const auto paintAllLines = [&] {
    paintLines(false);
    paintLines(true);
    if (fault != nullptr) paintLeaders(*fault);
  };
  if (isRows) paintAllLines();
  forEachPanel([&](const MotionPanel& panel, const PanelBox& box) {
    paintCells(panel, box);
    paintColumnIndexes(panel, box, theme_->paper);
    if (isRows) {
      paintRowLabel(panel, box);
    } else {
      paintRowIndexes(panel, box);
      paintGridHeading(panel, box);
    }
  });
  if (!isRows) paintAllLines();
  if (fault != nullptr) {
    paintFault(*fault, launch);
  } else if (!page_->layout.strip.isEmpty()) {
    paintCloseUp(launch, chosenThread);
  }
  forEachPanel([&](const MotionPanel& panel, const PanelBox& box) { paintRings(panel, box); });
  paintKey(qs(threadText(chosenThread, launch)));
  paintChips();
}

void MotionPainter::paintLines(bool bold) {
  painter_->setRenderHint(QPainter::Antialiasing, true);
  painter_->setBrush(Qt::NoBrush);
  if (!bold) {
    QColor present = theme_->accent;
    present.setAlphaF(motion_->layout == Motion::Layout::Rows ? 0.55F : 0.3F);
    const std::array colours{theme_->faded(theme_->muted, 0.52), present, theme_->faded(theme_->muted, 0.23)};
    for (const Tense tense : {Tense::Future, Tense::Past, Tense::Present}) {
      painter_->setPen(QPen(colours[static_cast<size_t>(tense)], 1));
      painter_->drawLines(page_->lines.thin[static_cast<size_t>(tense)]);
    }
    return;
  }
  for (const MotionLines::Bold& line : page_->lines.bold) {
    const Qt::PenStyle style = line.isDashed || line.isEarlier ? Qt::DotLine : Qt::SolidLine;
    const bool isSlim = line.isEarlier || page_->lines.bold.size() > 4;
    painter_->setPen(QPen(theme_->accent, sizes_(isSlim ? 1.4 : 2.2), style, Qt::RoundCap, Qt::RoundJoin));
    painter_->drawPolyline(line.points);
  }
}

MotionPainter::CellLook MotionPainter::lookOf(const MotionCell& cell) const {
  const Theme& theme = *theme_;
  if (cell.content == Content::Outside) {
    const bool isTouched = cell.mark > Mark::Quiet && (cell.reader || cell.writer || cell.mark == Mark::Faulty);
    if (!isTouched) return {.fill = theme.paper};
    return {.fill = theme.badPaper, .outline = QPen(theme.bad, cell.mark == Mark::Faulty ? 2 : 1, Qt::DashLine)};
  }
  if (cell.mark == Mark::Faulty) return {.fill = theme.badPaper, .outline = QPen(theme.bad, 2), .ink = theme.ink};
  if (cell.content == Content::Pending || cell.content == Content::Unwritten) {
    if (cell.mark >= Mark::ReadByChosen) return {.fill = theme.paper, .outline = QPen(theme.accent, 2)};
    return {.fill = theme.paper,
            .outline = QPen(cell.mark >= Mark::Active ? theme.faded(theme.accent, 0.5) : theme.edge)};
  }
  switch (cell.mark) {
    case Mark::Quiet:
      return {
          .fill = theme.faded(theme.empty, 0.3), .outline = QPen(theme.edge), .ink = theme.faded(theme.muted, 0.62)};
    case Mark::Plain: return {.fill = theme.empty, .outline = QPen(theme.faded(theme.rule, 0.6)), .ink = theme.ink};
    case Mark::Active: return {.fill = theme.faded(theme.accent, theme.isDark ? 0.26 : 0.17), .ink = theme.ink};
    case Mark::OfChosenWarp: return {.fill = theme.faded(theme.accent, 0.36), .ink = theme.ink};
    case Mark::ReadByChosen: return {.fill = theme.accentPaper, .outline = QPen(theme.accent, 1.5), .ink = theme.ink};
    default: return {.fill = theme.accent, .ink = theme.isDark ? theme.desk : theme.paper};
  }
}

/// `share` is the value's place in its array's range, from 0 to 1.
QColor MotionPainter::shadeOf(Mark mark, double share) const {
  const Theme& theme = *theme_;
  const bool isRows = motion_->layout == Motion::Layout::Rows;
  if (mark == Mark::Quiet) return theme.faded(theme.muted, 0.1 + 0.1 * share);
  if (mark == Mark::Plain) return theme.faded(theme.muted, isRows ? 0.25 + 0.6 * share : 0.16 + 0.32 * share);
  if (mark == Mark::Active) return theme.faded(theme.accent, isRows ? 0.3 + 0.6 * share : 0.2 + 0.22 * share);
  if (mark == Mark::OfChosenWarp) return theme.faded(theme.accent, 0.62 + 0.25 * share);
  return mark == Mark::Faulty ? theme.bad : theme.accent;
}

void MotionPainter::paintBox(const QRectF& box, const CellLook& look, double radius) {
  painter_->setRenderHint(QPainter::Antialiasing, true);
  painter_->setPen(look.outline);
  painter_->setBrush(look.fill.isValid() ? QBrush(look.fill) : QBrush());
  const double inset = look.outline.style() == Qt::NoPen ? 0 : look.outline.widthF() / 2;
  painter_->drawRoundedRect(box.adjusted(inset, inset, -inset, -inset), radius, radius);
}

double MotionPainter::paintText(QPointF at, double side, const QString& text, TextStyle style, const QColor& colour,
                                double room) {
  if (text.isEmpty()) return 0;
  QString shown = text;
  if (lettering_->width(text, style) > room + 0.5)
    shown = lettering_->wrap(text, style, static_cast<int>(room), 1).value(0);
  const double width = lettering_->width(shown, style);
  lettering_->draw(*painter_, at - QPointF(side * width, 0), shown, style, colour);
  return width;
}

void MotionPainter::paintCells(const MotionPanel& panel, const PanelBox& box) {
  if (box.numbers.empty()) {
    paintShaded(panel, box);
  } else {
    paintNumbered(panel, box);
  }
}

void MotionPainter::paintNumbered(const MotionPanel& panel, const PanelBox& box) {
  const double radius = std::min(sizes_(5), std::min(box.pitch.width(), box.pitch.height()) / 6);
  for (uint32_t i = 0; i < panel.cells.size(); ++i) {
    const CellLook look = lookOf(panel.cells[i]);
    paintBox(box.cell(i), look, radius);
    paintText(box.cell(i).center(), 0.5, box.numbers[i], box.numberStyle, look.ink);
  }
}

void MotionPainter::paintShaded(const MotionPanel& panel, const PanelBox& box) {
  constexpr int kShades = 15;
  const debug::MotionArray& array = motion_->arrays[panel.array];
  const auto found = page_->ranges.find(panel.array);
  const ValueRange range = found != page_->ranges.end() ? found->second : ValueRange();
  std::array<std::array<QColor, kShades + 1>, static_cast<size_t>(Mark::Faulty) + 1> shades{};
  const auto fillOf = [&](const MotionCell& cell) -> QColor {
    if (cell.content == Content::Outside)
      return cell.reader || cell.writer ? theme_->faded(theme_->bad, 0.5) : QColor();
    if (cell.content != Content::Value && cell.mark >= Mark::Active)
      return theme_->faded(theme_->accent, cell.mark == Mark::Active ? 0.1 : 0.22);
    if (cell.content != Content::Value) return {};
    double share = (array.numberOf(cell.bits) - range.low) / (range.high - range.low);
    if (!std::isfinite(share)) share = 0.3;
    const int step = qRound(std::clamp(share, 0.0, 1.0) * kShades);
    QColor& shade = shades[static_cast<size_t>(cell.mark)][step];
    if (!shade.isValid()) shade = shadeOf(cell.mark, static_cast<double>(step) / kShades);
    return shade;
  };
  paintBox(box.area().adjusted(-1, -1, 1, 1), {.fill = theme_->paper, .outline = QPen(theme_->edge)}, 2);
  painter_->setRenderHint(QPainter::Antialiasing, false);
  // A lattice shows the cells that are blank.
  const QRectF area = box.area();
  const QColor lattice = theme_->faded(theme_->edge, 0.6);
  for (size_t i = 1; i < box.lefts.size() && box.gap.width() > 0; ++i)
    painter_->fillRect(QRectF(box.lefts[i] - box.gap.width(), area.top(), box.gap.width(), area.height()), lattice);
  for (size_t i = 1; i < box.tops.size() && box.gap.height() > 0; ++i)
    painter_->fillRect(QRectF(area.left(), box.tops[i] - box.gap.height(), area.width(), box.gap.height()), lattice);
  for (uint32_t i = 0; i < panel.cells.size(); ++i) {
    if (const QColor fill = fillOf(panel.cells[i]); fill.isValid()) painter_->fillRect(box.cell(i), fill);
  }
}

/// A small cell of the chosen thread's, or a faulty one, is drawn larger than its neighbours.
void MotionPainter::paintRings(const MotionPanel& panel, const PanelBox& box) {
  constexpr ptrdiff_t kMostRings = 12;
  if (!box.numbers.empty()) return;
  const bool ringsReads = std::ranges::count(panel.cells, Mark::ReadByChosen, &MotionCell::mark) <= kMostRings;
  for (const Mark mark : {Mark::ReadByChosen, Mark::WrittenByChosen, Mark::Faulty}) {
    for (uint32_t i = 0; i < panel.cells.size() && (ringsReads || mark != Mark::ReadByChosen); ++i) {
      const MotionCell& cell = panel.cells[i];
      if (cell.mark != mark) continue;
      const double least = sizes_(mark == Mark::Faulty ? 13 : 8);
      QRectF ring(QPointF(), (box.cell(i).size() + QSizeF(2, 2)).expandedTo({least, least}));
      ring.moveCenter(box.cell(i).center());
      const QColor colour = mark == Mark::Faulty ? theme_->bad : theme_->accent;
      QColor fill = mark == Mark::ReadByChosen ? theme_->faded(colour, 0.35) : colour;
      if (cell.content != Content::Value) fill = theme_->paper;
      paintBox(ring.adjusted(-1, -1, 1, 1), {.fill = theme_->paper}, 3);
      paintBox(ring, {.fill = fill, .outline = QPen(colour, 2)}, 2);
    }
  }
}

void MotionPainter::paintColumnIndexes(const MotionPanel& panel, const PanelBox& box, const QColor& paper) {
  if (box.indexes == PanelBox::Indexes::None) return;
  const TextStyle style = sizes_.text(10);
  // An element of several cells has its index at the first of them.
  const int64_t cells = cellsOfElement(motion_->arrays[panel.array]);
  const auto textOf = [&](int64_t index) {
    return QLocale(QLocale::English).toString(static_cast<qlonglong>(index / cells));
  };
  const double widest = std::max(lettering_->width(textOf(panel.columns.back()), style),
                                 lettering_->width(textOf(panel.columns[0]), style));
  const double room = widest + sizes_(box.numbers.empty() ? 16 : 4);
  const double y =
      box.indexes == PanelBox::Indexes::Above ? box.area().top() - sizes_(10) : box.area().bottom() + sizes_(9);
  for (const size_t column : placesToLabel(panel.columns, box.lefts, box.pitch.width(), room, cells)) {
    const QString text = textOf(panel.columns[column]);
    const double width = lettering_->width(text, style);
    const double x = std::min(box.cell(static_cast<uint32_t>(column)).center().x(), page_->area.right() - width / 2);
    painter_->fillRect(QRectF(x - width / 2 - 1, y - sizes_(5), width + 2, sizes_(10)), paper);
    const bool isOutside = panel.rows.size() == 1 && panel.cells[column].content == Content::Outside;
    paintText({x, y}, 0.5, text, style, isOutside ? theme_->bad : theme_->muted);
  }
}

void MotionPainter::paintRowIndexes(const MotionPanel& panel, const PanelBox& box) {
  // A folded flat array has the index of each row's first element.
  const debug::MotionArray& array = motion_->arrays[panel.array];
  const bool isFolded = array.rowLength == 0;
  for (const size_t row :
       placesToLabel(panel.rows, box.tops, box.pitch.height(), sizes_(box.numbers.empty() ? 24 : 12))) {
    paintText({box.area().left() - sizes_(6), box.tops[row] + box.cell(0).height() / 2}, 1,
              QLocale(QLocale::English)
                  .toString(static_cast<qlonglong>(isFolded ? panel.rows[row] * panel.rowLength / cellsOfElement(array)
                                                            : panel.rows[row])),
              sizes_.text(10), theme_->muted);
  }
}

void MotionPainter::paintRowLabel(const MotionPanel& panel, const PanelBox& box) {
  const bool isPresent = panel.tense == Tense::Present;
  const double y = box.area().center().y();
  const double end = page_->layout.labelsEnd;
  const QColor quiet = panel.tense == Tense::Future ? theme_->faded(theme_->muted, 0.75) : theme_->muted;
  paintText({end, y}, 1, qs(panel.label), sizes_.text(12, isPresent), isPresent ? theme_->accent : quiet,
            end - page_->area.left());
  if (box.showsName)
    paintText({end + sizes_(12), y}, 0, qs(motion_->arrays[panel.array].named.name), sizes_.code(12), theme_->ink,
              page_->area.width() / 7);
}

void MotionPainter::paintGridHeading(const MotionPanel& panel, const PanelBox& box) {
  const debug::MotionArray& array = motion_->arrays[panel.array];
  std::string shape = grouped(array.count());
  if (array.rowLength != 0)
    shape = fmt::format("{} × {}", grouped(divideUp(array.count(), array.rowLength)), grouped(array.rowLength));
  QString detail =
      qformat("{}, {}{}", kSpaceNames[array.space], std::ssize(panel.cells) < array.count() ? "part of " : "", shape);
  // A buffer's length may be a guess, but its rows are what the kernel makes them.
  if (array.rowLength != 0 && array.named.extents.size() < 2)
    detail = qformat("{}, in rows of {}", kSpaceNames[array.space], grouped(array.rowLength));
  const QString name = qs(array.named.name);
  double width = lettering_->width(name, sizes_.code(13));
  const double withDetail = width + sizes_(8) + lettering_->width(detail, sizes_.text(11));
  const bool hasDetail = withDetail <= std::max(box.area().width() + sizes_(30), page_->area.width() / 4);
  if (hasDetail) width = withDetail;
  QPointF at(std::min(box.area().left(), box.area().center().x() - width / 2), box.area().top() - sizes_(27));
  at.setX(std::max(page_->area.left(), std::min(at.x(), page_->area.right() - width)));
  at.rx() += paintText(at, 0, name, sizes_.code(13), theme_->ink) + sizes_(8);
  if (hasDetail) paintText(at, 0, detail, sizes_.text(11), theme_->muted);
}

}  // namespace warpdial::ui
