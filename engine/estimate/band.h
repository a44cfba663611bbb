// How far an estimate may be from the truth, by the errors that were measured on launches like it.
#pragma once

#include "engine/estimate/estimate.h"

namespace warpdial::estimate {

/// Launches whose estimates err alike.
enum class LaunchKind : uint8_t { Streaming, OnChip, Waiting, Scattered, Contended, Extrapolated, Wgmma };
constexpr Names<LaunchKind, 7> kLaunchKindTexts{
    {"that are limited by DRAM or by starting blocks", "that are limited inside the SM",
     "that are limited by latency, or are very short", "that are limited by the L2, scattered DRAM or copies",
     "that are limited by atomics", "whose blocks are too long to trace whole", "that use wgmma"}};

LaunchKind kindOfLaunch(const Estimate& estimate);

/// Sets the low and high ends of its time, and `bandBasis`.
void addBand(Estimate& estimate, const Profile& profile);

}  // namespace warpdial::estimate
