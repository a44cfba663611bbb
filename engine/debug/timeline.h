// The steps of one block. In a step, all the threads that are furthest behind run one line of the source together.
#pragma once

#include <string>
#include <vector>

#include <optional>
#include "engine/trace/events.h"

namespace warpdial::debug {

/// A point between two steps: the number of steps that have run. At moment N, step N is about to run.
using Moment = uint32_t;

struct BlockStep {
  int line = 0;
  uint32_t position = 0;  ///< In Stepper::code, of the first op that it runs.
  uint16_t threads = 0;   ///< How many run it.
  uint8_t depth = 0;      ///< Of calls: 0 in the kernel itself.
  bool isBarrier = false;
  bool startsLine = true;  ///< Otherwise its threads go on with a line that they have begun, as after a call.
};

struct Timeline {
  std::vector<BlockStep> steps;
  std::vector<Moment> barriers;  ///< The steps at which the block passes a barrier, ascending.
  uint64_t warpInstructions = 0;
  /// Empty if every thread ran to its end. Otherwise why the steps stop, as a sentence.
  std::string whyCutShort;
  /// What the values do not take into account, such as blocks that were not run first, as a sentence.
  std::string caveat;

  Moment end() const { return static_cast<Moment>(steps.size()); }
};

/// One thread's load, store or atomic in shared, global or constant memory.
struct ThreadAccess {
  Moment step = 0;
  unsigned thread = 0;
  int line = 0;
  Operation operation = Operation::Load;
  int region = kNoRegion;
  int64_t offset = 0;  ///< In bytes, from the region's start. An overrun lies outside the region.
  unsigned bytes = 0;
  std::array<std::byte, 16> before{};
  std::array<std::byte, 16> after{};
  /// Set where the thread is of another block of the cluster, which writes this one's shared memory during the step.
  std::optional<uint64_t> otherBlock{};
};

}  // namespace warpdial::debug
