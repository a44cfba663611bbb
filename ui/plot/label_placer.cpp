#include "ui/plot/label_placer.h"

namespace warpdial::ui {
namespace {

struct LabelSide {
  Qt::Alignment alignment;
  QPoint offset;
};

/// The most natural first.
constexpr std::array kLabelSides{
    LabelSide{.alignment = Qt::AlignLeft | Qt::AlignVCenter, .offset = {11, 0}},
    LabelSide{.alignment = Qt::AlignHCenter | Qt::AlignBottom, .offset = {0, -7}},
    LabelSide{.alignment = Qt::AlignHCenter | Qt::AlignTop, .offset = {0, 7}},
    LabelSide{.alignment = Qt::AlignRight | Qt::AlignVCenter, .offset = {-11, 0}},
    LabelSide{.alignment = Qt::AlignLeft | Qt::AlignBottom, .offset = {5, -5}},
    LabelSide{.alignment = Qt::AlignLeft | Qt::AlignTop, .offset = {5, 5}},
    LabelSide{.alignment = Qt::AlignRight | Qt::AlignBottom, .offset = {-5, -5}},
    LabelSide{.alignment = Qt::AlignRight | Qt::AlignTop, .offset = {-5, 5}},
    LabelSide{.alignment = Qt::AlignLeft | Qt::AlignTop, .offset = {5, 21}},
    LabelSide{.alignment = Qt::AlignRight | Qt::AlignTop, .offset = {-5, 21}},
    LabelSide{.alignment = Qt::AlignLeft | Qt::AlignBottom, .offset = {5, -21}},
    LabelSide{.alignment = Qt::AlignRight | Qt::AlignBottom, .offset = {-5, -21}},
};

double areaOf(const QRectF& box) { return box.width() * box.height(); }

}  // namespace

QPointF LabelPlacer::pixelOf(QPointF at) const {
  return {(at.x() - x_.lower) / x_.size() * size_.width(), (y_.upper - at.y()) / y_.size() * size_.height()};
}

QRectF LabelPlacer::boxOf(const Note& note, QSizeF text) const {
  QRectF box(pixelOf(note.at) + note.offset, text);
  if (note.alignment.testFlag(Qt::AlignRight)) box.translate(-text.width(), 0);
  if (note.alignment.testFlag(Qt::AlignHCenter)) box.translate(-text.width() / 2, 0);
  if (note.alignment.testFlag(Qt::AlignBottom)) box.translate(0, -text.height());
  if (note.alignment.testFlag(Qt::AlignVCenter)) box.translate(0, -text.height() / 2);
  return box;
}

void LabelPlacer::avoid(const QCPGraph& graph) {
  constexpr double kPixelsBetweenDots = 5;
  const bool hasLine = graph.lineStyle() != QCPGraph::lsNone;
  std::optional<QPointF> last;
  for (const QCPGraphData& point : *graph.data()) {
    const QPointF pixel = pixelOf({point.key, point.value});
    const QLineF line(pixel, hasLine ? last.value_or(pixel) : pixel);
    const int dots = std::clamp(qCeil(line.length() / kPixelsBetweenDots), 1, 400);
    for (int dot = 0; dot < dots; ++dot) dots_.push_back(line.pointAt(static_cast<double>(dot) / dots));
    last = pixel;
  }
}

void LabelPlacer::avoid(const Note& note, QSizeF text) { labels_.push_back(boxOf(note, text)); }

bool LabelPlacer::isClear(const Note& note, QSizeF text) const {
  const QRectF box = boxOf(note, text);
  return std::ranges::none_of(labels_, [&](const QRectF& label) { return box.intersects(label); }) &&
         std::ranges::none_of(dots_, [&](QPointF dot) { return box.contains(dot); });
}

/// A line through a label is a small harm; a label over another, or outside the graph, is a great one.
double LabelPlacer::costOf(const QRectF& box) const {
  auto cost = static_cast<double>(std::ranges::count_if(dots_, [&](QPointF dot) { return box.contains(dot); }));
  for (const QRectF& label : labels_) cost += areaOf(box & label);
  return cost + std::floor(areaOf(box) - areaOf(box & QRectF({}, size_)) + 0.5);
}

void LabelPlacer::place(Note& note, QSizeF text) {
  const auto at = [&](const LabelSide& side) {
    Note moved = note;
    moved.alignment = side.alignment;
    moved.offset = side.offset;
    return moved;
  };
  std::array<double, kLabelSides.size()> costs{};
  std::ranges::transform(kLabelSides, costs.begin(),
                         [&](const LabelSide& side) { return costOf(boxOf(at(side), text)); });
  note = at(kLabelSides[std::ranges::min_element(costs) - costs.begin()]);
  avoid(note, text);
}

}  // namespace warpdial::ui
