// The colour of a verdict, the same wherever one is shown.
#pragma once

#include "ui/model/verdict_text.h"
#include "ui/shell/widgets.h"

namespace warpdial::ui {

/// No check of the trace knows the right answer, so even a clean grid does not get the colour of a right result.
inline Tone toneOfVerdict(const VerdictText& text) {
  if (text.verdict == LaunchVerdict::Errors) return Tone::Bad;
  if (text.verdict == LaunchVerdict::Incomplete || text.hasWarnings) return Tone::Warning;
  if (text.verdict == LaunchVerdict::Clean) return Tone::Accent;
  return Tone::Muted;
}

}  // namespace warpdial::ui
