#include "ui/views/motion_layout.h"

#include <numeric>
#include "ui/model/qt_text.h"
#include "ui/views/motion_text.h"

namespace warpdial::ui {
namespace {

using debug::Motion;
using debug::MotionCell;
using debug::MotionPanel;
using debug::Tense;

constexpr double kWidestCell = 58;
constexpr double kWidestCellInRow = 96;
constexpr double kNarrowestNumber = 16;
constexpr double kNarrowestNumberInGrid = 26;
constexpr double kIndexHeight = 16;
/// The width of a character of code, as a share of the font's size.
constexpr double kCharacterWidth = 0.61;

/// Where each place of an axis starts, in cells. A few gaps are shown; many would only be a stride.
std::vector<double> placesOf(const std::vector<int64_t>& axis) {
  constexpr size_t kMostGaps = 12;
  size_t gaps = 0;
  for (size_t i = 1; i < axis.size(); ++i) gaps += axis[i] != axis[i - 1] + 1 ? 1 : 0;
  const double gap = gaps > kMostGaps ? 0 : std::max(0.5, static_cast<double>(axis.size()) / 60);
  std::vector<double> places(axis.size());
  for (size_t i = 1; i < axis.size(); ++i) places[i] = places[i - 1] + 1 + (axis[i] != axis[i - 1] + 1 ? gap : 0);
  return places;
}

double lengthOf(const std::vector<int64_t>& axis) { return axis.empty() ? 1 : placesOf(axis).back() + 1; }

/// A box whose first cell is at the origin.
PanelBox boxOf(const MotionPanel& panel, QSizeF pitch) {
  const auto gapOf = [](double side) { return side < 5 ? 0 : std::max(1.0, std::floor(side / 11)); };
  PanelBox box{
      .isShown = !panel.cells.empty(), .lefts = placesOf(panel.columns), .tops = placesOf(panel.rows), .pitch = pitch};
  box.gap = {gapOf(pitch.width()), panel.rows.size() > 1 ? gapOf(pitch.height()) : 0};
  if (panel.rows.size() > 1) box.gap.setWidth(box.gap.rheight() = std::min(box.gap.width(), box.gap.height()));
  for (double& left : box.lefts) left *= pitch.width();
  for (double& top : box.tops) top *= pitch.height();
  return box;
}

/// Whole pixels keep neighbouring cells alike.
double evenPitch(double pitch) { return pitch < 5 ? pitch : std::floor(pitch); }

/// Left and right of a number together.
double paddingOf(const PanelBox& box) { return box.pitch.width() < 30 ? 2 : box.pitch.width() / 6; }

/// Gives the cells their numbers, at that size of the font, if all of them fit.
void fitNumbers(PanelBox& box, const MotionPanel& panel, const Motion& motion, TextStyle style) {
  const double room = box.pitch.width() - box.gap.width() - paddingOf(box);
  const auto characters = static_cast<size_t>(std::max(0.0, room / (kCharacterWidth * style.pixels)));
  std::vector<QString> numbers(panel.cells.size());
  for (size_t i = 0; i < numbers.size(); ++i) {
    if (panel.cells[i].content == MotionCell::Content::Partial) numbers[i] = "?";
    if (panel.cells[i].content != MotionCell::Content::Value) continue;
    numbers[i] = qs(shortValue(motion.arrays[panel.array], panel.cells[i].bits, std::min<size_t>(characters, 8)));
    if (numbers[i].isEmpty()) return;
  }
  box.numberStyle = style;
  box.numbers = std::move(numbers);
}

/// Boxes of the same width share a font: the largest in which their numbers need little rounding.
void addNumbers(std::vector<PanelBox>& boxes, const std::vector<MotionPanel>& panels, const Motion& motion,
                MotionSizes sizes) {
  const auto mayFit = [&](const PanelBox& box) {
    const double narrowest = box.tops.size() > 1 ? kNarrowestNumberInGrid : kNarrowestNumber;
    return box.isShown && box.pitch.width() >= sizes(narrowest) && box.pitch.height() >= sizes(13);
  };
  std::map<double, size_t> longest;
  for (size_t i = 0; i < boxes.size(); ++i) {
    if (!mayFit(boxes[i])) continue;
    size_t& length = longest[boxes[i].pitch.width()];
    for (const MotionCell& cell : panels[i].cells) {
      if (cell.content == MotionCell::Content::Value)
        length = std::max(length, motion.arrays[panels[i].array].textOf(cell.bits).size());
    }
  }
  for (size_t i = 0; i < boxes.size(); ++i) {
    PanelBox& box = boxes[i];
    if (!mayFit(box)) continue;
    const auto characters = static_cast<double>(std::clamp<size_t>(longest[box.pitch.width()], 1, 5));
    const double fitting = (box.pitch.width() - box.gap.width() - paddingOf(box) - 1) / (kCharacterWidth * characters);
    const int pixels = std::clamp(static_cast<int>(std::min(fitting, box.pitch.height() - 4) / sizes.scale), 9, 13);
    fitNumbers(box, panels[i], motion, sizes.code(pixels));
  }
}

/// The rows that fit: the present one, those that it reads, and then their neighbours on both sides.
std::pair<size_t, size_t> rowsInSight(const Motion& motion, size_t most) {
  const std::vector<MotionPanel>& rows = motion.drawing.panels;
  size_t present = 0;
  for (size_t row = 0; row < rows.size(); ++row) {
    const auto isRead = [](const MotionCell& cell) { return cell.mark >= MotionCell::Mark::ReadByChosen; };
    const bool isPast = rows[row].tense == Tense::Past && !rows[row].label.empty();
    if (rows[row].tense == Tense::Present || isPast || std::ranges::any_of(rows[row].cells, isRead)) present = row;
  }
  if (motion.fault && motion.fault->place) present = motion.fault->place->panel;
  const size_t count = std::min(most, rows.size());
  const size_t first = std::min(present - std::min(present, count * 2 / 3), rows.size() - count);
  return {first, first + count};
}

class RowLayout {
 public:
  RowLayout(const Motion& motion, MotionSizes sizes, MotionLayout& layout)
      : motion_(&motion), rows_(&motion.drawing.panels), sizes_(sizes), layout_(&layout) {}

