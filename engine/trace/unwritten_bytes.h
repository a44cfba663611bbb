// The bytes of one of a program's buffers that nothing has written yet. Several threads may use it at once.
#pragma once

#include <atomic>

#include "engine/experiment/buffer.h"
#include "engine/platform/mapped_memory.h"

namespace warpdial::trace {

/// Takes `written` out of ranges that are ascending.
void removeRange(std::vector<ByteRange>& ranges, ByteRange written);

class UnwrittenBytes {
 public:
  /// Past this many ranges, the rest of a buffer counts as written: a missed fault costs less than a false one.
  static constexpr size_t kMostRanges = 1 << 14;

  explicit UnwrittenBytes(const Buffer& buffer);

  // The bytes must lie inside the buffer.
  void noteWrite(ByteRange bytes);
  bool isAllUnwritten(ByteRange bytes) const;
  bool isAllWritten(ByteRange bytes) const;

  /// As they are now. No other thread may be writing.
  std::vector<ByteRange> ranges() const;

 private:
  static constexpr uint64_t kWordBytes = 64;
  static constexpr uint64_t kStretchBytes = 1 << 16;

  std::atomic_ref<uint64_t> word(uint64_t index) const {
    return std::atomic_ref(reinterpret_cast<uint64_t*>(written_.data())[index]);
  }
  /// The first of the ranges that ends after that offset.
  std::vector<ByteRange>::const_iterator rangeAfter(uint64_t offset) const;
  /// The first byte from `start` on whose bit has that value, or else `end`.
  uint64_t find(uint64_t start, uint64_t end, bool isWritten) const;

  std::vector<ByteRange> before_;
  MappedMemory written_;                      ///< A bit for each byte that has been written since.
  std::vector<std::atomic<bool>> stretches_;  ///< Those with such a bit, so that the others need not be read.
};

}  // namespace warpdial::trace
