// What an access or a fence promises to other threads, in the terms of the PTX memory model.
#pragma once

#include "engine/trace/events.h"

namespace warpdial {

/// The threads that an atomic or a fence is for. A cluster and the whole system both count as the device.
enum class MemoryScope : uint8_t { Block, Device };

enum class Strength : uint8_t {
  Plain,
  Volatile,  ///< Also an access that goes round the L1, such as `ld.cg`.
  Atomic,    ///< An atomic instruction, or a load or a store with a memory order.
};

struct MemoryOrder {
  Strength strength = Strength::Plain;
  MemoryScope scope = MemoryScope::Device;
  bool acquires = false;
  bool releases = false;
  bool isStated = false;  ///< The code names an order, as `cuda::atomic` does and `atomicAdd` does not.

  bool isStrong() const { return strength != Strength::Plain; }
};

/// What is the same each time that one instruction accesses memory. Request::instruction is its number.
struct AccessTraits {
  int line = 0;
  uint32_t position = 0;   ///< Of its op in the decoded kernel.
  uint32_t firstCopy = 0;  ///< The position of the first op that was made from the same expression of the source.
  Operation operation = Operation::Load;
  MemoryOrder order{};
  bool isAsyncCopy = false;
  bool swaps = false;       ///< A compare-and-swap.
  bool givesValue = false;  ///< A load, or an atomic whose result is used.
  bool decides = false;     ///< It is strong, and a branch depends on what it reads.
  bool waits = false;       ///< It is strong, and a loop goes on until it reads the right value.

  /// Whether it reads a flag or a lock, and not data. In shared memory a branch is not enough to show that, since
  /// `if (s[t] < s[t + 16])` on a volatile array is how an old reduction reads its data.
  bool polls(Space space) const { return waits || swaps || (decides && space == Space::Global); }
};

}  // namespace warpdial
