// Keeps a command from writing over a file that it reads.
#pragma once

#include "app/session.h"

namespace warpdial::app {

/// Fails where writing `path` would replace one of the session's inputs, or any source file, under whatever name.
/// `option` is the one that names the path.
void checkOutputPath(const Session& session, std::string_view option, const std::filesystem::path& path);
/// The same, for a command that has no session.
void checkOutputPath(const std::vector<std::string>& inputs, std::string_view option,
                     const std::filesystem::path& path);

/// The same for all that the options ask to be written. Only `--save` may replace an input: the experiment that is the
/// target, which it brings up to date.
void checkOutputPaths(const Session& session);

}  // namespace warpdial::app
