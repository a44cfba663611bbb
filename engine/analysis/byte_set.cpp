#include "engine/analysis/byte_set.h"

namespace warpdial {

void ByteSet::addToGroup(uint64_t group, uint64_t bits) {
  uint64_t& held = groups_[group];
  const uint64_t fresh = bits & ~held;
  if (fresh == 0) return;
  held |= fresh;
  bytes_ += std::popcount(fresh);
  const uint64_t start = group * kGroupBytes;
  reach_.include({.first = start + std::countr_zero(fresh), .end = start + std::bit_width(fresh)});
}

unsigned ByteSet::add(const Request& request, unsigned bytesOfLane) {
  // An access is aligned to its size, so it lies in one group. Neighbouring lanes mostly share theirs.
  const uint64_t laneBits = ~uint64_t{0} >> (kGroupBytes - std::clamp<uint64_t>(bytesOfLane, 1, kGroupBytes));
  uint64_t group = 0;
  uint64_t bits = 0;
  unsigned lookUps = 0;
  const auto flush = [&] {
    if (bits == 0) return;
    addToGroup(group, std::exchange(bits, 0));
    ++lookUps;
  };
  forEachLane(request.lanes, [&](unsigned lane) {
    const uint64_t address = request.addresses[lane];
    if (address / kGroupBytes != group) flush();
    group = address / kGroupBytes;
    bits |= laneBits << (address % kGroupBytes);
  });
  flush();
  return lookUps;
}

unsigned ByteSet::add(ByteRange range) {
  unsigned lookUps = 0;
  for (uint64_t at = range.start; at < range.end; ++lookUps) {
    const uint64_t bytes = std::min(range.end - at, kGroupBytes - at % kGroupBytes);
    addToGroup(at / kGroupBytes, ~uint64_t{0} >> (kGroupBytes - bytes) << (at % kGroupBytes));
    at += bytes;
  }
  return lookUps;
}

uint64_t ByteSet::add(const ByteSet& other) {
  const uint64_t before = bytes_;
  for (const auto& [group, bits] : other.groups_) addToGroup(group, bits);
  return bytes_ - before;
}

}  // namespace warpdial
