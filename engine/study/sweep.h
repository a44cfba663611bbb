// The launches of a sweep over one or more axes, and their measurement. The window, `sweep` and `plot` all go through
// here, and a curve is a sweep over one axis, so the same axes always mean the same launches.
#pragma once

#include "engine/experiment/axis.h"
#include "engine/measure/benchmarker.h"

namespace warpdial {

/// An axis as a saved experiment has it.
struct SweptAxis {
  std::string id;
  std::vector<int64_t> values;
};

/// Where the sweep has that axis, its legal values become the stops.
Axis withSweptValues(Axis axis, const std::vector<SweptAxis>& sweep);

/// One value for each axis.
using SweepPoint = std::vector<int64_t>;

/// Every combination of the stops, with the last axis varying fastest. Fails where they are too many.
std::vector<SweepPoint> allPoints(const std::vector<Axis>& axes);

/// What a sweep holds fixed.
struct SweepStart {
  const Manifest& manifest;
  const Profile& profile;
  const Settings& settings;
  std::optional<Launch> launch{};  ///< At those settings, if it is known. It only saves work.

  static SweepStart of(const Plan& plan);
};

/// Knobs are set first, then the block, then the grid, whatever the order of the axes. So in a sweep over `grid.x` and
/// `tile`, the grid's y still fits the data at each tile. Fails where the launch is refused.
Settings settingsAtPoint(const SweepStart& start, std::span<const Axis> axes, const SweepPoint& point);

class Sweep {
 public:
  /// The output of a user's code is compared with that at `start` or, if that cannot run, at the first point that can.
  /// A point at another size of the problem is compared with those settings at its own size.
  Sweep(std::shared_ptr<const Manifest> manifest, Settings start, std::vector<Axis> axes, Benchmarker& benchmarker,
        BenchmarkOptions options, std::stop_token stop = {});

  const std::vector<Axis>& axes() const { return axes_; }
  /// Fails where the launch is refused.
  Settings settingsAt(const SweepPoint& point) const;
  /// A launch that is refused comes back as a status.
  Measurement measure(const SweepPoint& point);

 private:
  void offerBaseline(const Settings& settings);

  std::shared_ptr<const Manifest> manifest_;
  Settings start_;
  std::vector<Axis> axes_;
  Benchmarker* benchmarker_;
  BenchmarkOptions options_;
  std::stop_token stop_;
  std::optional<Plan> baseline_;
};

}  // namespace warpdial
