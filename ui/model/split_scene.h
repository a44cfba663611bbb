// The two halves of a picture that a pin splits into before and after.
#pragma once

#include "ui/model/scene.h"

namespace warpdial::ui {

struct SplitScene {
  Scene before;
  Scene after;
};

/// Whether there is a pinned run, and the present one differs from it.
bool differsFromPin(const Scene& scene);

/// The kind of access that a view draws: Scene::focus, sharedFocus or globalFocus.
using FocusRule = Focus (Scene::*)() const;

/// Each has its caption, and both look at the same access where both have it. Absent with no pin, and while nothing has
/// changed since it was set.
std::optional<SplitScene> splitAtPin(const Scene& scene, FocusRule focusOf = &Scene::focus);

/// The pinned run as a scene of its own, for a run that was not on screen: a saved pin, or that of --pin.
Scene pinnedScene(Result result, Measurement measurement);

}  // namespace warpdial::ui
