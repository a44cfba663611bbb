// Mends a bank conflict in a catalogue kernel, which cannot be edited, with a knob that pads the array's rows.
#pragma once

#include "engine/plan/plan.h"

namespace warpdial {

struct PaddingChoice {
  std::string knob;
  int64_t from = 0;
  int64_t to = 0;
};

/// The knob is the one whose constant or macro ends the array's declaration, as in `tile[32][32 + PADDING]`. The value
/// is the least at which the costliest requests of the shown block take the fewest wavefronts. Absent if none would
/// save any.
std::optional<PaddingChoice> choosePadding(const Result& result, int region);

}  // namespace warpdial