  void setWidths(const QRectF& area, Lettering& lettering) {
    double labels = 0;
    double names = 0;
    double columns = 1;
    for (const MotionPanel& row : *rows_) {
      labels = std::max(labels, lettering.width(qs(row.label), sizes_.text(12, true)));
      names = std::max(names, lettering.width(qs(motion_->arrays[row.array].named.name), sizes_.code(12)));
      columns = std::max(columns, lengthOf(row.columns));
    }
    layout_->labelsEnd = area.left() + std::min(labels, area.width() / 6);
    left_ = std::round(layout_->labelsEnd + std::min(names, area.width() / 7) + sizes_(22));
    width_ = area.right() - left_;
    const double common = evenPitch(std::min(width_ / columns, sizes_(kWidestCellInRow)));
    layout_->panels.clear();
    for (const MotionPanel& row : *rows_) {
      // A much shorter row need not be as fine as the longest.
      double pitch = common;
      if (2 * lengthOf(row.columns) <= columns)
        pitch = std::max(common, evenPitch(std::min(width_ / lengthOf(row.columns), sizes_(48))));
      layout_->panels.push_back(boxOf(row, {pitch, sizes_(34)}));
    }
    addNumbers(layout_->panels, *rows_, *motion_, sizes_);
  }

  void place(const QRectF& area) {
    std::vector<PanelBox>& boxes = layout_->panels;
    const bool isFine =
        2 * std::ranges::count_if(boxes, [](const PanelBox& box) { return box.numbers.empty(); }) > std::ssize(boxes);
    const double room = area.height() - sizes_(kIndexHeight);
    const auto [first, end] =
        rowsInSight(*motion_, std::max<size_t>(2, static_cast<size_t>(room / sizes_(isFine ? 26 : 44))));
    const auto count = static_cast<double>(end - first);
    const double numbered = std::round(std::clamp(room / count * 0.5, sizes_(20), sizes_(34)));
    const double shaded = std::round(std::clamp(room / count * 0.3, sizes_(8), sizes_(28)));
    double cells = 0;
    for (size_t row = 0; row < boxes.size(); ++row) {
      PanelBox& box = boxes[row];
      box.isShown &= first <= row && row < end;
      if (!box.isShown) continue;
      box.pitch.setHeight(box.numbers.empty() ? shaded : numbered);
      cells += box.pitch.height();
      nameRow(row, first, end);
    }
    const bool endsWithIndexes = end > first && boxes[end - 1].indexes == PanelBox::Indexes::Below;
    const double spare = room - cells - (endsWithIndexes ? sizes_(kIndexHeight) : 0);
    const std::vector<double> shares = gapShares();
    const double total = std::accumulate(shares.begin() + static_cast<ptrdiff_t>(std::min(first + 1, end)),
                                         shares.begin() + static_cast<ptrdiff_t>(end), 0.0);
    const double gap = std::min(spare / std::max(total, 1.0), sizes_(170));
    double top = area.top() + sizes_(kIndexHeight) + (spare - gap * total) / 2;
    for (size_t row = first; row < end; ++row) {
      if (!boxes[row].isShown) continue;
      if (row > first) top += gap * shares[row];
      boxes[row].moveBy({std::round(leftOf(row, first)), std::round(top)});
      top += boxes[row].pitch.height();
    }
  }

