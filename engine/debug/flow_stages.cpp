#include "engine/debug/flow_stages.h"

#include <set>

namespace warpdial::debug {
namespace {

/// A stage with more writes than this ends with the pass of its loop.
constexpr size_t kCrowdedStage = 2048;
/// A shorter part joins its neighbours.
constexpr int64_t kShortestPart = 8;

/// Whether a write of a later step uses or replaces what that stage has written.
bool followsFrom(const FlowLog& log, const LoggedWrite& write, int stage) {
  const auto isOfStage = [&](WriteId id) {
    return id != kNoWrite && log.writes[id].step < write.step && log.writes[id].stage == stage;
  };
  if (write.madeFrom != kNoLineage && isOfStage(log.newestVersionIn(write.madeFrom))) return true;
  return isOfStage(write.previous) && !(write.isAtomic && log.writes[write.previous].isAtomic);
}

void widen(std::optional<IndexRange>& range, int64_t index) {
  if (!range) range = {.first = index, .last = index};
  range->first = std::min(range->first, index);
  range->last = std::max(range->last, index);
}

std::vector<IndexRange> merged(std::vector<IndexRange> ranges) {
  std::ranges::sort(ranges, {}, &IndexRange::first);
  std::vector<IndexRange> parts;
  for (const IndexRange& range : ranges) {
    if (!parts.empty()) {
      IndexRange& last = parts.back();
      const bool isShort = std::min(last.size(), range.size()) < kShortestPart;
      if (range.first <= last.last || (isShort && range.first <= last.last + kWarpSize)) {
        last.last = std::max(last.last, range.last);
        continue;
      }
    }
    parts.push_back(range);
  }
  return parts;
}

}  // namespace

Stages::Stages(FlowLog& log, const Timeline& timeline) : start_(log.from) {
  Moment from = log.from;
  for (auto barrier = std::ranges::lower_bound(timeline.barriers, from); from < log.to;) {
    Moment to = log.to;
    if (barrier != timeline.barriers.end()) to = std::min(to, *barrier++ + 1);
    addInterval(log, from, to, timeline.barriers.empty());
    from = to;
  }
  if (stages_.empty()) open(log.to);
  stages_.back().to = log.to + 1;
  findParts(log);
}

void Stages::open(Moment to) { stages_.push_back({.from = stages_.empty() ? start_ : stages_.back().to, .to = to}); }

void Stages::addInterval(FlowLog& log, Moment from, Moment to, bool splitsPasses) {
  const WriteId first = log.firstWriteFrom(from);
  const WriteId end = log.firstWriteFrom(to);
  if (first == end) {
    if (log.firstReadFrom(from) != log.firstReadFrom(to)) open(to);
    return;
  }
  // A scan reads, waits at a barrier, and then writes. That is one stage.
  const auto usesEarlierRead = [&](const LoggedWrite& write) {
    return write.madeFrom != kNoLineage && log.reads[log.oldestSourceOf(write.madeFrom)].step < from;
  };
  std::set<uint32_t> positions;  // Of the ops that have written in the last stage.
  for (WriteId id = first; id < end;) {
    const Moment step = log.writes[id].step;
    const auto ofStep = std::span(log.writes).subspan(id, log.firstWriteFrom(step + 1) - id);
    bool startsStage = false;
    if (id == first) {
      startsStage = stages_.empty() || !stages_.back().writes.empty() || std::ranges::none_of(ofStep, usesEarlierRead);
    } else {
      const bool endsWithPass = splitsPasses || ofStep[0].isAtomic || stages_.back().writes.size() > kCrowdedStage;
      startsStage =
          (endsWithPass && positions.contains(ofStep[0].position)) ||
          std::ranges::any_of(ofStep, [&](const auto& write) { return followsFrom(log, write, count() - 1); });
    }
    if (startsStage) {
      open(step + 1);
      positions.clear();
    }
    stages_.back().to = step + 1;
    const int base = count() - 1;
    for (LoggedWrite& write : ofStep) {
      write.stage = base + write.shufflesBefore;
      while (count() <= write.stage) stages_.push_back({.from = step, .to = step + 1});
      stages_[write.stage].writes.push_back(id++);
      positions.insert(write.position);
    }
  }
  stages_.back().to = to;
}

void Stages::findParts(const FlowLog& log) {
  parts_.resize(log.arrays.size());
  for (size_t array = 0; array < log.arrays.size(); ++array) {
    if (log.readsOf(array).empty() && log.writesOf(array).empty()) continue;
    // For each stage, what it reads and then what it writes.
    std::vector<std::optional<IndexRange>> ranges(2 * stages_.size());
    size_t stage = 0;
    for (const ReadId id : log.readsOf(array)) {
      while (log.reads[id].step >= stages_[stage].to) ++stage;
      widen(ranges[2 * stage], log.reads[id].index);
    }
    for (const WriteId id : log.writesOf(array)) widen(ranges[2 * log.writes[id].stage + 1], log.writes[id].index);
    std::vector<IndexRange> used;
    for (const auto& range : ranges) {
      if (range) used.push_back(*range);
    }
    parts_[array] = merged(std::move(used));
  }
}

int Stages::at(Moment moment) const {
  const auto found = std::ranges::upper_bound(stages_, moment, {}, &Stage::to);
  return std::min(static_cast<int>(found - stages_.begin()), count() - 1);
}

size_t Stages::partAt(size_t array, int64_t index) const {
  const std::vector<IndexRange>& parts = parts_[array];
  const auto found = std::ranges::lower_bound(parts, index, {}, &IndexRange::last);
  if (found == parts.end() && !parts.empty()) return parts.size() - 1;
  return found - parts.begin();
}

}  // namespace warpdial::debug
