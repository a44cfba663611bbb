// The colour of a verdict, the same wherever one is shown.
#pragma once

#include "ui/model/verdict_text.h"
#include "ui/shell/theme.h"

namespace warpdial::ui {

/// Only a whole grid with nothing to say against it gets the colour of a pass.
inline QColor paperOfVerdict(const VerdictText& text, const Theme& theme) {
  if (text.verdict == LaunchVerdict::Errors) return theme.bad;
  if (text.verdict == LaunchVerdict::Incomplete || text.hasWarnings) return theme.warning;
  if (text.verdict == LaunchVerdict::Clean) return theme.good;
  return theme.rule;
}

}  // namespace warpdial::ui
