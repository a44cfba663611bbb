// Counts a launch's floating-point operations, and decides whether it is judged by them.
#pragma once

#include "engine/estimate/estimate.h"

namespace warpdial {

constexpr Names<FlopKind, 4> kFlopKindTitles{{"FP32", "FP64", "FP16", "tensor-core"}};

/// From the profile's rates. 0 where it has none, or the GPU lacks that kind of arithmetic.
double peakGflopsOf(const Profile& profile, FlopKind kind);
/// Likewise, for the types that those FLOP give the tensor cores.
double peakGflopsOf(const Profile& profile, const FlopCount& flops);

/// All that the model has counted, and the kind of which there are the most.
FlopCount flopsIn(const Estimate::Traffic& traffic);

/// What the manifest states, or else what the model has counted, if `counted` is not null.
///
/// The FLOP outweigh the bytes where, at the GPU's peaks, they take at least half as long as the useful bytes take in
/// DRAM; half, since only multiply-adds reach the peak. That is a property of the problem, so a naive kernel and a
/// tuned one, at any block size, estimated or measured, all have the same unit.
FlopCount judgeFlops(const Manifest& manifest, const Experiment& experiment, const Profile& profile,
                     uint64_t usefulBytes, const Estimate::Traffic* counted);

/// "the FLOP that the manifest states"
std::string describeFlopBasis(const FlopCount& flops);
/// "17.2 GFLOP"
std::string formatFlops(double count);
/// "45% of the FP32 peak". Empty where that peak is not known, or is not the one that the kernel runs under.
std::string describeShareOfPeak(const Timing& timing, const Profile& profile);

}  // namespace warpdial
