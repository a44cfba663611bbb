#include "engine/measure/time_limit.h"

#include "engine/base/error.h"

namespace warpdial {
namespace {

constexpr uint64_t kProbeBlocks = 1 << 16;

// A probe, and a launch that had to be shrunk, take at most this share of the limit: a measurement repeats them.
constexpr double kShare = 1.0 / 8;

Dim3 halveUntil(Dim3 grid, double mostBlocks) {
  while (grid.count() > 1 && static_cast<double>(grid.count()) > mostBlocks) {
    uint32_t* longest = std::ranges::max({&grid.x, &grid.y, &grid.z}, {}, [](const uint32_t* side) { return *side; });
    *longest = static_cast<uint32_t>(divideUp(*longest, 2));
  }
  return grid;
}

/// The same experiment at growing sizes, up to its own, in a grid small enough to cost nothing.
class SizeSteps {
 public:
  explicit SizeSteps(const Plan& plan) : plan_(plan), knob_(*plan.manifest->sizeKnob()), settings_(plan.settings) {
    const int64_t full = settings_.knobs.at(knob_.id);
    std::ranges::copy_if(knob_.stops, std::back_inserter(sizes_), [&](int64_t size) { return size < full; });
    sizes_.push_back(full);
    if (settings_.grid) settings_.grid = halveUntil(*settings_.grid, kProbeBlocks);
  }

  size_t top() const { return sizes_.size() - 1; }
  int64_t size(size_t step) const { return sizes_[step]; }
  const Knob& knob() const { return knob_; }

  Experiment at(size_t step) {
    settings_.knobs[knob_.id] = sizes_[step];
    return instantiate(*plan_.manifest, settings_, plan_.profile);
  }

 private:
  const Plan& plan_;
  const Knob& knob_;
  Settings settings_;
  std::vector<int64_t> sizes_;
};

}  // namespace

double defaultTimeLimitMicroseconds(const Profile& profile) { return profile.drivesDisplay ? 200e3 : 2e6; }

std::optional<Shrinking> shrinkToTimeLimit(const Plan& plan, Gpu& gpu, double limitMicroseconds,
                                           const std::stop_token& stop) {
  SizeSteps sizes(plan);
  size_t step = 0;
  Experiment probe = sizes.at(step);
  double probeTime = gpu.probe({.experiment = probe, .kernels = plan.kernels});

  // Blocks with no work still take time to start.
  const double blockTime = probeTime / static_cast<double>(probe.shown().launch.grid.count());
  const auto gridTime = [&](const std::optional<Dim3>& grid) {
    if (!grid || grid->count() <= kProbeBlocks) return 0.0;
    return blockTime * static_cast<double>(grid->count());
  };

  // Scaling a probe up scales its fixed costs too, so each prediction errs on the long side, and less with each step.
  const auto dataTime = [&](const Experiment& larger) { return probeTime * larger.work / probe.work; };
  Settings settings = plan.settings;
  std::vector<std::string> changes;
  if (settings.grid && gridTime(settings.grid) > limitMicroseconds * (1 - kShare)) {
    settings.grid = halveUntil(*settings.grid, std::max<double>(kProbeBlocks, kShare * limitMicroseconds / blockTime));
    changes.push_back("a grid of " + formatExtent(*settings.grid));
  }
  while (step < sizes.top() && dataTime(plan.experiment) + gridTime(settings.grid) > limitMicroseconds) {
    throwIfCancelled(stop);
    size_t next = step;
    while (next < sizes.top() && dataTime(sizes.at(next + 1)) <= kShare * limitMicroseconds) ++next;
    if (next == step) {
      settings.knobs[sizes.knob().id] = sizes.size(step);
      changes.push_back(fmt::format("{} = {}", sizes.knob().id, grouped(sizes.size(step))));
      break;
    }
    step = next;
    probe = sizes.at(step);
    probeTime = gpu.probe({.experiment = probe, .kernels = plan.kernels});
  }
  if (changes.empty()) return std::nullopt;
  return Shrinking{
      .settings = settings,
      .notice = fmt::format(
          "Shrunk to {}: the full launch was predicted to take {}, over the limit of {}.", join(changes, " and "),
          formatDuration(dataTime(plan.experiment) + gridTime(plan.settings.grid)), formatDuration(limitMicroseconds))};
}

}  // namespace warpdial
