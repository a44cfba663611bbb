#include "ui/views/data_view.h"

#include <numeric>

#include "ui/model/qt_text.h"
#include "ui/views/access_words.h"

namespace warpdial::ui {
namespace {

constexpr size_t kMostRequests = 4096;

QColor colourOfCount(unsigned count, unsigned most, const Theme& theme) {
  return theme.ofSpeed(0.2 + 0.8 * count / most);
}

std::string listLines(const std::set<int>& lines) {
  if (lines.size() == 1) return fmt::format("Line {}", *lines.begin());
  if (lines.size() == 2) return fmt::format("Lines {} and {}", *lines.begin(), *lines.rbegin());
  return fmt::format("Lines {} to {}", *lines.begin(), *lines.rbegin());
}

}  // namespace

DataView::DataView(const Look& look) : ArrayFigure(look) { mainCells().radius = 2; }

void DataView::build() {
  focus_ = scene().focus();
  touches_.clear();
  lines_.clear();
  isCutShort_ = false;
  if (focus_.access != nullptr && focus_.access->site.region != kNoRegion) collect();
  const uint64_t bytes = touches_.empty() ? 0 : scene().result->trace.regions[focus_.access->site.region].bytes;
  if (bytes == 0) {
    setTexts("Threads onto data", {});
    showInstead(focus_.access == nullptr
                    ? QString("No thread of this block touches an array by itself.")
                    : qformat("On line {}, this block touches no array that is known.", focus_.access->site.line));
    return;
  }
  const Site& site = focus_.access->site;
  std::vector<uint64_t> touched;
  touched.reserve(touches_.size() + 1);
  // A block may touch patches that lie far apart. The one drawn is that of the selected request.
  if (focus_.kept != nullptr) {
    const Request& request = focus_.kept->request;
    touched.push_back(request.addresses[firstLane(request.lanes)] - baseAddressOf(site));
  }
  unsigned most = 0;
  for (const auto& [unit, touch] : touches_) {
    touched.push_back(unit * site.bytes);
    most = std::max(most, touch.count);
  }
  if (focus_.kept == nullptr) std::ranges::sort(touched);
  std::erase_if(touched, [&](uint64_t offset) { return offset >= bytes; });
  describe(most);
  layOutArray(chooseShape(), touched, plotArea());
  drawElements(most);
}

void DataView::collect() {
  const TraceReport& trace = scene().result->trace;
  const Site& site = focus_.access->site;
  const uint64_t base = trace.regions[site.region].base;
  size_t requests = 0;
  for (const AccessSummary& access : trace.accesses) {
    if (access.site.region != site.region || access.site.operation != site.operation) continue;
    for (const KeptRequest& kept : access.kept) {
      isCutShort_ = ++requests > kMostRequests;
      if (isCutShort_) return;
      lines_.insert(access.site.line);
      forEachLane(kept.request.lanes, [&](unsigned lane) {
        if (kept.request.addresses[lane] < base) return;
        const Touch untouched{.firstThread = kept.request.warp * kWarpSize + lane};
        ++touches_.try_emplace((kept.request.addresses[lane] - base) / site.bytes, untouched).first->second.count;
      });
    }
  }
}

/// In a block of two dimensions, neighbours along one of them usually work on neighbouring rows of a matrix.
uint64_t DataView::pitchBetweenThreads() const {
  const Dim3 block = scene().launch().block;
  const auto addressOf = [&](unsigned thread) -> std::optional<uint64_t> {
    const KeptRequest* kept = focus_.ofWarp(thread / kWarpSize);
    if (kept == nullptr || !hasLane(kept->request.lanes, thread % kWarpSize)) return std::nullopt;
    return kept->request.addresses[thread % kWarpSize];
  };
  const auto first = addressOf(0);
  const auto beside = addressOf(1);
  const auto below = addressOf(block.x);
  if (block.y == 1 || !first || !beside || !below || *beside < *first || *below < *first) return 0;
  return std::max(*beside, *below) - *first;
}

/// An array keeps its own rows, and so does a matrix in a flat buffer. Any other is folded into rows of a warp's width.
ArrayFigure::Shape DataView::chooseShape() const {
  const Site& site = focus_.access->site;
  const NamedArray array = arrayOf(*scene().result, site);
  const uint64_t unit = std::max<uint64_t>(site.bytes, array.elementBytes);
  uint64_t matrixRow = 0;
  if (site.space != Space::Shared) matrixRow = scene().result->plan.experiment.rowElements * sizeof(float);
  uint64_t fold = kWarpSize * unit;
  if (const uint64_t pitch = pitchBetweenThreads(); pitch >= 8 * unit && pitch % unit == 0) fold = pitch;
  Shape chosen = shapeOf(array, matrixRow != 0 ? matrixRow : fold);
  if (matrixRow != 0) chosen.isFolded = false;
  chosen.cellBytes = std::gcd(chosen.rowBytes, uint64_t{site.bytes});
  return chosen;
}

void DataView::describe(unsigned most) {
  const AccessSummary& access = *focus_.access;
  constexpr Names<Operation, 3> kDone{{"read", "written", "updated"}};
  const std::string_view done = kDone[access.site.operation];
  std::string often = fmt::format("{} once", done);
  if (most > 1) often = fmt::format("{} up to {} times", done, grouped(most));
  if (isCutShort_) often += " or more";
  std::string what = counted(touches_.size(), "element");
  if (arrayOf(*scene().result, access.site).elementBytes != access.site.bytes)
    what = fmt::format("{} of {} B", counted(touches_.size(), "piece"), access.site.bytes);
  std::string summary = fmt::format("{}{}, whole block: {}, {} each", whyAnotherLine(scene(), focus_, "memory"),
                                    listLines(lines_), what, most > 1 ? "up to " + counted(most, "time") : "once");
  if (isCutShort_) summary += fmt::format("\nOnly the first {} requests are counted", grouped(kMostRequests));
  setTexts(qformat("Threads onto data: {} is {}", access.buffer, often), qs(summary));

  std::vector<LegendEntry> entries;
  if (scene().selection.dataColours == DataColours::Count) {
    entries.push_back({.label = qformat("times {}", done)});
    for (const unsigned count : std::set{1U, (most + 1) / 2, most})
      entries[0].swatches.push_back({.fill = colourOfCount(count, most, theme()), .text = QString::number(count)});
  } else if (scene().launch().warpsPerBlock() == 1) {
    entries.push_back(
        {.label = qformat("first {} by thread t", done), .swatches = {{.fill = theme().accent, .text = "t"}}});
  } else {
    entries.push_back(
        {.label = qformat("first {} by warp {}", done, focus_.warp), .swatches = {{.fill = theme().accent}}});
    entries.push_back({.label = "by another", .swatches = {{.fill = theme().ofWarp(0)}, {.fill = theme().ofWarp(1)}}});
  }
  entries.push_back({.label = "untouched", .swatches = {{.fill = theme().empty}}});
  setLegend(std::move(entries));
}

void DataView::drawElements(unsigned most) {
  const bool byCount = scene().selection.dataColours == DataColours::Count;
  const bool hasRoomForNumbers = cellSize().width() >= scaled(14) && cellSize().height() >= scaled(11);
  // With one warp, its number would say nothing.
  const bool numbersThreads = scene().launch().warpsPerBlock() == 1;
  forEachCell([&](const QRectF& area, uint64_t offset) {
    Cell cell{.area = area, .fill = theme().empty};
    if (const Touch* touch = touchAt(offset)) {
      const unsigned warp = touch->firstThread / kWarpSize;
      cell.fill = warp == focus_.warp ? theme().accent : theme().ofWarp(warp);
      if (byCount) cell.fill = colourOfCount(touch->count, most, theme());
      const unsigned owner = numbersThreads ? touch->firstThread : warp;
      if (hasRoomForNumbers) cell.text = QString::number(byCount ? touch->count : owner);
    }
    addCell(std::move(cell));
  });
}

const DataView::Touch* DataView::touchAt(uint64_t offset) const {
  const auto found = touches_.find(offset / focus_.access->site.bytes);
  return found == touches_.end() ? nullptr : &found->second;
}

QString DataView::tooltipAt(QPointF at) const {
  const auto offset = offsetAt(at);
  if (!hasPicture() || !offset) return {};
  const std::string element = shape().array.at(shape().array.bounds.base + *offset);
  const Touch* touch = touchAt(*offset);
  if (touch == nullptr) return qformat("{}: no thread of this block touches it.", element);
  const unsigned warp = touch->firstThread / kWarpSize;
  return qformat("{}: touched {}, first by thread {} of warp {}", element, counted(touch->count, "time"),
                 scene().threadName(warp, touch->firstThread % kWarpSize), warp);
}

void DataView::clickAt(QPoint pixel) {
  const auto at = coordinatesAt(mainAxes(), pixel);
  if (!at) return;
  const auto offset = offsetAt(*at);
  const Touch* touch = offset ? touchAt(*offset) : nullptr;
  if (touch == nullptr) return;
  if (scene().step) {
    Q_EMIT threadChosen(touch->firstThread);
    return;
  }
  Selection selection = scene().choosing(*focus_.access);
  selection.warp = touch->firstThread / kWarpSize;
  selection.lane = touch->firstThread % kWarpSize;
  Q_EMIT selected(selection);
}

Table DataView::table() const {
  Table rows{{"buffer", "element", "touches", "first_thread", "first_warp"}};
  for (const auto& [element, touch] : std::map(touches_.begin(), touches_.end()))
    rows.push_back(
        rowOf(focus_.access->buffer, element, touch.count, touch.firstThread, touch.firstThread / kWarpSize));
  return rows;
}

}  // namespace warpdial::ui
