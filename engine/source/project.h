// What a file may get from the rest of its project: what it needs to compile, and how its kernels are launched.
#pragma once

#include <filesystem>

#include "engine/source/unit.h"

namespace warpdial::source {

bool isFile(const std::filesystem::path& path);

/// The folder and those above it, up to the top of its project; just the folder, if it is in none.
std::vector<std::filesystem::path> projectFolders(std::filesystem::path folder);

/// The nearest other file that launches the kernel, and that includes the file at `path` or lies beside it. Its
/// program's name is its path. Null if there is none.
std::shared_ptr<const Unit> findLauncher(const Program& program, const std::string& path, const Declaration& kernel,
                                         Target target);

/// A script or a build file that sets a macro.
struct MacroSetting {
  std::filesystem::path file;
  std::optional<int64_t> value;  ///< Where it passes a variable that it has set to a whole number.
};
std::optional<MacroSetting> findMacroSetting(const std::string& path, const std::string& name);

/// The text that the compiler reads before that of the file at `path`.
std::string& contextOf(Program& program, const std::filesystem::path& path);

/// Defines the macros such as WITH_CUDA that a file with no `main` tests and nothing defines, and returns their names.
std::set<std::string> adoptCudaSwitches(Program& program, const std::string& path);

// Each of these adds to Program::context, and returns a note that says what it took; or finds nothing, and changes
// nothing. `path` is the program's own.

/// What comes before it in the nearest file that includes it. It replaces any other context.
std::optional<std::string> adoptIncluder(Program& program, const std::string& path);
/// A macro that a build file sets with -D.
std::optional<std::string> adoptMacro(Program& program, const std::string& path, const std::string& name);
/// The file that defines a function which the program only declares.
std::optional<std::string> adoptDefinition(Program& program, const std::string& path, const std::string& function);

}  // namespace warpdial::source
