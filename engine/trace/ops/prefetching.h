// An access that misses the processor's cache stalls the tracer for longer than it would a plain loop, whose next
// accesses are under way already. So each access asks for the memory that it will most likely want next time.
#pragma once

#include "engine/trace/op.h"

namespace warpdial::trace {

/// How far that access of that warp has moved since it last ran. It is only a hint, so several may share an entry.
inline uintptr_t strideOf(const Op& op, const Warp& warp, const std::byte* place) {
  static thread_local std::array<uintptr_t, 1024> latest{};
  const auto now = std::bit_cast<uintptr_t>(place);
  return now - std::exchange(latest[(op.target * 17 + warp.index) % latest.size()], now);
}

[[gnu::always_inline]] inline void prefetch(const std::byte* place, uintptr_t ahead) {
  constexpr int kSecondLevel = 2;
  __builtin_prefetch(std::bit_cast<const void*>(std::bit_cast<uintptr_t>(place) + ahead), 0, kSecondLevel);
}

template <unsigned Bytes>
[[gnu::always_inline]] inline void prefetchRun(const std::byte* run, uintptr_t ahead) {
  constexpr unsigned kCacheLineBytes = 64;
#pragma GCC unroll 4
  for (unsigned at = 0; at < Bytes; at += kCacheLineBytes) prefetch(run, ahead + at);
}

}  // namespace warpdial::trace
