// The pointers and textures among a launch's arguments, or inside a buffer, as JSON.
#pragma once

#include "engine/experiment/buffer.h"
#include "engine/experiment/json.h"

namespace warpdial {

constexpr int64_t kFarthestOffset = int64_t{1} << 40;

Json offsetJson(BufferOffset place);
BufferOffset readOffset(const Field& field);

Json pointersJson(const std::vector<Pointer>& pointers);
/// Those of the field `pointers`, if there is one.
std::vector<Pointer> readPointers(const Field& holder);

}  // namespace warpdial
