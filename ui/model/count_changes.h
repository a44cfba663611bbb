// Each count of the pinned run beside that of the present one, and whether it has got better or worse.
#pragma once

#include "ui/model/run_counts.h"
#include "ui/model/speed_change.h"

namespace warpdial::ui {

struct CountChange {
  RunCount before;
  RunCount after;
  bool hasChanged = false;
  Trend trend = Trend::Same;  ///< Same too for a change that is neither better nor worse, or cannot be judged.
  std::string text{};         ///< "32× less", "+12%", "gone"
};

/// Those that have changed come first. The scene must have a result and a `before`.
std::vector<CountChange> countChanges(const Scene& scene);

/// Whether the two runs do different amounts of work, so that their totals cannot be called better or worse.
bool isOtherProblem(const Plan& before, const Plan& after);

}  // namespace warpdial::ui
