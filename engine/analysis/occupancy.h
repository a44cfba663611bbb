// How many blocks of a kernel one SM can hold.
#pragma once

#include "engine/compile/kernel.h"
#include "engine/experiment/profile.h"

namespace warpdial {

enum class Limiter : uint8_t { Warps, Registers, Shared, Blocks, Barriers };
constexpr Names<Limiter, 5> kLimiterNames{{"warps", "registers", "shared", "blocks", "barriers"}};

struct Occupancy {
  int blocksPerSm = 0;
  int warpsPerSm = 0;
  double fraction = 0;  ///< Of the warps that an SM can hold.
  Limiter limitedBy = Limiter::Warps;
};

/// The grid dealt out to the SMs in turn, as if all blocks took equally long.
struct Waves {
  uint64_t blocks = 0;
  uint64_t sms = 1;
  uint64_t blocksPerSm = 1;

  uint64_t capacity() const { return sms * blocksPerSm; }
  uint64_t count() const { return divideUp(blocks, capacity()); }
  uint64_t blocksIn(uint64_t wave) const { return std::min(capacity(), blocks - wave * capacity()); }
  uint64_t blocksOn(uint64_t wave, uint64_t sm) const { return (blocksIn(wave) + sms - 1 - sm) / sms; }
};

Occupancy computeOccupancy(const Profile& profile, const KernelResources& resources, const Launch& launch);

}  // namespace warpdial
