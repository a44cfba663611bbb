#include "ui/views/data_view.h"

#include "ui/model/qt_text.h"

namespace warpdial::ui {
namespace {

constexpr size_t kMostDataRows = 64;
constexpr int64_t kMostColumns = 64;
constexpr size_t kMostRequests = 4096;
constexpr int kTallestRow = 34;

}  // namespace

void DataView::build() {
  focus_ = scene().focus();
  setTexts("Threads onto data", {});
  touches_.clear();
  if (focus_.access != nullptr && focus_.access->site.region != kNoRegion) collect();
  if (touches_.empty()) {
    showInstead("This block touches no array.");
    return;
  }
  arrange();
  const bool byCount = scene().selection.dataColours == DataColours::Count;
  size_t shown = 0;
  unsigned most = 0;
  for (size_t row = 0; row < rows_.size(); ++row) {
    const auto top = static_cast<double>(row);
    addCell({.area = QRectF(0, top, static_cast<double>(columns_), 1), .fill = theme().empty});
    const int64_t first = rows_[row] * rowElements_ + firstColumn_;
    for (auto touch = touches_.lower_bound(first); touch != touches_.end() && touch->first < first + columns_;
         ++touch, ++shown) {
      const auto [count, thread] = touch->second;
      most = std::max(most, count);
      const QRectF area(static_cast<double>(touch->first - first), top, 1, 1);
      if (byCount) {
        addCell({.area = area, .fill = theme().ofCost(count), .text = QString::number(count)});
      } else {
        addCell({.area = area, .fill = theme().ofWarp(thread / kWarpSize)});
      }
    }
  }
  const AccessSummary& access = *focus_.access;
  QString summary = qformat("Each {}, by this block: {}, up to {} each", access.describe(),
                            counted(touches_.size(), "element"), counted(most, "time"));
  if (shown < touches_.size()) summary += qformat(". {} are shown", grouped(shown));
  setTexts(qformat("Threads onto data: {}", access.buffer), summary);
  const LegendEntry scale =
      byCount ? costScale("times touched")
              : LegendEntry{.label = "warps", .swatches = {{.fill = theme().ofWarp(0)}, {.fill = theme().ofWarp(1)}}};
  setLegend({scale, {.label = "untouched", .swatches = {{.fill = theme().empty}}}});
}

void DataView::collect() {
  const TraceReport& trace = scene().result->trace;
  const Site& site = focus_.access->site;
  const uint64_t base = trace.regions[site.region].base;
  size_t requests = 0;
  for (const AccessSummary& access : trace.accesses) {
    if (access.site.region != site.region || access.site.operation != site.operation) continue;
    for (const KeptRequest& kept : access.kept) {
      if (++requests > kMostRequests) return;
      forEachLane(kept.request.lanes, [&](unsigned lane) {
        const auto offset = static_cast<int64_t>(kept.request.addresses[lane] - base);
        if (offset < 0) return;
        const Touch untouched{.firstThread = kept.request.warp * kWarpSize + lane};
        ++touches_.try_emplace(offset / site.bytes, untouched).first->second.count;
      });
    }
  }
}

/// Chooses the rows and columns to draw. A matrix keeps its own rows. Any other array is folded into rows: of 32
/// elements, or in shared memory so that a column is a bank.
void DataView::arrange() {
  const Site& site = focus_.access->site;
  bool isMatrix = false;
  if (site.space == Space::Shared) {
    rowElements_ = 128 / std::max(site.bytes, 4U);
  } else {
    const uint64_t matrixRow = scene().result->plan.experiment.rowElements * sizeof(float) / site.bytes;
    isMatrix = matrixRow != 0;
    rowElements_ = static_cast<int64_t>(isMatrix ? matrixRow : kWarpSize);
  }
  rows_.clear();
  // A block may touch patches that lie far apart. The one drawn is that of the selected request.
  int64_t centre = touches_.begin()->first;
  if (focus_.kept != nullptr) {
    const Request& request = focus_.kept->request;
    centre = static_cast<int64_t>((request.addresses[firstLane(request.lanes)] - baseAddressOf(site)) / site.bytes);
  }
  int64_t left = centre % rowElements_;
  int64_t right = left;
  for (const auto& [element, touch] : touches_) {
    const int64_t apart = std::max(std::abs(element / rowElements_ - centre / rowElements_),
                                   std::abs(element % rowElements_ - centre % rowElements_));
    if (isMatrix && apart >= kMostColumns) continue;
    if (rows_.empty() || rows_.back() != element / rowElements_) {
      if (rows_.size() == kMostDataRows) break;
      rows_.push_back(element / rowElements_);
    }
    left = std::min(left, element % rowElements_);
    right = std::max(right, element % rowElements_);
  }
  if (rows_.empty()) rows_.push_back(0);
  firstColumn_ = 0;
  columns_ = rowElements_;
  if (isMatrix) {
    firstColumn_ = left;
    columns_ = std::min(right + 1 - left, kMostColumns);
  }

  const int tallest = kTallestRow * std::max(static_cast<int>(rows_.size()), 3);
  mainAxes()->setMaximumSize(QWIDGETSIZE_MAX, tallest);
  const auto label = [&](QCPAxis* axis, const QString& name, size_t count, int pixels, auto numberOf) {
    setCellAxis(axis, name, count, pixels);
    std::vector<Tick> ticks;
    ticks.reserve(count);
    for (size_t i = 0; i < count; ++i) ticks.push_back({static_cast<double>(i) + 0.5, qs(grouped(numberOf(i)))});
    setTicks(axis, ticks, pixels);
  };
  const int width = plotArea().width() - 50;
  const int height = std::min(tallest, plotArea().height());
  const auto columnNumber = [&](size_t i) { return firstColumn_ + i; };
  if (isMatrix) {
    label(xAxis, "Column", columns_, width, columnNumber);
    label(yAxis, "Row", rows_.size(), height, [&](size_t i) { return rows_[i]; });
  } else {
    label(xAxis, qformat("Element of {} B, in rows of {}", site.bytes, rowElements_), columns_, width, columnNumber);
    label(yAxis, "First element", rows_.size(), height, [&](size_t i) { return rows_[i] * rowElements_; });
  }
}

std::optional<int64_t> DataView::elementAt(QPointF at) const {
  const auto row = static_cast<size_t>(at.y());
  if (row >= rows_.size()) return std::nullopt;
  return rows_[row] * rowElements_ + firstColumn_ + static_cast<int64_t>(at.x());
}

QString DataView::tooltipAt(QPointF at) const {
  const auto touch = touches_.find(elementAt(at).value_or(-1));
  if (touch == touches_.end()) return "No thread of this block touches this element.";
  const auto [count, thread] = touch->second;
  return qformat("Element {} of {}: touched {}, first by thread {} of warp {}", grouped(touch->first),
                 focus_.access->buffer, counted(count, "time"),
                 scene().threadName(thread / kWarpSize, thread % kWarpSize), thread / kWarpSize);
}

void DataView::clickAt(QPoint pixel) {
  const auto at = coordinatesAt(mainAxes(), pixel);
  if (!at) return;
  const auto touch = touches_.find(elementAt(*at).value_or(-1));
  if (touch == touches_.end()) return;
  Selection selection = scene().choosing(*focus_.access);
  selection.warp = touch->second.firstThread / kWarpSize;
  selection.lane = touch->second.firstThread % kWarpSize;
  Q_EMIT selected(selection);
}

Table DataView::table() const {
  Table rows{{"buffer", "element", "touches", "first_thread", "first_warp"}};
  for (const auto& [element, touch] : touches_)
    rows.push_back(
        rowOf(focus_.access->buffer, element, touch.count, touch.firstThread, touch.firstThread / kWarpSize));
  return rows;
}

}  // namespace warpdial::ui
