#include "ui/views/array_figure.h"

#include "ui/model/qt_text.h"
#include "ui/views/access_words.h"

namespace warpdial::ui {
namespace {

constexpr int kSmallestArrayCell = 5;
constexpr int kTallestArrayCell = 44;
constexpr int kWidestArrayCell = 64;
/// A warp's request always fits into this many rows and columns, and a tile of 32 with its padding into the columns.
constexpr uint64_t kLeastRoomForRows = 33;
constexpr uint64_t kLeastRoomForColumns = 72;
constexpr uint64_t kMostRowsDrawn = 66;
constexpr uint64_t kMostColumnsDrawn = 136;

bool isOneRun(const ShownIndices& shown) {
  return shown.indices().empty() || shown.indices().back() - shown.indices().front() < shown.indices().size();
}

}  // namespace

ArrayFigure::ArrayFigure(const Look& look) : Figure(look) { isOfResultAlone = true; }

ArrayFigure::Shape ArrayFigure::shapeOf(const NamedArray& array, uint64_t foldBytes) {
  if (array.extents.size() > 1 && array.extents.back() > 0)
    return {.array = array, .rowBytes = array.extents.back() * array.elementBytes};
  const uint64_t element = std::max<uint64_t>(array.elementBytes, 1);
  const uint64_t rowBytes = std::max<uint64_t>(foldBytes / element, 1) * element;
  return {.array = array, .rowBytes = std::min(rowBytes, roundUp(array.bounds.bytes, element)), .isFolded = true};
}

void ArrayFigure::layOutArray(Shape shape, const std::vector<uint64_t>& touched, QSize pixels) {
  shape_ = std::move(shape);
  const std::vector<uint64_t>& extents = shape_.array.extents;
  const auto room = [](int length, uint64_t least, uint64_t most) {
    return std::clamp<uint64_t>(std::max(length, 0) / kSmallestArrayCell, least, most);
  };
  const uint64_t first = touched.empty() ? 0 : touched.front();
  ShownIndices::Wish rows{.count = divideUp(shape_.array.bounds.bytes, shape_.rowBytes),
                          .centre = first / shape_.rowBytes,
                          .most = room(pixels.height(), kLeastRoomForRows, kMostRowsDrawn),
                          .least = 16};
  if (extents.size() > 2) rows.group = extents[extents.size() - 2];
  rows.touched.reserve(touched.size());
  for (const uint64_t offset : touched) rows.touched.push_back(offset / shape_.rowBytes);
  rows_ = ShownIndices(std::move(rows));

  ShownIndices::Wish columns{.count = shape_.rowBytes / shape_.cellBytes,
                             .centre = first % shape_.rowBytes / shape_.cellBytes,
                             .most = room(pixels.width(), kLeastRoomForColumns, kMostColumnsDrawn),
                             .least = 32,
                             .group = std::max<uint64_t>(elementBytes() / shape_.cellBytes, 1)};
  for (const uint64_t offset : touched) {
    if (rows_.positionOf(offset / shape_.rowBytes))
      columns.touched.push_back(offset % shape_.rowBytes / shape_.cellBytes);
  }
  columns_ = ShownIndices(std::move(columns));

  const int tallest = scaled(medium() == Medium::Screen ? kTallestArrayCell : 2 * kTallestArrayCell);
  // A narrow array keeps to the left, since its cells would otherwise turn into bars.
  const double width = std::max(columns_.extent(), pixels.width() / static_cast<double>(scaled(kWidestArrayCell)));
  cellSize_ = {pixels.width() / width, std::min<double>(pixels.height() / rows_.extent(), tallest)};
  mainAxes()->setMaximumSize(QWIDGETSIZE_MAX, qCeil(rows_.extent() * tallest));
  xAxis->setRange(0, width);
  yAxis->setRange(0, rows_.extent());
  yAxis->setRangeReversed(true);
  setTicks(xAxis, columnTicks());
  setTicks(yAxis, rowTicks());
  const QString name = qs(describeShape());
  const QString title = shape_.isFolded ? name : "Column of " + name;
  const QFontMetrics metrics(xAxis->labelFont());
  const int titleRoom = pixels.width() + scaled(30);
  xAxis->setLabel(metrics.horizontalAdvance(title) <= titleRoom ? title
                                                                : metrics.elidedText(name, Qt::ElideRight, titleRoom));
  QString rowTitle = "Row";
  if (shape_.isFolded) rowTitle = shape_.array.elementBytes == 0 ? "First byte" : "First index";
  yAxis->setLabel(rows_.indices().size() > 1 ? rowTitle : QString());
}

/// A long run gets few labels, such as 0, 8, 16, 24 and 31.
std::vector<Figure::Tick> ArrayFigure::quietTicks(const std::vector<Tick>& all, bool isOneRun) {
  if (all.size() <= 16 || !isOneRun) return all;
  const size_t step = std::bit_floor(all.size() / 3);
  std::vector<Tick> some;
  for (size_t i = 0; i + step / 2 < all.size(); i += step) some.push_back(all[i]);
  some.push_back(all.back());
  return some;
}

std::vector<Figure::Tick> ArrayFigure::columnTicks() const {
  std::vector<Tick> ticks;
  std::optional<uint64_t> last;
  for (size_t slot = 0; slot < columns_.indices().size(); ++slot) {
    const uint64_t element = columns_.indices()[slot] * shape_.cellBytes / elementBytes();
    if (std::exchange(last, element) == element) {
      ticks.back().position += 0.5;
    } else {
      ticks.push_back({.position = columns_.positionOfSlot(slot) + 0.5, .label = QString::number(element)});
    }
  }
  return quietTicks(ticks, isOneRun(columns_));
}

QString ArrayFigure::rowLabel(uint64_t row) const {
  if (shape_.isFolded) return QString::number(row * shape_.rowBytes / elementBytes());
  const std::vector<uint64_t>& extents = shape_.array.extents;
  if (extents.size() < 3) return QString::number(row);
  QString label;
  for (size_t dimension = extents.size() - 1; dimension > 0; --dimension) {
    label.prepend(qformat("[{}]", row % extents[dimension - 1]));
    row /= extents[dimension - 1];
  }
  return label;
}

std::vector<Figure::Tick> ArrayFigure::rowTicks() const {
  std::vector<Tick> ticks;
  ticks.reserve(rows_.indices().size());
  for (size_t slot = 0; slot < rows_.indices().size(); ++slot)
    ticks.push_back({.position = rows_.positionOfSlot(slot) + 0.5, .label = rowLabel(rows_.indices()[slot])});
  return quietTicks(ticks, isOneRun(rows_));
}

std::string ArrayFigure::describeShape() const {
  std::string text = declarationOf(shape_.array);
  if (shape_.array.extents.size() < 2 && shape_.rowBytes < shape_.array.bounds.bytes) {
    text += fmt::format(" in rows of {}", grouped(shape_.rowBytes / elementBytes()));
    if (shape_.array.elementBytes == 0) text += " bytes";
  }
  if (!rows_.isWhole() || !columns_.isWhole()) text += ", in part";
  return text;
}

void ArrayFigure::forEachCell(const std::function<void(const QRectF&, uint64_t)>& visit) const {
  for (size_t row = 0; row < rows_.indices().size(); ++row) {
    for (size_t column = 0; column < columns_.indices().size(); ++column) {
      const uint64_t offset = rows_.indices()[row] * shape_.rowBytes + columns_.indices()[column] * shape_.cellBytes;
      if (offset < shape_.array.bounds.bytes)
        visit(QRectF(columns_.positionOfSlot(column), rows_.positionOfSlot(row), 1, 1), offset);
    }
  }
}

std::optional<uint64_t> ArrayFigure::offsetAt(QPointF at) const {
  const auto row = rows_.indexAt(at.y());
  const auto column = columns_.indexAt(at.x());
  if (!row || !column) return std::nullopt;
  const uint64_t offset = *row * shape_.rowBytes + *column * shape_.cellBytes;
  if (offset >= shape_.array.bounds.bytes) return std::nullopt;
  return offset;
}

}  // namespace warpdial::ui
