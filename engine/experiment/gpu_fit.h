// Works out what depends on the GPU in a manifest: the {expressions} of its lesson, and its knobs' defaults and stops.
#pragma once

#include "engine/experiment/manifest.h"
#include "engine/experiment/profile.h"

namespace warpdial {

/// It may have been fitted to another GPU before. Fails for a faulty size, default or step, on any GPU alike.
void fitManifest(Manifest& manifest, const Profile& profile);

/// A copy for that GPU, or the same pointer where the copy would not differ.
std::shared_ptr<const Manifest> fittedTo(const std::shared_ptr<const Manifest>& manifest, const Profile& profile);

}  // namespace warpdial
