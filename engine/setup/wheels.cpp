#include "engine/setup/wheels.h"

#include "engine/base/error.h"
#include "engine/base/resources.h"
#include "engine/base/text.h"
#include "engine/platform/cuda_folders.h"
#include "engine/platform/process.h"

namespace warpdial {
namespace {

namespace fs = std::filesystem;

constexpr Seconds kLongestDownload{3600};

/// The build's scripts read the same list.
std::vector<std::string> requirementsFor(int major) {
  std::vector<std::string> wheels;
  for (const std::string_view line : split(resource(fmt::format("resources/wheels/cuda-{}.txt", major)), '\n')) {
    if (!line.empty() && !line.starts_with('#')) wheels.emplace_back(line);
  }
  if (wheels.empty()) fail("there are wheels for CUDA 12 and 13, not {}", major);
  return wheels;
}

fs::path wheelFolder() {
  const auto folder = ownWheelFolder();
  if (!folder) fail("there is no place for the wheels: neither HOME nor XDG_DATA_HOME is set");
  return *folder;
}

}  // namespace

std::string describeWheels(int major) {
  const char* parts = major == 12 ? "NVRTC 12" : "NVRTC and nvcc 13";
  return fmt::format(
      "NVIDIA's wheels of {} with their headers (about 700 MB, under NVIDIA's licence) from PyPI into {}", parts,
      wheelFolder().string());
}

fs::path installWheels(int major, const std::stop_token& stop) {
  const auto python = findOnPath("python3");
  if (!python || !runTool({python->string(), "-m", "pip", "--version"}, Seconds(60), stop).succeeded)
    fail("fetching the wheels needs Python 3 with pip. On Debian and Ubuntu, that is the package python3-pip");
  fs::path folder = wheelFolder();
  const fs::path draft = folder.string() + ".part";
  std::error_code error;
  fs::remove_all(draft, error);
  fs::create_directories(draft, error);
  if (error) fail("cannot make the folder {}: {}", draft.string(), error.message());
  std::vector<std::string> command{python->string(),
                                   "-m",
                                   "pip",
                                   "install",
                                   "--quiet",
                                   "--disable-pip-version-check",
                                   "--no-input",
                                   "--no-user",
                                   "--no-deps",
                                   "--only-binary=:all:",
                                   "--target",
                                   draft.string()};
  std::ranges::copy(requirementsFor(major), std::back_inserter(command));
  try {
    const ToolRun run = runTool(command, kLongestDownload, stop);
    if (!run.succeeded) fail("pip could not install the wheels:\n{:.1500}", trim(run.messages));
  } catch (...) {
    fs::remove_all(draft, error);
    throw;
  }
  fs::remove_all(folder, error);
  fs::rename(draft, folder, error);
  if (error) fail("cannot move the wheels to {}: {}", folder.string(), error.message());
  return folder;
}

}  // namespace warpdial
