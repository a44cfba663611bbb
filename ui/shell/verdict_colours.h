// The colour of a verdict, the same wherever one is shown.
#pragma once

#include "ui/model/verdict_text.h"
#include "ui/shell/widgets.h"

namespace warpdial::ui {

/// Only a whole grid with nothing to say against it gets the colour of a pass.
inline Tone toneOfVerdict(const VerdictText& text) {
  if (text.verdict == LaunchVerdict::Errors) return Tone::Bad;
  if (text.verdict == LaunchVerdict::Incomplete || text.hasWarnings) return Tone::Warning;
  if (text.verdict == LaunchVerdict::Clean) return Tone::Good;
  return Tone::Muted;
}

}  // namespace warpdial::ui
