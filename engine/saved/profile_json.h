// A GPU's profile in a saved file.
#pragma once

#include "engine/experiment/json.h"
#include "engine/experiment/profile.h"

namespace warpdial {

/// A live GPU's number means nothing on another machine, so it gets another id.
Profile portableProfile(Profile profile);

Profile readProfile(const Field& field);

}  // namespace warpdial
