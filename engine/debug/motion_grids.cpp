// Draws matrices as grids side by side, each as it stands now, with the path of the chosen thread's values through
// them.
#include <set>

#include "engine/debug/flow_moment.h"
#include "engine/debug/row_length.h"

namespace warpdial::debug {
namespace {

using Mark = MotionCell::Mark;

constexpr size_t kMostSide = 72;
constexpr size_t kFlatGrid = 8;  ///< In rows.
constexpr size_t kMostColumnsOfFlatGrid = 192;
constexpr size_t kMostGrids = 6;
/// A flat array among matrices is folded into rows of this length.
constexpr int64_t kFold = 16;
/// A value with no more sources is traced further back, and its warp's lines are drawn too.
constexpr size_t kFewSources = 9;
/// Only this many accesses on each side of the present are looked at to find the part of an array that is in use.
constexpr ptrdiff_t kReach = 1 << 13;

/// The accesses to one array in the stage that last used it, or that will use it first.
template <typename Access>
std::span<const int32_t> nearestStage(const FlowMoment& moment, const std::vector<Access>& all,
                                      const std::vector<int32_t>& ids) {
  if (ids.empty()) return {};
  const auto firstFrom = [&](Moment step) {
    return std::ranges::partition_point(ids, [&](int32_t id) { return all[id].step < step; }) - ids.begin();
  };
  ptrdiff_t nearest = std::max<ptrdiff_t>(firstFrom(moment.now + 1) - 1, 0);
  // The work in hand may be about to use the array again.
  const ThreadWork& work = moment.work();
  const size_t array = all[ids[0]].array;
  const bool isNeeded = (work.write != kNoWrite && moment.log.writes[work.write].array == array) ||
                        std::ranges::any_of(work.reads, [&](ReadId id) { return moment.log.reads[id].array == array; });
  const Stage& present = moment.stages[moment.stage];
  if (isNeeded && all[ids[nearest]].step < present.from && firstFrom(present.to) > nearest + 1) ++nearest;
  const Stage& stage = moment.stages[moment.stages.at(all[ids[nearest]].step)];
  const ptrdiff_t anchor = nearest / kReach * kReach;
  const ptrdiff_t first = std::max(firstFrom(stage.from), anchor - kReach);
  return std::span(ids).subspan(first, std::min(firstFrom(stage.to), anchor + 2 * kReach) - first);
}

/// The arrays that the block uses, those that it has used most lately first.
std::vector<size_t> arraysInUse(const FlowMoment& moment) {
  const FlowLog& log = moment.log;
  std::vector<std::pair<int64_t, size_t>> found;
  for (size_t array = 0; array < log.arrays.size(); ++array) {
    int64_t distance = INT64_MAX;
    const auto consider = [&](const auto& all, const std::vector<int32_t>& ids) {
      const auto next = std::ranges::partition_point(ids, [&](int32_t id) { return all[id].step < moment.now; });
      if (next != ids.end()) distance = std::min<int64_t>(distance, all[*next].step - moment.now);
      if (next != ids.begin()) distance = std::min<int64_t>(distance, moment.now - all[next[-1]].step);
    };
    consider(log.reads, log.readsOf(array));
    consider(log.writes, log.writesOf(array));
    if (distance != INT64_MAX) found.emplace_back(distance, array);
  }
  std::ranges::sort(found);
  found.resize(std::min(found.size(), kMostGrids));
  std::vector<size_t> arrays;
  arrays.reserve(found.size());
  for (const auto& [distance, array] : found) arrays.push_back(array);
  return arrays;
}

class GridDrawer {
 public:
  explicit GridDrawer(const FlowMoment& moment) : moment_(&moment), log_(&moment.log) {}

  MotionDrawing draw() {
    std::vector<size_t> arrays = arraysInUse(*moment_);
    if (const auto named = moment_->namedArray()) arrays = {*named};
    const auto faulty = moment_->faultyElement();
    if (faulty && std::ranges::count(arrays, faulty->array) == 0) arrays.push_back(faulty->array);
    std::ranges::sort(arrays);
    for (const size_t array : arrays) drawing_.panels.push_back(panelOf(array));
    setLevels();
    if (!faulty) {
      markStep();
      addWork();
    }
    return std::move(drawing_);
  }

 private:
  /// The elements that must be in sight. The last matters most.
  std::vector<int64_t> neededIn(size_t array) const {
    std::vector<int64_t> indexes;
    const ThreadWork& work = moment_->work();
    for (const ReadId id : work.reads) {
      const LoggedRead& read = log_->reads[id];
      if (read.array == array && (read.step <= moment_->now || indexes.empty())) indexes = {read.index};
    }
    if (work.write != kNoWrite && log_->writes[work.write].array == array)
      indexes.push_back(log_->writes[work.write].index);
    if (const auto faulty = moment_->faultyElement(); faulty && faulty->array == array)
      indexes.push_back(faulty->index);
    return indexes;
  }

