// A recorded run as JSON: its modules, its buffers with their data, its steps, and its variants.
#pragma once

#include "engine/experiment/manifest.h"
#include "engine/saved/shared_parts.h"

namespace warpdial {

constexpr size_t kMostSavedBuffers = 65536;

Json runJson(const RecordedRun& run, PartsWriter& parts);
/// Fails where it refers to what it does not have.
RecordedRun readRun(const Field& field, PartsReader& parts);

/// Adds the grid, the block and the dynamic shared memory to an object.
void addLaunchJson(const Launch& launch, Json& json);
Launch readLaunch(const Field& object);

}  // namespace warpdial
