// The steps of an experiment that queues more than one launch.
#pragma once

#include "engine/experiment/settings.h"

namespace warpdial {

/// The manifest's steps are queued once for each chunk, and the chunks take the streams in turn.
void addChunkedSteps(const Manifest& manifest, Scope& scope, LaunchStep launch, Experiment& experiment);

/// A rung's launches. `common` has the sliders' launch, and all the arguments.
void addLaunches(const Rung& rung, const LaunchStep& common, const Profile& profile, Scope& scope,
                 Experiment& experiment);

}  // namespace warpdial