  MotionPanel panelOf(size_t which) const {
    const MotionArray& array = log_->arrays[which];
    MotionPanel panel{.array = which, .tense = Tense::Present, .rowLength = array.rowLength};
    if (panel.rowLength == 0) panel.rowLength = array.count() > kFold * kFold ? 2 * kFold : kFold;
    if (array.rowLength == 0 && array.count() <= 2 * kFold) panel.rowLength = std::max<int64_t>(array.count(), 1);
    std::set<int64_t> rows;
    std::set<int64_t> columns;
    const auto include = [&](int64_t index) {
      rows.insert(matrixRow(index, panel.rowLength));
      columns.insert(matrixColumn(index, panel.rowLength));
    };
    const auto includeAll = [&](const auto& all, std::span<const int32_t> ids) {
      for (const int32_t id : ids) include(all[id].index);
    };
    const std::vector<ReadId>& reads = log_->readsOf(which);
    const std::vector<WriteId>& writes = log_->writesOf(which);
    const auto side = static_cast<int64_t>(kMostSide);
    const bool isSmall = array.space == Space::Global ? array.count() <= kFold * kFold : array.count() <= side * side;
    if (isSmall || (reads.empty() && writes.empty())) {
      for (int64_t index = 0; index < std::min(array.count(), side * panel.rowLength); index += panel.rowLength)
        include(index);
      for (int64_t index = 0; index < std::min(array.count(), panel.rowLength); ++index) include(index);
    }
    if (!isSmall) {
      includeAll(log_->reads, nearestStage(*moment_, log_->reads, reads));
      includeAll(log_->writes, nearestStage(*moment_, log_->writes, writes));
    }
    int64_t centre = 0;
    for (const int64_t index : neededIn(which)) include(centre = index);
    if (centre >= array.count()) include(array.count() - 1);
    if (centre < 0) include(0);
    panel.rows = axisThrough({rows.begin(), rows.end()}, matrixRow(centre, panel.rowLength), kMostSide);
    panel.columns = axisThrough({columns.begin(), columns.end()}, matrixColumn(centre, panel.rowLength),
                                panel.rows.size() <= kFlatGrid ? kMostColumnsOfFlatGrid : kMostSide);
    moment_->fill(panel, {.before = moment_->now + 1});
    return panel;
  }

  /// Each array stands to the right of those that its first values came from.
  void setLevels() {
    std::map<WriteId, MotionPanel*> byFirstWrite;
    for (MotionPanel& panel : drawing_.panels) {
      if (!log_->writesOf(panel.array).empty()) byFirstWrite[log_->writesOf(panel.array).front()] = &panel;
    }
    for (const auto& [first, panel] : byFirstWrite) {
      const std::vector<WriteId>& writes = log_->writesOf(panel->array);
      int level = 1;
      for (const WriteId id : {first, writes[writes.size() / 2], writes.back()}) {
        for (const ReadId read : log_->sourcesOf(log_->writes[id].madeFrom, kFewSources)) {
          const auto source = std::ranges::find(drawing_.panels, log_->reads[read].array, &MotionPanel::array);
          if (source != drawing_.panels.end() && &*source != panel) level = std::max(level, source->level + 1);
        }
      }
      // Where the log starts in mid-run, a tile may seem to come from nowhere. It still comes before the output.
      const bool isOutput = log_->arrays[panel->array].space == Space::Global && log_->readsOf(panel->array).empty();
      for (const MotionPanel& other : drawing_.panels) {
        if (isOutput && log_->arrays[other.array].space == Space::Shared) level = std::max(level, other.level + 1);
      }
      panel->level = level;
    }
  }

  template <typename Access>
  std::optional<CellPlace> placeOf(const Access& access) const {
    const auto panel = std::ranges::find(drawing_.panels, access.array, &MotionPanel::array);
    if (panel == drawing_.panels.end()) return std::nullopt;
    const auto cell = panel->find(access.index);
    if (!cell) return std::nullopt;
    return CellPlace{.panel = static_cast<uint32_t>(panel - drawing_.panels.begin()), .cell = *cell};
  }

  /// Absent too where the element has been given another value by an earlier step, or has yet to get this one.
  std::optional<CellPlace> placeOfValue(const LoggedRead& read) const {
    const ArrayElement element{.array = read.array, .index = read.index};
    const bool isHeld = moment_->writeAt(element, {.before = moment_->now}) == read.version ||
                        moment_->writeAt(element, {.before = moment_->now + 1}) == read.version;
    return isHeld ? placeOf(read) : std::nullopt;
  }

