// Texture references, as in `texture<float, 2> heat;`. CUDA 12 removed them, and textbooks still have them.
#pragma once

#include "engine/experiment/buffer.h"
#include "engine/source/unit.h"

namespace warpdial::source {

struct TextureReference {
  Tokens type;  ///< From `texture` to its `>`.
  Tokens texel;
  unsigned dimensions = 1;
  /// Set for the kinds that a texture object can stand in for: 1-D of one number, or 2-D of floats, read as they are.
  std::optional<ElementType> element;
};

bool declaresTexture(const Declaration& declaration);
std::optional<TextureReference> textureReferenceOf(const Unit& unit, const Declaration& declaration);

/// What replaces the type: a constant that holds a texture object.
std::string standInFor(const TextureReference& reference);
/// That constant's class, and the functions that fetch through it.
extern const std::string_view kTexturePreamble;

}  // namespace warpdial::source
