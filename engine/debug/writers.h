// Finds who wrote an element of global memory, among all the blocks of a launch.
#pragma once

#include "engine/debug/stepper.h"

namespace warpdial::debug {

/// Bytes of a region. An experiment's buffers are its first regions, in order.
struct WatchedElement {
  int region = kNoRegion;
  int64_t offset = 0;
  unsigned bytes = 1;  ///< 16 at most.
};

struct ElementWrite {
  uint64_t block = 0;
  unsigned thread = 0;
  int line = 0;
  Operation operation = Operation::Store;
  // The whole element, though a write may change only a part of it.
  std::array<std::byte, 16> before{};
  std::array<std::byte, 16> after{};
};

struct WriteHistory {
  /// Oldest first. Where there are too many to keep, the last is still the latest of all.
  std::vector<ElementWrite> writes;
  uint64_t omitted = 0;  ///< How many are missing before the last.
  /// Empty if every block ran to its end. Otherwise why there may be more writes, as a sentence.
  std::string whyIncomplete;
};

/// Traces the whole of the shown launch, after the steps before it.
WriteHistory findWriters(const Plan& plan, WatchedElement element, const std::stop_token& stop = {});

/// The last step in which that thread writes the element, on that line if it can be. The stepper must be of the write's
/// block, and may be of another build than the write was found in.
std::optional<ThreadAccess> findStepOf(Stepper& stepper, WatchedElement element, const ElementWrite& write);

}  // namespace warpdial::debug
