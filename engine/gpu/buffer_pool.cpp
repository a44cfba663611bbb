#include "engine/gpu/buffer_pool.h"

#include <numeric>

namespace warpdial {

uint64_t BufferPool::keptBytes() const {
  uint64_t total = 0;
  for (const Slot& slot : slots_) total += slot.bytes;
  return total;
}

uint64_t BufferPool::availableBytes() const {
  size_t freeBytes = 0;
  size_t totalBytes = 0;
  WARPDIAL_CUDA(cuMemGetInfo_v2, &freeBytes, &totalBytes);
  return std::min(capBytes_, freeBytes + keptBytes());
}

/// One large launch must not hold its memory for as long as the window stays open. A curve over the size goes back and
/// forth, so the memory goes only once it has been too large for a while.
void BufferPool::shrinkFor(const std::vector<Buffer>& buffers) {
  constexpr uint64_t kSlackBytes = 256 << 20;
  constexpr std::chrono::seconds kPatience{2};
  uint64_t neededBytes = 0;
  for (const Buffer& buffer : buffers) neededBytes += buffer.deviceBytes();
  const auto now = std::chrono::steady_clock::now();
  if (keptBytes() > 2 * neededBytes + kSlackBytes) {
    if (now - lastNeeded_ < kPatience) return;
    slots_.clear();
  }
  lastNeeded_ = now;
}

std::vector<CUdeviceptr> BufferPool::acquire(const std::vector<Buffer>& buffers) {
  // The largest buffer takes the first slot, so that different kernels reuse each other's.
  std::vector<size_t> order(buffers.size());
  std::iota(order.begin(), order.end(), 0);
  std::ranges::sort(order, std::greater(), [&](size_t index) { return buffers[index].deviceBytes(); });
  shrinkFor(buffers);
  slots_.resize(std::max(slots_.size(), buffers.size()));

  uint64_t neededBytes = 0;
  uint64_t growthBytes = 0;
  for (size_t i = 0; i < order.size(); ++i) {
    const uint64_t bytes = buffers[order[i]].deviceBytes();
    neededBytes += bytes;
    growthBytes += bytes - std::min(bytes, slots_[i].bytes);
  }
  if (growthBytes > 0) {
    const uint64_t available = availableBytes();
    if (neededBytes > available) {
      fail("the data needs {}, over the {} of free memory on the GPU", formatBytes(neededBytes),
           formatBytes(available));
    }
    keepLimitBytes_ = available / 2 - std::min(available / 2, otherKeptBytes_);
    if (keptBytes() + growthBytes > keepLimitBytes_) slots_ = std::vector<Slot>(buffers.size());
  }

  std::vector<CUdeviceptr> addresses(buffers.size());
  for (size_t i = 0; i < order.size(); ++i) {
    const uint64_t bytes = buffers[order[i]].deviceBytes();
    Slot& slot = slots_[i];
    if (slot.bytes < bytes) {
      slot = Slot();
      WARPDIAL_CUDA(cuMemAlloc_v2, slot.memory.receive(), bytes);
      slot.bytes = bytes;
    }
    addresses[order[i]] = slot.memory.get();
  }
  return addresses;
}

void BufferPool::trim() {
  if (keptBytes() > keepLimitBytes_) slots_.clear();
}

}  // namespace warpdial
