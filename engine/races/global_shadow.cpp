#include "engine/races/global_shadow.h"

#include "engine/trace/addresses.h"

namespace warpdial::races {
namespace {

using Range = GlobalShadow::Range;

constexpr unsigned kWordSize = 4;
constexpr uint8_t kWholeLineShift = 7;

/// Such atomics can meet each other anywhere, and tell their threads nothing.
bool onlyUpdates(const AccessTraits& traits) {
  return traits.operation == Operation::Atomic && traits.order.scope == MemoryScope::Device && !traits.givesValue;
}

bool hasSameThreads(const Range& one, const Range& other) {
  return one.threadAt(one.start) == other.threadAt(other.start) && one.stamp.block == other.stamp.block &&
         one.start == other.start && one.end == other.end && one.shift == other.shift && one.step == other.step;
}

/// Bit 0 of `silent` is for the range's first lane.
ByteMask changedBytes(Range range, LaneMask silent) {
  ByteMask changed = 0;
  forEachLane(firstLanes((range.end - range.start) >> range.shift) & ~silent, [&](unsigned lane) {
    changed |= bytesBetween(range.start + (lane << range.shift), range.start + ((lane + 1) << range.shift));
  });
  return changed;
}

/// Whether all of `earlier` that lies under `later` is ordered before it. The two ends stand for the lanes between.
bool isOrdered(const Range& earlier, const Range& later, Judge& judge) {
  const unsigned start = std::max(earlier.start, later.start);
  const unsigned last = std::min(earlier.end, later.end) - 1;
  const Operation operation = judge.traitsOf(earlier.stamp.instruction).operation;
  const auto isOrderedAt = [&](unsigned byte) {
    return judge.order().isOrdered(earlier.stamp.byThread(earlier.threadAt(byte)), operation, later.threadAt(byte),
                                   /*isStrong=*/false);
  };
  return isOrderedAt(start) && isOrderedAt(last);
}

/// Whether both are one thread's, at one time and on one line of the source, as where it loops over its own row.
bool areOfOneSweep(const Range& earlier, const Range& later, const Judge& judge) {
  if (!earlier.stamp.isSameThread(later.stamp) || earlier.stamp.time != later.stamp.time || !earlier.isOneLane() ||
      !later.isOneLane())
    return false;
  const AccessTraits& before = judge.traitsOf(earlier.stamp.instruction);
  const AccessTraits& now = judge.traitsOf(later.stamp.instruction);
  return before.line == now.line && before.operation == now.operation;
}

/// Whether evenly spaced threads are filling the line in turn, as in a naive transpose.
bool continues(const Range& earlier, const Range& later) {
  const Stamp& next = later.stamp;
  // GCC compares two bit fields in memory, where `later` has only just been put together, and that stalls.
  const uint32_t instruction = next.instruction;
  return earlier.end == later.start && earlier.shift == later.shift && later.isOneLane() &&
         earlier.stamp.instruction == instruction && earlier.stamp.time == next.time &&
         earlier.stamp.block == next.block && (earlier.isOneLane() || earlier.threadAt(later.start) == next.thread);
}

/// The later one must be of one sweep with the earlier, or continue it.
void extend(Range& earlier, const Range& later) {
  const int step = static_cast<int>(later.stamp.thread) - static_cast<int>(earlier.stamp.thread);
  if (earlier.isOneLane() && step == 0) {
    earlier.shift = kWholeLineShift;
  } else if (earlier.isOneLane()) {
    earlier.step = static_cast<int16_t>(step);
  }
  earlier.start = std::min(earlier.start, later.start);
  earlier.end = std::max(earlier.end, later.end);
}

}  // namespace

void GlobalShadow::clear() {
  for (const Line& line : lines_) slots_[line.slot] = 0;
  lines_.clear();
  cells_.clear();
}

inline uint32_t GlobalShadow::slotOf(uint64_t address) const {
  const size_t mask = slots_.size() - 1;
  size_t at = address / kLineBytes * SplitMix::kStep >> std::countl_zero(mask);
  while (slots_[at] != 0 && lines_[slots_[at] - 1].address != address) at = (at + 1) & mask;
  return static_cast<uint32_t>(at);
}

[[gnu::noinline]] void GlobalShadow::growTable() {
  slots_.assign(4 * slots_.size(), 0);
  for (uint32_t i = 0; i < lines_.size(); ++i) {
    lines_[i].slot = slotOf(lines_[i].address);
    slots_[lines_[i].slot] = i + 1;
  }
}

[[gnu::always_inline]] inline GlobalShadow::Line& GlobalShadow::lineAt(uint64_t address) {
  static constexpr Line kUntouched;  // Copying it is quicker than clearing a new one.
  const uint32_t slot = slotOf(address);
  if (slots_[slot] != 0) return lines_[slots_[slot] - 1];
  Line& line = lines_.emplace_back(kUntouched);
  line.address = address;
  line.slot = slot;
  slots_[slot] = static_cast<uint32_t>(lines_.size());
  if (2 * lines_.size() >= slots_.size()) growTable();
  return line;
}

/// False, with nothing changed, if the range may race with one that is there, or if there is no room for it.
bool GlobalShadow::addAsRange(Line& line, const Range& range, Judge& judge) {
  const AccessTraits& now = judge.traitsOf(range.stamp.instruction);
  if (now.order.isStrong() && !onlyUpdates(now)) return false;
  size_t place = line.rangeCount;
  Range* extended = nullptr;
  for (size_t i = 0; i < line.rangeCount; ++i) {
    Range& earlier = line.ranges[i];
    if (earlier.end < range.start || range.end < earlier.start) continue;
    if (continues(earlier, range) || areOfOneSweep(earlier, range, judge)) {
      extended = &earlier;
      continue;
    }
    if (earlier.end == range.start || range.end == earlier.start) continue;
    const bool alike = judge.traitsOf(earlier.stamp.instruction).operation == now.operation;
    const bool ordered = isOrdered(earlier, range, judge);
    if (!ordered && (!alike || now.operation == Operation::Store)) return false;
    if (ordered && alike && range.start <= earlier.start && earlier.end <= range.end) place = i;
  }
  if (extended != nullptr) {
    extend(*extended, range);
    return true;
  }
  if (place == line.ranges.size()) return false;
  if (place == line.rangeCount) ++line.rangeCount;
  line.ranges[place] = range;
  return true;
}

void GlobalShadow::giveCells(Line& line, unsigned cellBytes, const Judge& judge) {
  for (const Range& range : std::span(line.ranges).first(line.rangeCount)) {
    if (1U << range.shift < kWordSize || (range.start | range.end) % kWordSize != 0) cellBytes = 1;
  }
  const size_t first = cells_.size();
  cells_.resize(first + kLineBytes / cellBytes);
  const std::span<Cell> cells = std::span(cells_).subspan(first);
  for (size_t i = 0; line.cellBytes != 0 && i < cells.size(); ++i)
    cells[i] = cells_[line.firstCell + i / line.cellBytes];
  for (const Range& range : std::span(line.ranges).first(std::exchange(line.rangeCount, 0))) {
    const Operation operation = judge.traitsOf(range.stamp.instruction).operation;
    for (unsigned byte = range.start; byte < range.end; byte += cellBytes)
      Judge::remember(cells[byte / cellBytes].historyOf(operation), range.stamp.byThread(range.threadAt(byte)), 0);
  }
  line.firstCell = static_cast<uint32_t>(first);
  line.cellBytes = static_cast<uint8_t>(cellBytes);
}

/// Bit 0 of `silent` is for the range's first lane.
[[gnu::always_inline]] inline void GlobalShadow::add(uint64_t address, Range range, const AccessTraits& traits,
                                                     LaneMask silent, Judge& judge) {
  if (!only_.empty() && !std::ranges::binary_search(only_, address)) return;
  Line& line = lineAt(address);
  const ByteMask bytes = bytesBetween(range.start, range.end);
  line.instruction = range.stamp.instruction;
  if (traits.operation == Operation::Load) {
    line.use.read |= bytes;
  } else if (traits.order.strength == Strength::Atomic && traits.order.scope == MemoryScope::Device) {
    line.use.updated |= bytes;
  } else {
    line.use.written |= bytes;
    line.changed |= silent == 0 || traits.operation != Operation::Store ? bytes : changedBytes(range, silent);
  }
  // The line is new, or its one range is continued, or is touched again by the same threads in another way.
  if (line.cellBytes == 0 && line.rangeCount <= 1 && !traits.order.isStrong()) {
    Range& only = line.ranges[0];
    if (line.rangeCount == 1 && continues(only, range)) {
      extend(only, range);
      return;
    }
    if (line.rangeCount == 0 ||
        (hasSameThreads(only, range) && judge.traitsOf(only.stamp.instruction).operation != traits.operation)) {
      line.ranges[line.rangeCount++] = range;
      return;
    }
  }
  addWithCare(line, range, silent, judge);
}

[[gnu::noinline]] void GlobalShadow::addWithCare(Line& line, Range range, LaneMask silent, Judge& judge) {
  if (line.cellBytes == 0 && addAsRange(line, range, judge)) return;
  const uint64_t address = line.address;

  const unsigned widest = 1U << range.shift < kWordSize || (range.start | range.end) % kWordSize != 0 ? 1 : kWordSize;
  if (line.cellBytes == 0 || line.cellBytes > widest) giveCells(line, widest, judge);
  Visit visit{.stamp = range.stamp, .space = Space::Global, .region = static_cast<int>(globals_->around(address))};
  const unsigned cellShift = std::countr_zero(line.cellBytes);
  for (unsigned byte = range.start; byte < range.end; byte += line.cellBytes) {
    const unsigned thread = range.threadAt(byte);
    visit.stamp.thread = thread;
    visit.address = address + byte;
    visit.silent = hasLane(silent, thread - range.stamp.thread);
    judge.visit(cells_[line.firstCell + (byte >> cellShift)], visit);
  }
}

[[gnu::flatten]] void GlobalShadow::touchRun(const Site& site, const WarpRun& run, Judge& judge) {
  const AccessTraits& traits = judge.traitsOf(run.instruction);
  const auto shift = static_cast<uint8_t>(std::countr_zero(site.bytes));
  for (unsigned lane = 0; lane < kWarpSize;) {
    const uint64_t address = run.first + (uint64_t{lane} << shift);
    const unsigned start = address % kLineBytes;
    const unsigned lanes = std::min<unsigned>(kWarpSize - lane, (kLineBytes - start) >> shift);
    add(address - start,
        {.stamp = judge.order().stamp(run.instruction, run.warp * kWarpSize + lane),
         .start = static_cast<uint8_t>(start),
         .end = static_cast<uint8_t>(start + (lanes << shift)),
         .shift = shift},
        traits, run.silent >> lane, judge);
    lane += lanes;
  }
}

void GlobalShadow::touchRange(ByteRange addresses, const Stamp& stamp, bool isSilent, Judge& judge) {
  const AccessTraits& traits = judge.traitsOf(stamp.instruction);
  for (uint64_t line = addresses.start - addresses.start % kLineBytes; line < addresses.end; line += kLineBytes) {
    add(line,
        {.stamp = stamp,
         .start = static_cast<uint8_t>(std::max(addresses.start, line) - line),
         .end = static_cast<uint8_t>(std::min(addresses.end - line, kLineBytes)),
         .shift = kWholeLineShift},
        traits, isSilent ? kAllLanes : 0, judge);
  }
}

[[gnu::flatten]] void GlobalShadow::touch(const Touch& touch, Judge& judge) {
  const AccessTraits traits = judge.traitsOf(touch.request.instruction);
  const Request& request = touch.request;
  const unsigned bytes = touch.site.bytes;
  const bool loads = touch.site.operation == Operation::Load;
  const auto follows = [&](unsigned lane, uint64_t step) {
    return lane < kWarpSize && hasLane(request.lanes, lane) &&
           request.addresses[lane] == request.addresses[lane - 1] + step;
  };
  for (unsigned lane = 0; lane < kWarpSize;) {
    // Of the lanes that read one place together, the first and the last stand for all.
    if (!hasLane(request.lanes, lane) ||
        (loads && lane > 0 && hasLane(request.lanes, lane - 1) && follows(lane, 0) && follows(lane + 1, 0))) {
      ++lane;
      continue;
    }
    const unsigned start = request.addresses[lane] % kLineBytes;
    unsigned lanes = 1;
    while (start + lanes * bytes < kLineBytes && follows(lane + lanes, bytes)) ++lanes;
    add(request.addresses[lane] - start,
        {.stamp = judge.order().stamp(request.instruction, request.warp * kWarpSize + lane),
         .start = static_cast<uint8_t>(start),
         .end = static_cast<uint8_t>(start + lanes * bytes),
         .shift = static_cast<uint8_t>(std::countr_zero(bytes))},
        traits, touch.silent >> lane, judge);
    lane += lanes;
  }
}

}  // namespace warpdial::races
