#include "engine/debug/flow_moment.h"

#include <numeric>

#include "engine/debug/row_length.h"

namespace warpdial::debug {
namespace {

using Content = MotionCell::Content;

constexpr size_t kMostSources = 4096;

}  // namespace

FlowMoment::FlowMoment(const Stepper& stepper, const FlowLog& ownLog, const Stages& ownStages,
                       const UnwrittenBytes& unwritten, const MotionFocus& ownFocus)
    : log(ownLog),
      stages(ownStages),
      focus(ownFocus),
      now(stepper.moment()),
      stage(ownStages.at(now)),
      stepper_(&stepper),
      unwritten_(&unwritten),
      work_(workOf(ownFocus.thread)) {
  if (work_.write != kNoWrite || !work_.reads.empty()) return;
  const std::vector<WriteId>& writes = stages[stage].writes;
  if (writes.empty()) return;
  const auto next = std::ranges::lower_bound(writes, log.firstWriteFrom(now));
  work_ = workOf(log.writes[next != writes.end() ? *next : writes.front()].thread);
}

ThreadWork FlowMoment::workOn(WriteId write) const {
  const LoggedWrite& own = log.writes[write];
  return {.thread = own.thread, .write = write, .reads = log.sourcesOf(own.madeFrom, kMostSources)};
}

std::optional<ThreadWork> FlowMoment::workThatUses(ReadId read) const {
  const LoggedRead& own = log.reads[read];
  int triesLeft = 64;
  for (WriteId id = log.firstWriteFrom(now); id < std::ssize(log.writes) && triesLeft > 0; ++id) {
    const LoggedWrite& write = log.writes[id];
    if (write.thread != own.thread || write.madeFrom == kNoLineage || log.oldestSourceOf(write.madeFrom) > read)
      continue;
    --triesLeft;
    ThreadWork work = workOn(id);
    const auto isSame = [&](ReadId other) {
      return log.reads[other].array == own.array && log.reads[other].index == own.index;
    };
    if (std::ranges::any_of(work.reads, isSame)) return work;
  }
  return std::nullopt;
}

/// In order of preference: its write in this step, what its latest reads lead to, its next write, and its last.
ThreadWork FlowMoment::workOf(unsigned thread) const {
  WriteId last = kNoWrite;
  WriteId next = kNoWrite;
  for (const WriteId id : stages[stage].writes) {
    if (log.writes[id].thread != thread || next != kNoWrite) continue;
    (log.writes[id].step < now ? last : next) = id;
  }
  if (next != kNoWrite && log.writes[next].step == now) return workOn(next);

  const ReadId first = log.firstReadFrom(last != kNoWrite ? log.writes[last].step + 1 : stages[stage].from);
  ThreadWork reading{.thread = thread};
  for (ReadId id = log.firstReadFrom(now + 1); id-- > first && reading.reads.size() < kMostSources;) {
    if (log.reads[id].thread == thread && !log.reads[id].isKept) reading.reads.push_back(id);
  }
  std::ranges::reverse(reading.reads);
  if (!reading.reads.empty()) return workThatUses(reading.reads.back()).value_or(reading);
  if (next != kNoWrite) return workOn(next);
  if (last != kNoWrite) return workOn(last);
  for (ReadId id = log.firstReadFrom(now + 1), end = log.firstReadFrom(stages[stage].to); id < end; ++id) {
    if (log.reads[id].thread == thread && !log.reads[id].isKept) return workThatUses(id).value_or(reading);
  }
  return reading;
}

std::optional<ArrayElement> FlowMoment::faultyElement() const {
  if (!focus.finding || focus.accesses.empty()) return std::nullopt;
  const ThreadAccess& access = focus.accesses.back();
  if (access.region < 0 || access.region + 1 >= std::ssize(log.arrays)) return std::nullopt;
  const unsigned cellBytes = log.arrays[access.region].cellBytes;
  if (cellBytes == 0) return std::nullopt;
  // Of two accesses that overlap, the later start lies in both.
  int64_t offset = access.offset;
  const ThreadAccess& other = focus.accesses.front();
  if (other.region == access.region && other.offset < offset + access.bytes) offset = std::max(offset, other.offset);
  return ArrayElement{.array = static_cast<size_t>(access.region), .index = matrixRow(offset, cellBytes)};
}

std::optional<size_t> FlowMoment::namedArray() const {
  const int region = focus.region.value_or(kNoRegion);
  if (region < 0 || region + 1 >= std::ssize(log.arrays) || log.arrays[region].cellBytes == 0) return std::nullopt;
  return region;
}

Tense FlowMoment::tenseOf(int someStage) const {
  if (stages[someStage].from > now) return Tense::Future;
  return stages[someStage].to > now ? Tense::Present : Tense::Past;
}

WriteId FlowMoment::writeAt(ArrayElement element, Cut cut) const {
  const std::span<const WriteId> history = log.historyOf(element.array, element.index);
  const auto end = std::ranges::partition_point(
      history, [&](WriteId id) { return log.writes[id].stage <= cut.stage && log.writes[id].step < cut.before; });
  return end == history.begin() ? kNoWrite : end[-1];
}

void FlowMoment::readFirstValue(ArrayElement element, MotionCell& cell) const {
  const MotionArray& array = log.arrays[element.array];
  const std::span<const WriteId> history = log.historyOf(element.array, element.index);
  const auto offset = static_cast<uint64_t>(element.index) * array.cellBytes;
  const bool isOverwritten = !history.empty() && log.writes[history[0]].step < now;
  // What an output held before the launch would only be mistaken for a result.
  const std::vector<WriteId>& writes = log.writesOf(element.array);
  const bool isOutput = log.readsOf(element.array).empty() && !writes.empty() && !log.writes[writes[0]].isAtomic;
  const std::vector<bool>& unwritten = (*unwritten_)[element.array];
  cell.content = Content::Unwritten;
  if (array.isRegisters() || (isOutput && log.from == 0) || (offset < unwritten.size() && unwritten[offset])) return;
  if (isOverwritten) {
    cell.bits = log.writes[history[0]].before;
    cell.content = log.writes[history[0]].isPartial ? Content::Partial : Content::Value;
    return;
  }
  const trace::Location location{.space = array.space, .address = stepper_->regions()[array.region].base + offset};
  const auto bytes = std::as_writable_bytes(std::span(&cell.bits, 1)).first(array.cellBytes);
  const Stepper::Read read = stepper_->read(location, 0, bytes);
  if (read == Stepper::Read::Done) cell.content = Content::Value;
  if (read == Stepper::Read::OutOfBounds) cell.content = Content::Outside;
}

MotionCell FlowMoment::cellOf(ArrayElement element, WriteId version) const {
  MotionCell cell;
  if (version != kNoWrite) {
    const LoggedWrite& write = log.writes[version];
    cell.writer = {.step = write.step,
                   .line = stepper_->timeline()->steps[write.step].line,
                   .thread = write.thread,
                   .isAtomic = write.isAtomic};
    if (write.step <= now) {
      cell.bits = write.after;
      cell.content = write.isPartial ? Content::Partial : Content::Value;
    }
  }
  if (element.index < 0 || element.index >= log.arrays[element.array].count()) {
    cell.content = Content::Outside;
  } else if (version == kNoWrite) {
    readFirstValue(element, cell);
  }
  return cell;
}

MotionCell FlowMoment::cellAt(ArrayElement element, Cut cut) const { return cellOf(element, writeAt(element, cut)); }

void FlowMoment::fill(MotionPanel& panel, Cut cut) const {
  panel.before = std::min(cut.before, now + 1);
  if (cut.stage < stages.count())
    panel.before = std::min(panel.before, cut.stage < 0 ? log.from : stages[cut.stage].to);
  panel.cells.resize(panel.rows.size() * panel.columns.size());
  for (size_t i = 0; i < panel.cells.size(); ++i)
    panel.cells[i] = cellAt({.array = panel.array, .index = panel.indexOf(i)}, cut);
}

std::vector<int64_t> axisOver(IndexRange range) {
  std::vector<int64_t> axis(std::max<int64_t>(range.size(), 0));
  std::iota(axis.begin(), axis.end(), range.first);
  return axis;
}

std::vector<int64_t> axisThrough(std::vector<int64_t> indexes, int64_t centre, size_t most) {
  constexpr int64_t kLongestFilledGap = 4;
  std::ranges::sort(indexes);
  std::vector<int64_t> axis;
  for (const int64_t index : indexes) {
    if (axis.empty() || index - axis.back() > kLongestFilledGap) axis.push_back(index);
    while (axis.back() < index) axis.push_back(axis.back() + 1);
  }
  if (axis.size() <= most) return axis;
  // It moves by half its length at a time, so that the picture stands still from step to step.
  const auto middle = static_cast<size_t>(std::ranges::lower_bound(axis, centre) - axis.begin());
  const size_t start = std::min((middle - std::min(middle, most / 4)) / (most / 2) * (most / 2), axis.size() - most);
  const auto kept = std::span(axis).subspan(start, most);
  return {kept.begin(), kept.end()};
}

}  // namespace warpdial::debug
