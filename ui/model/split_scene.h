// The two halves of a picture that a pin splits into before and after.
#pragma once

#include "ui/model/scene.h"

namespace warpdial::ui {

struct SplitScene {
  Scene before;
  Scene after;
};

/// Each has its caption, and both look at the same access where both have it. Absent with no pin, and while nothing has
/// changed since it was set.
std::optional<SplitScene> splitAtPin(const Scene& scene);

}  // namespace warpdial::ui
