#include "engine/study/curve.h"

#include <numeric>
#include <set>

namespace warpdial {

namespace {

bool isSlowOrFailed(const Measurement& measurement, double slowMicroseconds) {
  if (measurement.timing) return measurement.timing->time.microseconds > slowMicroseconds;
  return measurement.status != Status::Refused;
}

}  // namespace

Settings Curve::settingsAt(size_t point, const Plan& plan) const {
  if (point == present) return plan.chosen;
  return settingsAtPoint(SweepStart::of(plan), {&axis, 1}, {points[point].value});
}

std::vector<size_t> Curve::outward() const {
  std::vector<size_t> order(points.size());
  std::iota(order.begin(), order.end(), 0);
  // By distance from the present point. Of two at the same distance, the later one comes first.
  std::ranges::sort(order, {}, [this](size_t i) {
    if (i >= present) return 2 * (i - present);
    return 2 * (present - i) + 1;
  });
  return order;
}

Curve emptyCurve(const Plan& plan, const Axis& axis) {
  const int64_t present = axis.valueIn(plan.settings, plan.launch());
  std::set<int64_t> values(axis.knob.stops.begin(), axis.knob.stops.end());
  values.insert(present);
  Curve curve{.axis = axis};
  for (const int64_t value : values) {
    if (value == present) curve.present = curve.points.size();
    curve.points.push_back({.value = value});
  }
  return curve;
}

void carryOver(const Curve& from, const Plan& fromPlan, Curve& to, const Plan& toPlan) {
  // The points of a user's code are compared with the present point, so they are not carried over.
  if (fromPlan.manifest != toPlan.manifest || toPlan.manifest->isUsersCode() ||
      fromPlan.profile.name != toPlan.profile.name || fromPlan.profile.id != toPlan.profile.id)
    return;
  std::map<Settings, const Measurement*> known;
  for (size_t point = 0; point < from.points.size(); ++point)
    known[from.settingsAt(point, fromPlan)] = &from.points[point].measurement;
  for (size_t point = 0; point < to.points.size(); ++point) {
    const auto found = known.find(to.settingsAt(point, toPlan));
    if (found != known.end() && point != to.present) to.points[point].measurement = *found->second;
  }
}

void measureCurve(Curve& curve, const Plan& plan, Benchmarker& benchmarker, const CurveOptions& options,
                  const OnCurvePoint& onMeasured, const std::stop_token& stop) {
  const bool runsUsersCode = plan.manifest->isUsersCode() && benchmarker.device().gpu;
  BenchmarkOptions others = options.others;
  others.baseline = runsUsersCode ? &plan : nullptr;
  others.followsSize = true;
  for (const size_t point : curve.outward()) {
    Measurement& measurement = curve.points[point].measurement;
    if (measurement.status != Status::Pending) continue;
    const size_t nearer = point > curve.present ? point - 1 : point + 1;
    if (point == curve.present) {
      measurement = benchmarker.measureOrEstimate(plan.manifest, plan.settings, options.present, stop);
    } else if (runsUsersCode && options.slowMicroseconds &&
               isSlowOrFailed(curve.points[nearer].measurement, *options.slowMicroseconds)) {
      measurement = untimed(Status::NotTimed, "the launch next to this one is slow or fails");
    } else {
      measurement = benchmarker.measureOrEstimate(plan.manifest, curve.settingsAt(point, plan), others, stop);
    }
    if (onMeasured) onMeasured(point);
  }
}

void compareCurveByTracing(Curve& curve, const Plan& plan, Benchmarker& benchmarker, const OnCurvePoint& onDiffers,
                           const std::stop_token& stop) {
  if (!plan.manifest->isUsersCode() || benchmarker.device().gpu) return;
  const BenchmarkOptions options{
      .measure = kQuickMeasure, .urgency = Urgency::Later, .baseline = &plan, .followsSize = true};
  for (const size_t point : curve.outward()) {
    Measurement& shown = curve.points[point].measurement;
    if (point == curve.present || !shown.timing) continue;
    const Measurement traced = benchmarker.measure(plan.manifest, curve.settingsAt(point, plan), options, stop);
    shown.compared = traced.compared;
    shown.difference = traced.difference;
    if (shown.difference && onDiffers) onDiffers(point);
  }
}

}  // namespace warpdial
