// GPU buffers that outlive one launch, so that a slider move allocates nothing.
#pragma once

#include <chrono>
#include <vector>

#include "engine/experiment/experiment.h"
#include "engine/gpu/driver.h"

namespace warpdial {

class BufferPool {
 public:
  /// `capBytes` stands in for the free memory where it is less.
  BufferPool(uint64_t capBytes, uint64_t otherKeptBytes) : capBytes_(capBytes), otherKeptBytes_(otherKeptBytes) {}

  /// One address for each buffer, good until the next call. Fails where they do not fit in the free memory.
  std::vector<CUdeviceptr> acquire(const std::vector<Buffer>& buffers);

  /// Frees all of the pool's memory if it holds more than half of the free memory.
  void trim();

  /// What would be free if the pool held nothing.
  uint64_t availableBytes() const;
  uint64_t keptBytes() const;

 private:
  struct Slot {
    cuda::DeviceMemory memory;
    uint64_t bytes = 0;
  };

  void shrinkFor(const std::vector<Buffer>& buffers);

  uint64_t capBytes_;
  uint64_t otherKeptBytes_;
  uint64_t keepLimitBytes_ = 0;
  std::vector<Slot> slots_;
  std::chrono::steady_clock::time_point lastNeeded_;  ///< When a launch last used about as much as is kept.
};

}  // namespace warpdial
