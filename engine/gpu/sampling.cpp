#include "engine/gpu/sampling.h"

#include <cmath>

#include "engine/base/error.h"

namespace warpdial {
namespace {

constexpr size_t kFewestSamples = 3;
constexpr double kSettledWithin = 0.005;
constexpr double kOverheadMicroseconds = 100;  // Of one sample: evicting the L2, and the round trip to the host.

/// The true median lies within about √n ranks of the middle, 19 times in 20.
bool hasSettled(std::span<const double> sorted) {
  const double reach = std::min(0.5, 1 / std::sqrt(static_cast<double>(sorted.size())));
  return percentile(sorted, 0.5 + reach) - percentile(sorted, 0.5 - reach) <=
         2 * kSettledWithin * percentile(sorted, 0.5);
}

}  // namespace

double percentile(std::span<const double> sorted, double fraction) {
  const double rank = fraction * static_cast<double>(sorted.size() - 1);
  const auto below = static_cast<size_t>(rank);
  return std::lerp(sorted[below], sorted[std::min(below + 1, sorted.size() - 1)], rank - std::floor(rank));
}

TimeSpread sampleTimes(const MeasureOptions& options, const std::function<Sample()>& launch,
                       const std::stop_token& stop) {
  std::vector<double> clean;
  std::vector<double> all;
  std::vector<double> clocks;
  double spent = 0;
  while (all.size() < kFewestSamples ||
         (spent < options.budgetMicroseconds && (clean.size() < options.wantedSamples || !hasSettled(clean)))) {
    throwIfCancelled(stop);
    const Sample sample = launch();
    spent += sample.microseconds + kOverheadMicroseconds;
    all.insert(std::ranges::upper_bound(all, sample.microseconds), sample.microseconds);
    clocks.insert(std::ranges::upper_bound(clocks, sample.megahertz), sample.megahertz);
    if (!sample.throttled) clean.insert(std::ranges::upper_bound(clean, sample.microseconds), sample.microseconds);
  }
  const auto& kept = clean.empty() ? all : clean;
  return {.microseconds = percentile(kept, 0.5),
          .lowMicroseconds = percentile(kept, 0.1),
          .highMicroseconds = percentile(kept, 0.9),
          .samples = static_cast<int>(kept.size()),
          .throttled = clean.empty(),
          .megahertz = percentile(clocks, 0.5)};
}

CheckedRun checkAndTime(const Experiment& experiment, const Reference& reference, const MeasureOptions& options,
                        const std::function<Sample(Pass)>& launch, const ReadOutput& read,
                        const std::stop_token& stop) {
  throwIfCancelled(stop);
  launch(Pass::WarmUp);
  CheckedRun run{.verdict = checkOutput(experiment, reference, read, options.coverage, stop)};
  if (!run.verdict.mismatch)
    run.time = sampleTimes(
        options, [&] { return launch(Pass::Timed); }, stop);
  return run;
}

}  // namespace warpdial
