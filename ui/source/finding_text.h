// A finding in the few words that fit on a card, with its arrays spelled as the source spells them.
#pragma once

#include "engine/plan/plan.h"
#include "ui/shell/widgets.h"

namespace warpdial::ui {

struct FindingText {
  QString title;     ///< "32-way bank conflict on tile[x][y]"
  QString sentence;  ///< The start of its message, or a plainer one.
  Tone tone = Tone::Bad;
};

/// `result` is null for a finding in the host's code.
FindingText wordFinding(const Finding& finding, const Result* result);

}  // namespace warpdial::ui
