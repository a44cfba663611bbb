// The pinned run of `plot` and `report`: its timing, and its pictures for a view that is drawn before and after.
#pragma once

#include "app/session.h"
#include "ui/model/scene.h"

namespace warpdial::app {

struct PinNeeds {
  bool timing = false;    ///< The command fails without it.
  bool pictures = false;  ///< For Scene::before.
};

/// Whether --pin is given, or the target was saved with a pin.
bool hasPin(const Session& session);

/// Fills in the scene's `pin`, and its `before` where that is needed and can be had.
void stagePin(Session& session, ui::Scene& scene, PinNeeds needs);

}  // namespace warpdial::app
