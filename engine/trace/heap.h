// The blocks that a kernel gets from `malloc`. No address is given out twice, and each block has room around it, so
// that an overrun or a use after `free` can be told. Any thread may use it.
#pragma once

#include <mutex>
#include <vector>

#include "engine/trace/observer.h"

namespace warpdial::trace {

class Heap {
 public:
  /// The addresses that it takes up, of which few are ever used.
  static constexpr uint64_t kReachBytes = uint64_t{1} << 36;

  struct Allocation {
    Bounds bounds;
    bool freed = false;
  };

  static constexpr uint64_t kDefaultBytes = 8 << 20;

  /// All that changes as blocks are allocated and freed.
  struct State {
    uint64_t next = 0;
    uint64_t usedBytes = 0;
    std::vector<Allocation> allocations{};  ///< Ascending.
  };

  explicit Heap(uint64_t base, uint64_t bytes = kDefaultBytes)
      : state_{.next = base}, end_(base + kReachBytes), bytes_(bytes) {}

  // For the debugger, which goes back in time. No other thread may be using the heap.
  const State& state() const { return state_; }
  void restore(const State& state) { state_ = state; }

  /// Returns 0 where a GPU's heap would be full.
  uint64_t allocate(uint64_t bytes);
  /// False, and nothing is freed, unless a block that is in use starts at that address.
  bool release(uint64_t address);
  /// The block that holds the address, or that it most likely overran.
  Allocation nearest(uint64_t address) const;

 private:
  size_t indexNear(uint64_t address) const;

  State state_;
  uint64_t end_;
  uint64_t bytes_;
  mutable std::mutex mutex_;
};

}  // namespace warpdial::trace
