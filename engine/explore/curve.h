// Bandwidth over one axis, with everything else held.
#pragma once

#include <vector>

#include "engine/experiment/axis.h"
#include "engine/explore/measurement.h"
#include "engine/explore/plan.h"

namespace warpdial {

struct Curve {
  struct Point {
    int64_t value = 0;
    Measurement measurement;
  };

  Axis axis;
  std::vector<Point> points;  ///< Ascending.
  size_t present = 0;

  const Measurement& presentMeasurement() const { return points[present].measurement; }

  /// The settings of a point, given the plan of the present one.
  Settings settingsAt(size_t point, const Plan& plan) const;
};

/// The axis's stops and the plan's own value, all pending.
Curve emptyCurve(const Plan& plan, const Axis& axis);

/// Copies the points that the two curves have in common, but for the present one, which is always measured afresh.
void carryOver(const Curve& from, const Plan& fromPlan, Curve& to, const Plan& toPlan);

}  // namespace warpdial
