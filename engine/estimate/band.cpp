#include "engine/estimate/band.h"

#include <fmt/core.h>

#include <cmath>

namespace warpdial::estimate {
namespace {

/// The measured time over the estimate.
struct Band {
  double low = 1;
  double high = 1;
};

/// By LaunchKind. `warpdial-bench estimates` prints them: see docs/estimates.md.
constexpr std::array<Band, kLaunchKindTexts.names.size()> kBands{{{.low = 0.86, .high = 1.22},
                                                                  {.low = 0.85, .high = 1.3},
                                                                  {.low = 0.8, .high = 1.33},
                                                                  {.low = 0.7, .high = 1.45},
                                                                  {.low = 0.65, .high = 3.1},
                                                                  {.low = 0.7, .high = 1.8},
                                                                  {.low = 0.78, .high = 1.2}}};

/// What a GPU that is not calibrated adds, where its estimates were never compared with its times.
constexpr double kUnknownCardFactor = 1.6;
constexpr double kLeastCardFactor = 1.25;

bool slowsForPower(const Estimate& estimate) {
  return std::ranges::count(estimate.terms, Limit::Power, &Estimate::Term::limit) > 0;
}

/// Data cannot cross the pins faster than they are clocked, nor arithmetic outrun its pipes.
double physicalFloor(const Estimate& estimate, const Profile& profile) {
  const MemoryPath& path = estimate.traffic.path;
  // Only where the L2 is known to serve much of it may the useful data seem to come quicker.
  const auto useful = static_cast<double>(estimate.timing.usefulBytes);
  const double inDram = path.dramReadBytes + path.dramWrittenBytes;
  const double bytes = inDram > 0.8 * useful ? useful : inDram;
  double floor = bytes / profile.peakGbPerSecond / 1e3;
  // The calibrated rate of `mma` is not its limit on every card and type.
  if (estimate.traffic.tensorFlops > 0 && !slowsForPower(estimate)) return floor;
  constexpr double kQuickestClock = 1.15;  // A card that is not calibrated may boost past its profile's.
  const double boost = profile.calibrated ? 1 : kQuickestClock;
  for (const Estimate::Term& term : estimate.terms) {
    if (term.limit == Limit::Arithmetic) floor = std::max(floor, term.microseconds / boost);
  }
  return floor;
}

}  // namespace

LaunchKind kindOfLaunch(const Estimate& estimate) {
  if (estimate.extrapolated) return LaunchKind::Extrapolated;
  if (slowsForPower(estimate)) return LaunchKind::Wgmma;
  switch (estimate.terms.front().limit) {
    case Limit::Dram:
    case Limit::Blocks: return LaunchKind::Streaming;
    case Limit::L1:
    case Limit::Shared:
    case Limit::Constant:
    case Limit::Issue:
    case Limit::Power:
    case Limit::Arithmetic: return LaunchKind::OnChip;
    case Limit::Latency:
    case Limit::Tail:
    case Limit::Launch: return LaunchKind::Waiting;
    case Limit::Atomics: return LaunchKind::Contended;
    case Limit::DramPages:
    case Limit::L2:
    case Limit::Bus: break;
  }
  return LaunchKind::Scattered;
}

void addBand(Estimate& estimate, const Profile& profile) {
  const LaunchKind kind = kindOfLaunch(estimate);
  Band band = kBands[static_cast<size_t>(kind)];
  estimate.bandBasis = fmt::format("The error band held for 9 in 10 timed launches {}.", kLaunchKindTexts[kind]);
  if (slowsForPower(estimate)) {
    estimate.bandBasis +=
        " The GPU lowers its clock for wgmma. This is for random data; zeros take up to 11% less, and a long run of "
        "launches up to 15% more.";
  }
  if (!profile.calibrated) {
    double factor = kUnknownCardFactor;
    std::string_view why = "is not calibrated, and has no timings to check against";
    if (profile.error) {
      factor = std::max(kLeastCardFactor, 1 / (1 - std::min(profile.error->ninetieth, 0.5)));
      why = "is not calibrated";
    }
    // The model's error and the profile's are independent.
    band = {.low = std::exp(-std::hypot(std::log(band.low), std::log(factor))),
            .high = std::exp(std::hypot(std::log(band.high), std::log(factor)))};
    estimate.bandBasis += fmt::format(" It is wider here, as this GPU {}.", why);
  }
  TimeSpread& time = estimate.timing.time;
  time.highMicroseconds = band.high * time.microseconds;
  time.lowMicroseconds =
      std::min(time.microseconds, std::max(band.low * time.microseconds, physicalFloor(estimate, profile)));
}

}  // namespace warpdial::estimate
