#include "engine/explore/curve.h"

#include <set>

namespace warpdial {

Settings Curve::settingsAt(size_t point, const Plan& plan) const {
  return point == present ? plan.settings : axis.with(plan.settings, plan.experiment.launch, points[point].value);
}

Curve emptyCurve(const Plan& plan, const Axis& axis) {
  const int64_t present = axis.valueIn(plan.settings, plan.experiment.launch);
  std::set<int64_t> values(axis.knob.stops.begin(), axis.knob.stops.end());
  values.insert(present);
  Curve curve{axis, {}, 0};
  for (const int64_t value : values) {
    if (value == present) curve.present = curve.points.size();
    curve.points.push_back({value, {}});
  }
  return curve;
}

void carryOver(const Curve& from, const Plan& fromPlan, Curve& to, const Plan& toPlan) {
  // A file's points are compared with the present one, so they go with it.
  if (fromPlan.manifest != toPlan.manifest || toPlan.manifest->file || fromPlan.profile.name != toPlan.profile.name ||
      fromPlan.profile.id != toPlan.profile.id)
    return;
  std::map<Settings, const Measurement*> known;
  for (size_t point = 0; point < from.points.size(); ++point)
    known[from.settingsAt(point, fromPlan)] = &from.points[point].measurement;
  for (size_t point = 0; point < to.points.size(); ++point) {
    const auto found = known.find(to.settingsAt(point, toPlan));
    if (found != known.end() && point != to.present) to.points[point].measurement = *found->second;
  }
}

}  // namespace warpdial
