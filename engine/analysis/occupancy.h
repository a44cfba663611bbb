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

Occupancy computeOccupancy(const Profile& profile, const KernelResources& resources, const Launch& launch);

}  // namespace warpdial
