// Sets the GPU's own counters beside the traced ones.
#pragma once

#include "engine/gpu/gpu.h"
#include "engine/plan/plan.h"

namespace warpdial {

/// The four counters of the whole grid, traced and measured.
struct Validation {
  std::optional<Counters> traced;
  std::optional<Counters> measured;
  bool scaled = false;  ///< The traced ones are a sample's, scaled to the grid.
  bool prints = false;
  std::string problem;  ///< Why one side is missing.

  /// Why the two sides may differ, if they do.
  std::string explanation() const;
};
Counters countersOf(const TraceReport& trace);
Validation validate(const Plan& plan, Gpu* gpu, const LaunchLimit& limit);

}  // namespace warpdial
