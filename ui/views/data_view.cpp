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
      addCell({.area = QRectF(static_cast<double>(touch->first - first), top, 1, 1),
               .fill = byCount ? theme().ofCost(count) : theme().ofWarp(thread / kWarpSize),
               .text = byCount ? QString::number(count) : QString()});
    }
  }
  const AccessSummary& access = *focus_.access;
  setTexts(
      qformat("Threads onto data: {}", access.buffer),
      qformat("Each {}, by this block: {}, up to {} each{}", access.describe(), counted(touches_.size(), "element"),
              counted(most, "time"), shown < touches_.size() ? fmt::format(". {} are shown", grouped(shown)) : ""));
  setLegend({byCount ? costScale("times touched") : warpScale("first warp to touch it"),
             {.label = "untouched", .swatches = {{.fill = theme().empty}}}});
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
        if (offset >= 0)
          ++touches_
                .try_emplace(offset / site.bytes,
                             Touch{.count = 0, .firstThread = kept.request.warp * kWarpSize + lane})
                .first->second.count;
      });
    }
  }
}

/// A matrix keeps its rows. Anything else is folded: shared memory so that a column is a bank.
void DataView::arrange() {
  const Site& site = focus_.access->site;
  const uint64_t matrixRow =
      site.space == Space::Shared ? 0 : scene().result->plan.experiment.rowElements * sizeof(float) / site.bytes;
  const unsigned folded = site.space == Space::Shared ? 128 / std::max(site.bytes, 4U) : kWarpSize;
  rowElements_ = static_cast<int64_t>(matrixRow != 0 ? matrixRow : folded);
  rows_.clear();
  // A block may touch patches that lie far apart. The one drawn is that of the selected request.
  const Request* request = focus_.kept != nullptr ? &focus_.kept->request : nullptr;
  const uint64_t base = scene().result->trace.regions[site.region].base;
  const int64_t centre = request != nullptr
                             ? static_cast<int64_t>((request->addresses[firstLane(request->lanes)] - base) / site.bytes)
                             : touches_.begin()->first;
  int64_t left = centre % rowElements_;
  int64_t right = left;
  for (const auto& [element, touch] : touches_) {
    const int64_t apart = std::max(std::abs(element / rowElements_ - centre / rowElements_),
                                   std::abs(element % rowElements_ - centre % rowElements_));
    if (matrixRow != 0 && apart >= kMostColumns) continue;
    if (rows_.empty() || rows_.back() != element / rowElements_) {
      if (rows_.size() == kMostDataRows) break;
      rows_.push_back(element / rowElements_);
    }
    left = std::min(left, element % rowElements_);
    right = std::max(right, element % rowElements_);
  }
  if (rows_.empty()) rows_.push_back(0);
  firstColumn_ = matrixRow != 0 ? left : 0;
  columns_ = matrixRow != 0 ? std::min(right + 1 - left, kMostColumns) : rowElements_;

  const int tallest = kTallestRow * std::max(static_cast<int>(rows_.size()), 3);
  mainAxes()->setMaximumSize(QWIDGETSIZE_MAX, tallest);
  const auto label = [&](QCPAxis* axis, const QString& name, size_t count, int pixels, auto numberOf) {
    setCellAxis(axis, name, count, pixels);
    std::vector<Tick> ticks;
    ticks.reserve(count);
    for (size_t i = 0; i < count; ++i) ticks.push_back({static_cast<double>(i) + 0.5, qs(grouped(numberOf(i)))});
    setTicks(axis, ticks, pixels);
  };
  label(xAxis, matrixRow != 0 ? QString("Column") : qformat("Element of {} B, in rows of {}", site.bytes, rowElements_),
        columns_, plotArea().width() - 50, [&](size_t i) { return firstColumn_ + i; });
  label(yAxis, matrixRow != 0 ? "Row" : "First element", rows_.size(), std::min(tallest, plotArea().height()),
        [&](size_t i) { return matrixRow != 0 ? rows_[i] : rows_[i] * rowElements_; });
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
  const auto touch = touches_.find(at ? elementAt(*at).value_or(-1) : -1);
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
