#include "engine/explore/time_limit.h"

#include "engine/base/error.h"

namespace warpdial {
namespace {

constexpr uint64_t kProbeBlocks = 1 << 16;

// A probe, and a launch that had to be shrunk, take at most this share of the limit: a measurement repeats them.
constexpr double kShare = 1.0 / 8;

Dim3 halveUntil(Dim3 grid, double mostBlocks) {
  while (grid.count() > 1 && static_cast<double>(grid.count()) > mostBlocks) {
    uint32_t& longest = grid.x >= std::max(grid.y, grid.z) ? grid.x : (grid.y >= grid.z ? grid.y : grid.z);
    longest = static_cast<uint32_t>(divideUp(longest, 2));
  }
  return grid;
}

/// The same experiment at growing sizes, up to its own, in a grid small enough to cost nothing.
class Ladder {
 public:
  explicit Ladder(const Plan& plan) : plan_(plan), knob_(*plan.manifest->sizeKnob()), settings_(plan.settings) {
    const int64_t full = settings_.knobs.at(knob_.id);
    std::ranges::copy_if(knob_.stops, std::back_inserter(sizes_), [&](int64_t size) { return size < full; });
    sizes_.push_back(full);
    if (settings_.grid) settings_.grid = halveUntil(*settings_.grid, kProbeBlocks);
  }

  size_t top() const { return sizes_.size() - 1; }
  int64_t size(size_t rung) const { return sizes_[rung]; }
  const Knob& knob() const { return knob_; }

  Experiment at(size_t rung) {
    settings_.knobs[knob_.id] = sizes_[rung];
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
  Ladder ladder(plan);
  size_t rung = 0;
  Experiment probe = ladder.at(rung);
  double probeTime = gpu.probe(probe, *plan.kernel);

  // Blocks with no work still take time to start.
  const double blockTime = probeTime / static_cast<double>(probe.launch.grid.count());
  const auto gridTime = [&](const std::optional<Dim3>& grid) {
    return grid && grid->count() > kProbeBlocks ? blockTime * static_cast<double>(grid->count()) : 0;
  };

  // Scaling a probe up scales its fixed costs too, so each prediction errs on the long side, and less with each rung.
  const auto dataTime = [&](const Experiment& larger) { return probeTime * larger.work / probe.work; };
  Settings settings = plan.settings;
  std::vector<std::string> changes;
  if (settings.grid && gridTime(settings.grid) > limitMicroseconds * (1 - kShare)) {
    settings.grid = halveUntil(*settings.grid, std::max<double>(kProbeBlocks, kShare * limitMicroseconds / blockTime));
    changes.push_back("a grid of " + formatExtent(*settings.grid));
  }
  while (rung < ladder.top() && dataTime(plan.experiment) + gridTime(settings.grid) > limitMicroseconds) {
    throwIfCancelled(stop);
    size_t next = rung;
    while (next < ladder.top() && dataTime(ladder.at(next + 1)) <= kShare * limitMicroseconds) ++next;
    if (next == rung) {
      settings.knobs[ladder.knob().id] = ladder.size(rung);
      changes.push_back(fmt::format("{} = {}", ladder.knob().id, grouped(ladder.size(rung))));
      break;
    }
    rung = next;
    probe = ladder.at(rung);
    probeTime = gpu.probe(probe, *plan.kernel);
  }
  if (changes.empty()) return std::nullopt;
  return Shrinking{
      settings,
      fmt::format("Shrunk to {}: the full launch was predicted to take {}, over the limit of {}.",
                  join(changes, " and "), formatDuration(dataTime(plan.experiment) + gridTime(plan.settings.grid)),
                  formatDuration(limitMicroseconds))};
}

}  // namespace warpdial