 private:
  /// Of the room above each row. Lines that only run straight down need less of it.
  std::vector<double> gapShares() const {
    constexpr double kStraight = 0.55;
    std::vector<double> shares(rows_->size(), kStraight);
    for (const debug::MotionLink& link : motion_->drawing.links) {
      if (link.from.cell != link.to.cell || link.from.panel + 1 != link.to.panel) shares[link.to.panel] = 1;
    }
    for (size_t row = 0; row < shares.size(); ++row) {
      if (layout_->panels[row].indexes == PanelBox::Indexes::Above) shares[row] = std::max(1.2, shares[row] * 1.3);
    }
    return shares;
  }

  std::optional<size_t> earlierWithSameColumns(size_t row, size_t first) const {
    for (size_t other = row; other-- > first;) {
      if (layout_->panels[other].isShown && (*rows_)[other].columns == (*rows_)[row].columns) return other;
    }
    return std::nullopt;
  }

  void nameRow(size_t row, size_t first, size_t end) {
    PanelBox& box = layout_->panels[row];
    box.showsName = row == first || (*rows_)[row].array != (*rows_)[row - 1].array;
    if (!earlierWithSameColumns(row, first))
      box.indexes = row + 1 == end && row != first ? PanelBox::Indexes::Below : PanelBox::Indexes::Above;
  }

  /// A short row stands under the elements that it is made from.
  double leftOf(size_t row, size_t first) const {
    const PanelBox& box = layout_->panels[row];
    if (const auto same = earlierWithSameColumns(row, first)) return layout_->panels[*same].lefts.front();
    const double width = box.area().width();
    double widest = 0;
    for (const PanelBox& other : layout_->panels) widest = std::max(widest, other.isShown ? other.area().width() : 0);
    double sum = 0;
    int count = 0;
    for (const debug::MotionLink& link : motion_->drawing.links) {
      const PanelBox& source = layout_->panels[link.from.panel];
      if (link.to.panel != row || link.from.panel == row || !source.isShown) continue;
      sum += source.cell(link.from.cell).center().x() - box.cell(link.to.cell).center().x();
      ++count;
    }
    if (count == 0) return widest - width < sizes_(kWidestCell) ? left_ : left_ + (widest - width) / 2;
    return std::clamp(sum / count, left_, left_ + widest - width);
  }

