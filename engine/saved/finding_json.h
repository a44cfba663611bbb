// A finding of a saved run as JSON.
#pragma once

#include "engine/analysis/finding.h"
#include "engine/experiment/json.h"

namespace warpdial {

/// Its region is left out: that is a position in a trace, and no trace is saved.
Json savedFindingJson(const Finding& finding);
Finding readSavedFinding(const Field& field);

}  // namespace warpdial
