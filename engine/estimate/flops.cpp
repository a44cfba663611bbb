#include "engine/estimate/flops.h"

#include <fmt/core.h>

#include <cmath>
#include <numeric>

#include "engine/estimate/hopper_rates.h"
#include "engine/estimate/sm_design.h"

namespace warpdial {
namespace {

/// With no estimate, only the buffers show what a stated count is of.
FlopKind flopKindOfBuffers(const Experiment& experiment) {
  const auto isDouble = [](const Buffer& buffer) { return buffer.rule.type == ElementType::F64; };
  return std::ranges::any_of(experiment.buffers, isDouble) ? FlopKind::F64 : FlopKind::F32;
}

bool outweighsBytes(const FlopCount& flops, uint64_t usefulBytes, const Profile& profile) {
  if (flops.count == 0 || !profile.rates) return false;
  // A kernel keeps its unit when it moves to FP16 or to the tensor cores, whose peaks are higher.
  const double gflops = peakGflopsOf(profile, flops.kind == FlopKind::F64 ? FlopKind::F64 : FlopKind::F32);
  return 2 * flops.count * profile.rates->dramGbPerSecond >= static_cast<double>(usefulBytes) * gflops;
}

}  // namespace

double peakGflopsOf(const Profile& profile, FlopKind kind) {
  if (!profile.rates) return 0;
  const Rates& rates = *profile.rates;
  const std::array multiplyAdds{rates.f32PerCycle, rates.f64PerCycle,
                                2 * estimate::smDesignOf(profile.architecture).halfLanes,
                                std::max(rates.tensorPerCycle, estimate::wgmmaPerCycleOf(profile))};
  return 2 * multiplyAdds[static_cast<size_t>(kind)] * profile.multiprocessors * rates.megahertz / 1e3;
}

double peakGflopsOf(const Profile& profile, const FlopCount& flops) {
  return peakGflopsOf(profile, flops.kind) * (flops.kind == FlopKind::Tensor ? flops.tensorSpeed : 1);
}

FlopCount flopsIn(const Estimate::Traffic& traffic) {
  const std::array counts{traffic.flops, traffic.doubleFlops, traffic.halfFlops, traffic.tensorFlops};
  FlopCount flops{.count = std::round(std::accumulate(counts.begin(), counts.end(), 0.0)),
                  .kind = static_cast<FlopKind>(std::ranges::max_element(counts) - counts.begin())};
  if (flops.kind == FlopKind::Tensor && traffic.tensorWork > 0)
    flops.tensorSpeed = traffic.tensorFlops / 2 / traffic.tensorWork;
  return flops;
}

FlopCount judgeFlops(const Manifest& manifest, const Experiment& experiment, const Profile& profile,
                     uint64_t usefulBytes, const Estimate::Traffic* counted) {
  FlopCount flops;
  if (counted != nullptr) flops = flopsIn(*counted);
  if (experiment.flops > 0) {
    if (flops.count == 0) flops.kind = flopKindOfBuffers(experiment);
    flops.count = experiment.flops;
    flops.isStated = true;
  } else if (manifest.isBuiltIn() || !manifest.steps.empty()) {
    // The catalogue's recordings have no count to go with the model's, and the time of steps includes their copies.
    return {};
  }
  // A built-in kernel names its metric where its lesson wants one.
  flops.outweighsBytes = !manifest.metric && !manifest.isBuiltIn() && outweighsBytes(flops, usefulBytes, profile);
  return flops;
}

std::string describeFlopBasis(const FlopCount& flops) {
  if (flops.isStated) return "the operations that the manifest states";
  return fmt::format("the traced sums and products, mostly {}, scaled to the grid; a multiply-add counts 2",
                     kFlopKindTitles[flops.kind]);
}

std::string formatFlops(double count) {
  constexpr std::array kUnits{"FLOP", "kFLOP", "MFLOP", "GFLOP", "TFLOP", "PFLOP"};
  size_t unit = 0;
  for (; count >= 999.5 && unit + 1 < kUnits.size(); ++unit) count /= 1000;
  return formatQuantity(count, kUnits[unit]);
}

std::string describeShareOfPeak(const Timing& timing, const Profile& profile) {
  const double peak = peakGflopsOf(profile, timing.flops);
  if (timing.gflopPerSecond() > peak || peak == 0) return {};
  return fmt::format("{:.0f}% of the {} peak", 100 * timing.gflopPerSecond() / peak,
                     kFlopKindTitles[timing.flops.kind]);
}

}  // namespace warpdial
