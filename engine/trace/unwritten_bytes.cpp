#include "engine/trace/unwritten_bytes.h"

#include <algorithm>

namespace warpdial::trace {

void removeRange(std::vector<ByteRange>& ranges, ByteRange written) {
  const auto first = std::ranges::upper_bound(ranges, written.start, {}, &ByteRange::end);
  const auto end = std::ranges::lower_bound(ranges, written.end, {}, &ByteRange::start);
  if (written.start >= written.end || first >= end) return;
  std::vector<ByteRange> left;
  if (first->start < written.start) left.push_back({.start = first->start, .end = written.start});
  if (const uint64_t last = std::prev(end)->end; last > written.end)
    left.push_back({.start = written.end, .end = last});
  ranges.insert(ranges.erase(first, end), left.begin(), left.end());
  if (ranges.size() > UnwrittenBytes::kMostRanges) ranges.erase(ranges.begin());
}

UnwrittenBytes::UnwrittenBytes(const Buffer& buffer)
    : before_(buffer.unwritten),
      written_(divideUp(buffer.bytes(), kWordBytes) * sizeof(uint64_t)),
      stretches_(divideUp(buffer.bytes(), kStretchBytes)) {}

void UnwrittenBytes::noteWrite(ByteRange bytes) {
  for (uint64_t at = bytes.start; at < bytes.end;) {
    const uint64_t count = std::min(kWordBytes - at % kWordBytes, bytes.end - at);
    const uint64_t bits = ~uint64_t{0} >> (kWordBytes - count) << (at % kWordBytes);
    const auto place = word(at / kWordBytes);
    if (count == kWordBytes) {
      place.store(bits, std::memory_order_relaxed);
    } else if ((place.load(std::memory_order_relaxed) & bits) != bits) {
      place.fetch_or(bits, std::memory_order_relaxed);
    }
    std::atomic<bool>& stretch = stretches_[at / kStretchBytes];
    if (!stretch.load(std::memory_order_relaxed)) stretch.store(true, std::memory_order_relaxed);
    at += count;
  }
}

std::vector<ByteRange>::const_iterator UnwrittenBytes::rangeAfter(uint64_t offset) const {
  return std::ranges::upper_bound(before_, offset, {}, &ByteRange::end);
}

uint64_t UnwrittenBytes::find(uint64_t start, uint64_t end, bool isWritten) const {
  while (start < end) {
    if (!stretches_[start / kStretchBytes].load(std::memory_order_relaxed)) {
      if (!isWritten) return start;
      start = roundUp(start + 1, kStretchBytes);
      continue;
    }
    uint64_t bits = word(start / kWordBytes).load(std::memory_order_relaxed);
    if (!isWritten) bits = ~bits;
    bits >>= start % kWordBytes;
    if (bits != 0) return std::min(end, start + std::countr_zero(bits));
    start = roundUp(start + 1, kWordBytes);
  }
  return end;
}

bool UnwrittenBytes::isAllUnwritten(ByteRange bytes) const {
  const auto range = rangeAfter(bytes.start);
  return range != before_.end() && range->start <= bytes.start && bytes.end <= range->end &&
         find(bytes.start, bytes.end, true) == bytes.end;
}

bool UnwrittenBytes::isAllWritten(ByteRange bytes) const {
  for (auto range = rangeAfter(bytes.start); range != before_.end() && range->start < bytes.end; ++range) {
    const uint64_t end = std::min(range->end, bytes.end);
    if (find(std::max(range->start, bytes.start), end, false) != end) return false;
  }
  return true;
}

std::vector<ByteRange> UnwrittenBytes::ranges() const {
  std::vector<ByteRange> left;
  for (const ByteRange& range : before_) {
    for (uint64_t at = find(range.start, range.end, false); at < range.end && left.size() < kMostRanges;) {
      const uint64_t end = find(at, range.end, true);
      left.push_back({.start = at, .end = end});
      at = find(end, range.end, false);
    }
  }
  return left;
}

}  // namespace warpdial::trace