  const Motion* motion_;
  const std::vector<MotionPanel>* rows_;
  MotionSizes sizes_;
  MotionLayout* layout_;
  double left_ = 0;
  double width_ = 0;
};

/// From left to right. The grids of one level stand above each other, and so do grids that are all flat.
std::vector<std::vector<size_t>> stacksOf(const std::vector<MotionPanel>& panels) {
  std::map<int, std::vector<size_t>> levels;
  for (size_t i = 0; i < panels.size(); ++i) levels[panels[i].level].push_back(i);
  const auto isFlat = [](const MotionPanel& panel) { return panel.columns.size() >= 8 * panel.rows.size(); };
  if (std::ranges::all_of(panels, isFlat)) {
    std::vector<size_t> all;
    for (const auto& [level, members] : levels) all.insert(all.end(), members.begin(), members.end());
    return {all};
  }
  std::vector<std::vector<size_t>> stacks;
  for (const auto& [level, members] : levels) {
    if (levels.size() > 1) stacks.push_back(members);
    for (size_t i = 0; levels.size() == 1 && i < members.size(); ++i) stacks.push_back({members[i]});
  }
  return stacks;
}

/// Cells are square, unless a little stretching makes room for numbers or saves a thin grid.
QSizeF gridPitch(const MotionPanel& panel, QSizeF room, MotionSizes sizes) {
  QSizeF pitch(std::min(room.width() / lengthOf(panel.columns), sizes(kWidestCell)),
               std::min(room.height() / lengthOf(panel.rows), sizes(30)));
  if (pitch.width() < sizes(kNarrowestNumberInGrid) || pitch.height() < sizes(13)) {
    const double side = std::min(pitch.width(), pitch.height());
    const double most = std::max(side, std::min(1.6 * side, sizes(11)));
    pitch = pitch.boundedTo({most, side < sizes(5) ? most : side});
  }
  return {evenPitch(pitch.width()), evenPitch(pitch.height())};
}

void layOutGrids(const Motion& motion, const QRectF& area, MotionSizes sizes, MotionLayout& layout) {
  const std::vector<MotionPanel>& panels = motion.drawing.panels;
  const std::vector<std::vector<size_t>> stacks = stacksOf(panels);
  std::vector<QRectF> rooms(panels.size());
  std::vector<QSizeF> pitches(panels.size());
  QRectF slot(area.topLeft(), QSizeF(area.width() / static_cast<double>(std::max<size_t>(stacks.size(), 1)), 0));
  for (const std::vector<size_t>& stack : stacks) {
    slot.moveTop(area.top());
    slot.setHeight(area.height() / static_cast<double>(stack.size()));
    for (const size_t i : stack) {
      rooms[i] = slot.adjusted(sizes(38), sizes(20 + kIndexHeight), -sizes(4), -sizes(4));
      rooms[i].setSize(rooms[i].size().expandedTo({1, 1}));
      pitches[i] = gridPitch(panels[i], rooms[i].size(), sizes);
      slot.translate(0, slot.height());
    }
    slot.translate(slot.width(), 0);
  }
  layout.panels.assign(panels.size(), {});
  for (size_t i = 0; i < panels.size(); ++i) {
    // A tile and the part of the matrix that it holds look best at one size.
    QSizeF pitch = pitches[i];
    for (const QSizeF other : pitches) {
      if (other.width() >= 0.8 * pitches[i].width() && other.height() >= 0.8 * pitches[i].height())
        pitch = pitch.boundedTo(other);
    }
    PanelBox& box = layout.panels[i] = boxOf(panels[i], pitch);
    box.indexes = PanelBox::Indexes::Above;
    box.showsName = true;
    box.moveBy((rooms[i].center() - box.area().center()).toPoint());
  }

  addNumbers(layout.panels, panels, motion, sizes);
}

/// The sources and then the target, in one line after the caption.
void layOutCloseUp(const Motion& motion, MotionSizes sizes, MotionLayout& layout) {
  const std::vector<MotionPanel>& panels = motion.closeUp.drawing.panels;
  const QRectF room = layout.strip.adjusted(sizes(132), 0, -sizes(12), 0);
  const auto spaceBefore = [&](size_t i) {
    if (i == 0) return 0.0;
    return sizes(panels[i].level != panels[i - 1].level ? 46 : 16);
  };
  double cells = 0;
  double spaces = 0;
  for (size_t i = 0; i < panels.size(); ++i) {
    cells += static_cast<double>(panels[i].cells.size());
    spaces += spaceBefore(i);
  }
  const double pitch = evenPitch(std::clamp((room.width() - spaces) / std::max(cells, 1.0), 1.0, sizes(kWidestCell)));
  double left = room.left() + (room.width() - spaces - cells * pitch) / 2;
  for (size_t i = 0; i < panels.size(); ++i) {
    PanelBox box = boxOf(panels[i], {pitch, std::round(sizes(26))});
    left += spaceBefore(i);
    box.moveBy({std::round(left), std::round(room.top() + sizes(23))});
    box.indexes = PanelBox::Indexes::Below;
    box.showsName = true;
    left += pitch * static_cast<double>(panels[i].cells.size());
    layout.closeUp.push_back(std::move(box));
  }
  addNumbers(layout.closeUp, panels, motion, sizes);
}

}  // namespace

QRectF PanelBox::area() const {
  if (lefts.empty() || tops.empty()) return {};
  return cell(0) | cell(static_cast<uint32_t>(lefts.size() * tops.size() - 1));
}

QRectF PanelBox::cell(uint32_t index) const {
  return {QPointF(lefts[index % lefts.size()], tops[index / lefts.size()]), pitch - gap};
}

std::optional<uint32_t> PanelBox::cellAt(QPointF point) const {
  constexpr double kSlack = 2;
  if (!isShown || !area().adjusted(-kSlack, -kSlack, kSlack, kSlack).contains(point)) return std::nullopt;
  const auto along = [](const std::vector<double>& starts, double at) {
    return static_cast<size_t>(std::max<ptrdiff_t>(std::ranges::upper_bound(starts, at) - starts.begin(), 1) - 1);
  };
  const auto index = static_cast<uint32_t>(along(tops, point.y()) * lefts.size() + along(lefts, point.x()));
  if (!cell(index).adjusted(-kSlack, -kSlack, kSlack, kSlack).contains(point)) return std::nullopt;
  return index;
}

void PanelBox::moveBy(QPointF offset) {
  for (double& left : lefts) left += offset.x();
  for (double& top : tops) top += offset.y();
}

bool MotionLayout::shades() const {
  return std::ranges::any_of(panels, [](const PanelBox& box) { return box.isShown && box.numbers.empty(); });
}

MotionLayout layOutMotion(const Motion& motion, const QRectF& area, MotionSizes sizes, Lettering& lettering) {
  MotionLayout layout;
  layout.bar = {area.left(), area.bottom() - sizes(22), area.width(), sizes(22)};
  QRectF room = area.adjusted(0, 0, 0, -sizes(32));
  RowLayout rows(motion, sizes, layout);
  const bool isRows = motion.layout == Motion::Layout::Rows;
  if (isRows) {
    rows.setWidths(room, lettering);
  } else {
    layOutGrids(motion, room, sizes, layout);
  }
  const bool hasFault = motion.fault && motion.fault->index;
  const bool hasRoom = area.height() >= sizes(300) && area.width() >= sizes(520);
  if (hasFault || (layout.shades() && hasRoom)) {
    const double height = std::round(sizes(hasFault ? 52 : 68));
    layout.strip = {room.left(), std::round(room.bottom() + sizes(3)) - height, room.width(), height};
    room.setBottom(layout.strip.top() - sizes(hasFault ? 22 : 10));
    if (!hasFault) layOutCloseUp(motion, sizes, layout);
    if (!isRows) layOutGrids(motion, room, sizes, layout);
  }
  if (isRows) rows.place(room);
  return layout;
}

}  // namespace warpdial::ui
