// The headers in resources/torch, which stand in for PyTorch's where those are not found.
#pragma once

#include "engine/source/preprocessor.h"

namespace warpdial::source {

/// What stands in for the header that is included by this name. Absent for one that is not PyTorch's.
std::optional<File> torchStandIn(std::string_view include);

bool isStandIn(const File& file);

}  // namespace warpdial::source
