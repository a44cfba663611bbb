// The compiler's output, kept between runs. A cache that cannot be read or written is merely a miss.
#pragma once

#include <optional>
#include <string>

#include "engine/compile/nvrtc.h"

namespace warpdial {

std::optional<NvrtcOutput> loadCached(const std::string& key);
void storeCached(const std::string& key, const NvrtcOutput& output);

}  // namespace warpdial
