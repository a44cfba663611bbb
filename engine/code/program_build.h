// Builds a user's program with nvcc, for a real GPU or against the stand-in runtime.
#pragma once

#include <filesystem>
#include <functional>
#include <map>
#include <stop_token>
#include <string>
#include <vector>

namespace warpdial {

constexpr std::string_view kRuntimeLibrary = "libwarpdial-runtime.so";

struct ProgramBuild {
  std::vector<std::string> files{};             ///< Sources, and perhaps objects.
  std::vector<std::string> options{};           ///< As nvcc takes them.
  std::map<std::string, std::string> edited{};  ///< Texts that stand in for files on disk, by their paths in `files`.
  int architecture = 0;
  bool simulated = true;  ///< If not, it is linked with NVIDIA's runtime.
  /// It is told of any option that had to be added.
  std::function<void(std::string)> addNote{};
};

/// Leaves the executable in `folder`, and returns its path. Throws a CompileError, or an Error that names the calls or
/// libraries that Warpdial lacks.
std::filesystem::path buildProgram(const ProgramBuild& build, const std::filesystem::path& folder,
                                   const std::stop_token& stop = {});

/// Fails, and says how to build it, unless the executable can run on the stand-in runtime.
void checkSimulable(const std::filesystem::path& executable);

/// Whether the executable was linked with the stand-in runtime, so that no real GPU can run it.
bool usesStandInRuntime(const std::filesystem::path& executable);

/// The path of one of the libraries that are installed with Warpdial, such as "libwarpdial-runtime.so". Fails if it is
/// missing.
std::filesystem::path programLibrary(std::string_view name);

}  // namespace warpdial
