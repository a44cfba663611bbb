// Whether an edited copy of a catalogue kernel still computes what its original is meant to.
#pragma once

#include "engine/plan/plan.h"

namespace warpdial {

struct CopyCheck {
  enum class Outcome : uint8_t { NotChecked, Right, Wrong };

  Outcome outcome = Outcome::NotChecked;
  /// Sentences: what was compared, the first wrong element, or why nothing was compared.
  std::string message{};
  std::string smallerSize{};  ///< "n = 512", where the launch itself is too large to trace whole.
};

/// Traces the copy's whole launch, at the largest size up to the plan's that takes a moment. Its output is compared
/// with the original's reference, or else with the original's own output. It throws only Cancelled.
CopyCheck checkCopy(const Plan& plan, Compiler& compiler, const std::stop_token& stop = {});

}  // namespace warpdial