  void mark(std::optional<CellPlace> place, Mark least) {
    if (place) drawing_.at(*place).raiseTo(least);
  }

  void link(ReadId source, WriteId target, Tense tense, bool isChosen) {
    const LoggedWrite& write = log_->writes[target];
    const auto from = placeOfValue(log_->reads[source]);
    const auto to = placeOf(write);
    if (!from || !to) return;
    drawing_.links.push_back({.from = *from,
                              .to = *to,
                              .thread = write.thread,
                              .tense = tense,
                              .isChosen = isChosen,
                              .choosesPlace = write.choosesPlace});
  }

  /// Marks what the whole block reads and writes in the step of the work in hand.
  void markStep() {
    const ThreadWork& work = moment_->work();
    const unsigned warp = work.thread / kWarpSize;
    const auto markOf = [&](unsigned thread) { return thread / kWarpSize == warp ? Mark::OfChosenWarp : Mark::Active; };
    for (ReadId id = log_->firstReadFrom(moment_->now), end = log_->firstReadFrom(moment_->now + 1); id < end; ++id) {
      if (log_->reads[id].isKept) continue;
      const auto place = placeOf(log_->reads[id]);
      mark(place, Mark::Active);
      if (place) drawing_.at(*place).reader = log_->reads[id].thread;
    }
    if (work.write == kNoWrite) return;
    const LoggedWrite& own = log_->writes[work.write];
    const bool hasFew = work.reads.size() <= kFewSources;
    if (!hasFew && own.step > moment_->now) return;
    for (WriteId id = log_->firstWriteFrom(own.step), end = log_->firstWriteFrom(own.step + 1); id < end; ++id) {
      const LoggedWrite& write = log_->writes[id];
      if (write.position != own.position) continue;
      mark(placeOf(write), markOf(write.thread));
      if (!hasFew) continue;
      for (const ReadId read : log_->sourcesOf(write.madeFrom, kFewSources)) {
        const auto place = placeOfValue(log_->reads[read]);
        mark(place, markOf(write.thread));
        if (place) drawing_.at(*place).reader = write.thread;
        if (write.thread / kWarpSize == warp && id != work.write && work.reads.size() <= 2)
          link(read, id, Tense::Present, false);
      }
    }
  }

  void addWork() {
    const ThreadWork& work = moment_->work();
    const bool isChosen = moment_->isChosen(work.thread);
    const bool hasFew = work.reads.size() <= kFewSources;
    Moment latest = 0;
    for (const ReadId id : work.reads) {
      if (log_->reads[id].step <= moment_->now) latest = log_->reads[id].step;
    }
    for (const ReadId id : work.reads) {
      const LoggedRead& read = log_->reads[id];
      const bool isBold = isChosen && (hasFew || read.step == latest);
      const bool isDone = read.step <= moment_->now;
      mark(placeOfValue(read), isDone ? Mark::OfChosenWarp : Mark::Active);
      if (isBold) mark(placeOfValue(read), Mark::ReadByChosen);
      if (work.write != kNoWrite && (hasFew || isDone)) link(id, work.write, Tense::Present, isBold);
      if (!isBold || read.version == kNoWrite || !placeOfValue(read)) continue;
      for (const ReadId earlier : log_->sourcesOf(log_->writes[read.version].madeFrom, 2)) {
        link(earlier, read.version, Tense::Past, true);
        mark(placeOfValue(log_->reads[earlier]), Mark::ReadByChosen);
      }
    }
    if (work.write != kNoWrite)
      mark(placeOf(log_->writes[work.write]), isChosen ? Mark::WrittenByChosen : Mark::OfChosenWarp);
  }

  const FlowMoment* moment_;
  const FlowLog* log_;
  MotionDrawing drawing_;
};

}  // namespace

bool needsGrids(const FlowMoment& moment) {
  const auto isMatrix = [&](size_t array) { return moment.log.arrays[array].rowLength != 0; };
  if (const auto named = moment.namedArray()) return isMatrix(*named);
  // A block that goes on to reduce a flat shared array has rows from then on.
  const ThreadWork& work = moment.work();
  const bool readsFlat =
      std::ranges::none_of(work.reads, [&](ReadId id) { return isMatrix(moment.log.reads[id].array); });
  if (work.write != kNoWrite && !work.reads.empty() && readsFlat && !isMatrix(moment.log.writes[work.write].array))
    return false;
  return std::ranges::any_of(arraysInUse(moment), isMatrix);
}

MotionDrawing drawGrids(const FlowMoment& moment) { return GridDrawer(moment).draw(); }

}  // namespace warpdial::debug
