// A surface as an argument: "surface(image, width)", "surface(volume, width, height)", "surface(rows, width, layered)".
#pragma once

#include "engine/experiment/arguments.h"

namespace warpdial {

/// Absent unless the text starts with "surface(".
std::optional<TextureSpec> parseSurface(const std::string& name, std::string_view text);

/// The last side is whatever the buffer leaves for it.
TextureValue evaluateSurface(const std::string& name, const TextureSpec& spec, Scope& scope,
                             const Experiment& experiment);

}  // namespace warpdial
