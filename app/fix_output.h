// A fix as a patch, and as JSON.
#pragma once

#include "engine/experiment/json.h"
#include "engine/fix/fixes.h"

namespace warpdial::app {

/// A diff against the request's file as it is on disk, with that file's own line ends.
std::string patchOf(const Fix& fix, const FileRequest& request);
Json fixJson(const Fix& fix, const FileRequest& request);

}  // namespace warpdial::app
