// What a file that does not compile alone may get from the rest of its project.
#pragma once

#include <filesystem>

#include "engine/experiment/experiment.h"

namespace warpdial::source {

bool isFile(const std::filesystem::path& path);

/// The folder and those above it, up to the top of its project; just the folder, if it is in none.
std::vector<std::filesystem::path> projectFolders(std::filesystem::path folder);

// Each of these adds to Program::context, and returns a note that says what it took; or finds nothing, and changes
// nothing. `path` is the program's own.

/// What comes before it in the nearest file that includes it. It replaces any other context.
std::optional<std::string> adoptIncluder(Program& program, const std::string& path);
/// A macro that a build file sets with -D.
std::optional<std::string> adoptMacro(Program& program, const std::string& path, const std::string& name);
/// The file that defines a function which the program only declares.
std::optional<std::string> adoptDefinition(Program& program, const std::string& path, const std::string& function);

}  // namespace warpdial::source
