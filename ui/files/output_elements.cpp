#include "ui/files/output_elements.h"

#include <QWidget>

#include "ui/model/qt_text.h"
#include "ui/shell/theme.h"

namespace warpdial::ui {
namespace {

constexpr uint64_t kMostOutputRows = 1 << 20;

}  // namespace

OutputElements::OutputElements(QWidget* view) : QAbstractTableModel(view), view_(view) {}

void OutputElements::show(Contents contents) {
  beginResetModel();
  contents_ = std::move(contents);
  firstRow_ = 0;
  if (!contents_.wrong.empty()) firstRow_ = contents_.wrong[0] / contents_.columns / kMostOutputRows * kMostOutputRows;
  endResetModel();
}

QModelIndex OutputElements::placeOf(uint64_t element) const {
  return index(static_cast<int>(element / contents_.columns - firstRow_),
               static_cast<int>(element % contents_.columns));
}

std::optional<uint64_t> OutputElements::elementAt(const QModelIndex& place) const {
  const uint64_t element = (firstRow_ + place.row()) * contents_.columns + place.column();
  if (!place.isValid() || !contents_.output || element >= contents_.output->buffer.rule.count) return std::nullopt;
  return element;
}

int OutputElements::rowCount(const QModelIndex& /*parent*/) const {
  if (!contents_.output) return 0;
  const uint64_t rows = divideUp(contents_.output->buffer.rule.count, contents_.columns);
  return static_cast<int>(std::min(rows - std::min(rows, firstRow_), kMostOutputRows));
}

int OutputElements::columnCount(const QModelIndex& /*parent*/) const {
  return contents_.output ? contents_.columns : 0;
}

QVariant OutputElements::headerData(int section, Qt::Orientation orientation, int role) const {
  if (role == Qt::TextAlignmentRole) return int{Qt::AlignRight | Qt::AlignVCenter};
  if (role != Qt::DisplayRole) return {};
  if (orientation == Qt::Horizontal) return qformat("{}{}", contents_.isMatrix ? "" : "+", section);
  return qs(grouped((firstRow_ + section) * (contents_.isMatrix ? 1 : contents_.columns)));
}

QVariant OutputElements::data(const QModelIndex& place, int role) const {
  const auto element = elementAt(place);
  if (!element || !contents_.output) return {};
  if (role == Qt::TextAlignmentRole) return int{Qt::AlignRight | Qt::AlignVCenter};
  const bool isWrong = std::ranges::binary_search(contents_.wrong, *element);
  if (isWrong && role == Qt::BackgroundRole) return themeOf(*view_).badPaper;
  if (isWrong && role == Qt::ForegroundRole) return themeOf(*view_).bad;
  if (role != Qt::DisplayRole && role != Qt::ToolTipRole && role != Qt::AccessibleTextRole) return {};

  const Buffer& buffer = contents_.output->buffer;
  const ElementType type = buffer.rule.type;
  std::array<std::byte, 8> bytes{};
  contents_.output->read(*element * elementBytes(type), std::span(bytes).first(elementBytes(type)));
  const std::string exact = formatElement(type, bytes.data());
  if (role == Qt::DisplayRole) {
    constexpr size_t kLongest = 6;
    const bool isWhole = exact.find_first_of(".e") == std::string::npos;
    if (isWhole || exact.size() <= kLongest) return qs(exact);
    return qformat("{:#.5g}", elementValue(type, bytes.data()));
  }
  const QString text = qformat("{}[{}] = {}{}", buffer.name, *element, exact, isWrong ? ", which differs" : "");
  return role == Qt::ToolTipRole ? plainTip(text) : text;
}

}  // namespace warpdial::ui
