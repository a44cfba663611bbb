#include "engine/study/sweep.h"

#include <set>

#include "engine/base/error.h"

namespace warpdial {

Axis withSweptValues(Axis axis, const std::vector<SweptAxis>& sweep) {
  const auto swept = std::ranges::find(sweep, axis.knob.id, &SweptAxis::id);
  if (swept == sweep.end()) return axis;
  Knob& knob = axis.knob;
  std::set<int64_t> values;
  for (const int64_t value : swept->values) {
    if (knob.onlyStops && std::ranges::binary_search(knob.stops, value)) values.insert(value);
    if (!knob.onlyStops && value >= knob.minimum && value <= knob.maximum) values.insert(value);
  }
  if (!values.empty()) knob.stops.assign(values.begin(), values.end());
  return axis;
}

std::vector<SweepPoint> allPoints(const std::vector<Axis>& axes) {
  constexpr size_t kMostPoints = 100'000;
  std::vector<SweepPoint> all(1);
  for (const Axis& axis : axes) {
    if (all.size() * axis.knob.stops.size() > kMostPoints)
      fail("the sweep is over the limit of {} points", grouped(kMostPoints));
    std::vector<SweepPoint> longer;
    for (const SweepPoint& start : all) {
      for (const int64_t value : axis.knob.stops) longer.emplace_back(start).push_back(value);
    }
    all = std::move(longer);
  }
  return all;
}

SweepStart SweepStart::of(const Plan& plan) {
  return {.manifest = *plan.manifest, .profile = plan.profile, .settings = plan.chosen, .launch = plan.launch()};
}

Settings settingsAtPoint(const SweepStart& start, std::span<const Axis> axes, const SweepPoint& point) {
  Settings settings = start.settings;
  std::optional<Launch> launch = start.launch;
  for (const Axis::Kind kind : {Axis::Kind::Knob, Axis::Kind::Block, Axis::Kind::Grid}) {
    for (size_t i = 0; i < axes.size(); ++i) {
      if (axes[i].kind != kind) continue;
      // The other sides of a block or a grid that follows the knobs must be those of this very point.
      if (!launch && kind == Axis::Kind::Block && settings.blockFollows)
        settings.block = resolve(start.manifest, settings, start.profile).block;
      if (!launch && kind == Axis::Kind::Grid && !settings.grid)
        launch =
            instantiate(start.manifest, resolve(start.manifest, settings, start.profile), start.profile).shown().launch;
      settings = axes[i].with(settings, std::exchange(launch, std::nullopt).value_or(Launch()), point[i]);
    }
  }
  return settings;
}

Sweep::Sweep(std::shared_ptr<const Manifest> manifest, Settings start, std::vector<Axis> axes, Benchmarker& benchmarker,
             BenchmarkOptions options, std::stop_token stop)
    : manifest_(std::move(manifest)),
      start_(std::move(start)),
      axes_(std::move(axes)),
      benchmarker_(&benchmarker),
      options_(options),
      stop_(std::move(stop)) {
  options_.followsSize = true;
  offerBaseline(start_);
}

void Sweep::offerBaseline(const Settings& settings) {
  if (baseline_ || !manifest_->isUsersCode()) return;
  try {
    baseline_ = benchmarker_->plan(manifest_, settings, stop_);
  } catch (const Error&) {
    baseline_.reset();
  }
}

Settings Sweep::settingsAt(const SweepPoint& point) const {
  return settingsAtPoint({.manifest = *manifest_, .profile = benchmarker_->device().profile, .settings = start_}, axes_,
                         point);
}

Measurement Sweep::measure(const SweepPoint& point) {
  try {
    const Settings settings = settingsAt(point);
    offerBaseline(settings);
    options_.baseline = baseline_ ? &*baseline_ : nullptr;
    return benchmarker_->measureOrEstimate(manifest_, settings, options_, stop_);
  } catch (const Error& error) {
    return untimed(Status::Refused, error.what());
  }
}

}  // namespace warpdial
