// Which knobs of a user's file change the size of its problem. Outputs can be compared only at one size.
#pragma once

#include "engine/experiment/settings.h"

namespace warpdial {

/// `start`, with the values that `point` has for the knobs that are sizes. Both are resolved. A size is a knob that is
/// named like one, or that a buffer's length follows, or a parameter that the grid follows. One that is named after
/// tiles, blocks or threads never is.
Settings atSizeOf(const Manifest& manifest, const Settings& start, const Settings& point, const Profile& profile);

}  // namespace warpdial
