// Tries a file's launches, and guesses at what it does not show, until a trace of one is sound.
#pragma once

#include "engine/plan/plan.h"

namespace warpdial {

/// The request's program with the headers that it includes, unless it is isolated. What that took is added to `notes`.
Program withHeaders(const FileRequest& request, std::vector<std::string>& notes);

std::shared_ptr<const Manifest> proposeManifest(const FileRequest& request, const Profile& profile, Compiler& compiler,
                                                const std::stop_token& stop);

}  // namespace warpdial
