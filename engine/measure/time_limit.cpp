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
    if (settings_.grid) settings_.grid = halveUntil(*settings_.grid, kProbeBlocks);
    if (!isAccepted(full)) settings_.grid.reset();
    std::ranges::copy_if(knob_.stops, std::back_inserter(sizes_),
                         [&](int64_t size) { return size < full && isAccepted(size); });
    sizes_.push_back(full);
  }

  size_t top() const { return sizes_.size() - 1; }
  int64_t size(size_t step) const { return sizes_[step]; }
  const Knob& knob() const { return knob_; }

  double workAt(size_t step) const {
    return instantiate(*plan_.manifest, settingsAt(sizes_[step]), plan_.profile).work;
  }

  /// Another size or grid may need another source of a ladder.
  Plan planAt(size_t step, Compiler& compiler, const std::stop_token& stop) const {
    return makePlan(plan_.manifest, settingsAt(sizes_[step]), plan_.profile, compiler, stop);
  }

 private:
  Settings settingsAt(int64_t size) const {
    Settings settings = settings_;
    settings.knobs[knob_.id] = size;
    return settings;
  }

  bool isAccepted(int64_t size) const {
    if (!plan_.experiment.form) return true;
    try {
      instantiate(*plan_.manifest, settingsAt(size), plan_.profile);
      return true;
    } catch (const Error&) {
      return false;
    }
  }

  const Plan& plan_;
  const Knob& knob_;
  Settings settings_;
  std::vector<int64_t> sizes_;
};

}  // namespace

double defaultTimeLimitMicroseconds(const Profile& profile) { return profile.drivesDisplay ? 200e3 : 2e6; }

std::optional<Shrinking> shrinkToTimeLimit(const Plan& plan, Gpu& gpu, Compiler& compiler, double limitMicroseconds,
                                           const std::stop_token& stop) {
  const SizeSteps sizes(plan);
  size_t step = 0;
  Plan probe = sizes.planAt(step, compiler, stop);
  double probeTime = gpu.probe(probe.job());

  // Blocks with no work still take time to start.
  const double blockTime = probeTime / static_cast<double>(probe.launch().grid.count());
  const auto gridTime = [&](const std::optional<Dim3>& grid) {
    if (!grid || grid->count() <= kProbeBlocks) return 0.0;
    return blockTime * static_cast<double>(grid->count());
  };

  // Scaling a probe up scales its fixed costs too, so each prediction errs on the long side, and less with each step.
  const auto dataTime = [&](double work) { return probeTime * work / probe.experiment.work; };
  Settings settings = plan.settings;
  std::vector<std::string> changes;
  if (settings.grid && gridTime(settings.grid) > limitMicroseconds * (1 - kShare)) {
    settings.grid = halveUntil(*settings.grid, std::max<double>(kProbeBlocks, kShare * limitMicroseconds / blockTime));
    changes.push_back("a grid of " + formatExtent(*settings.grid));
  }
  while (step < sizes.top() && dataTime(plan.experiment.work) + gridTime(settings.grid) > limitMicroseconds) {
    throwIfCancelled(stop);
    size_t next = step;
    while (next < sizes.top() && dataTime(sizes.workAt(next + 1)) <= kShare * limitMicroseconds) ++next;
    if (next == step) {
      settings.knobs[sizes.knob().id] = sizes.size(step);
      changes.push_back(fmt::format("{} = {}", sizes.knob().id, grouped(sizes.size(step))));
      break;
    }
    step = next;
    probe = sizes.planAt(step, compiler, stop);
    probeTime = gpu.probe(probe.job());
  }
  if (changes.empty()) return std::nullopt;
  return Shrinking{
      .settings = settings,
      .notice = fmt::format("Shrunk to {}: the full launch was predicted to take {}, over the limit of {}.",
                            join(changes, " and "),
                            formatDuration(dataTime(plan.experiment.work) + gridTime(plan.settings.grid)),
                            formatDuration(limitMicroseconds))};
}

}  // namespace warpdial
