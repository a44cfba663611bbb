// Draws one thread's work large: the few elements around each of its sources, and around its target.
#include "engine/debug/flow_moment.h"
#include "engine/debug/row_length.h"

namespace warpdial::debug {
namespace {

using Mark = MotionCell::Mark;

constexpr size_t kMostSourcesShown = 9;
/// Of a long sum, only the latest terms are shown.
constexpr size_t kLatestTerms = 4;
constexpr int64_t kMostCells = 10;

/// Some neighbours in one row of an array.
struct Stretch {
  size_t array = 0;
  IndexRange range;
  std::vector<ReadId> reads{};
};

std::vector<ReadId> shownReads(const FlowMoment& moment) {
  const std::vector<ReadId>& reads = moment.work().reads;
  if (reads.size() <= kMostSourcesShown) return reads;
  const auto done =
      std::ranges::partition_point(reads, [&](ReadId id) { return moment.log.reads[id].step <= moment.now; });
  const auto end = std::max(done, reads.begin() + kLatestTerms);
  return {end - kLatestTerms, end};
}

std::vector<Stretch> stretchesOf(const FlowLog& log, std::vector<ReadId> reads) {
  std::ranges::sort(reads, {}, [&](ReadId id) { return std::pair(log.reads[id].array, log.reads[id].index); });
  std::vector<Stretch> stretches;
  for (const ReadId id : reads) {
    const LoggedRead& read = log.reads[id];
    const int64_t rowLength = log.arrays[read.array].rowLength;
    const int64_t reach = reads.size() <= 2 ? 5 : 1;
    const bool joins = !stretches.empty() && stretches.back().array == read.array &&
                       read.index > stretches.back().range.last && read.index - stretches.back().range.last <= reach &&
                       matrixRow(read.index, rowLength) == matrixRow(stretches.back().range.last, rowLength);
    if (!joins) stretches.push_back({.array = read.array, .range = {.first = read.index}});
    stretches.back().range.last = read.index;
    stretches.back().reads.push_back(id);
  }
  return stretches;
}

MotionPanel panelAround(const FlowMoment& moment, size_t which, IndexRange range, int64_t margin, Cut cut) {
  const MotionArray& array = moment.log.arrays[which];
  const int64_t row = matrixRow(range.first, array.rowLength);
  const int64_t start = row * array.rowLength;
  const int64_t end = array.rowLength != 0 ? start + array.rowLength : array.count();
  const IndexRange wider{.first = std::min(range.first, std::max(range.first - margin, start)) - start,
                         .last = std::max(range.last, std::min(range.last + margin, end - 1)) - start};
  MotionPanel panel{.array = which, .rowLength = array.rowLength, .rows = {row}, .columns = axisOver(wider)};
  moment.fill(panel, cut);
  for (MotionCell& cell : panel.cells) cell.mark = Mark::Quiet;
  return panel;
}

}  // namespace

MotionCloseUp drawCloseUp(const FlowMoment& moment) {
  const FlowLog& log = moment.log;
  const ThreadWork& work = moment.work();
  const std::vector<ReadId> reads = shownReads(moment);
  MotionCloseUp closeUp{.thread = work.thread, .sourcesLeftOut = work.reads.size() - reads.size()};
  MotionDrawing& drawing = closeUp.drawing;

  const std::vector<Stretch> stretches = stretchesOf(log, reads);
  int64_t spare = kMostCells;
  for (const Stretch& stretch : stretches) spare -= stretch.range.size() + 1;
  std::vector<CellPlace> sources;
  for (const Stretch& stretch : stretches) {
    const LoggedRead& first = log.reads[stretch.reads.front()];
    Cut cut{.before = std::min(first.step, moment.now + 1)};
    if (log.arrays[first.array].isRegisters()) cut = {.stage = log.writes[first.version].stage};
    const int64_t margin = std::clamp<int64_t>(spare / (2 * std::ssize(stretches)), 0, 2);
    MotionPanel panel = panelAround(moment, stretch.array, stretch.range, margin, cut);
    for (const ReadId id : stretch.reads) {
      const LoggedRead& read = log.reads[id];
      const auto at = static_cast<uint32_t>(read.index - panel.indexOf(0));
      panel.cells[at] = moment.cellOf({.array = read.array, .index = read.index}, read.version);
      panel.cells[at].mark = Mark::ReadByChosen;
      panel.cells[at].reader = read.thread;
      sources.push_back({.panel = static_cast<uint32_t>(drawing.panels.size()), .cell = at});
    }
    drawing.panels.push_back(std::move(panel));
  }
  if (work.write == kNoWrite) return closeUp;

  const LoggedWrite& write = log.writes[work.write];
  const Cut cut{.stage = write.stage, .before = std::min(write.step, moment.now) + 1};
  MotionPanel panel =
      panelAround(moment, write.array, {.first = write.index, .last = write.index}, stretches.size() > 2 ? 1 : 2, cut);
  panel.level = 1;
  const CellPlace target{.panel = static_cast<uint32_t>(drawing.panels.size()),
                         .cell = static_cast<uint32_t>(write.index - panel.indexOf(0))};
  panel.cells[target.cell] = moment.cellOf({.array = write.array, .index = write.index}, work.write);
  panel.cells[target.cell].mark = Mark::WrittenByChosen;
  if (const auto& writer = panel.cells[target.cell].writer) closeUp.line = writer->line;
  drawing.panels.push_back(std::move(panel));
  drawing.links.reserve(sources.size());
  for (const CellPlace source : sources) {
    drawing.links.push_back({.from = source,
                             .to = target,
                             .thread = write.thread,
                             .tense = Tense::Present,
                             .isChosen = true,
                             .choosesPlace = write.choosesPlace});
  }
  return closeUp;
}

}  // namespace warpdial::debug
