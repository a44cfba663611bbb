// Which version of CUDA suits which driver and which GPU. A version is a number as CUDA writes it: 12080 is 12.8.
#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace warpdial {

constexpr int cudaVersion(int major, int minor) { return 1000 * major + 10 * minor; }
constexpr int majorOfCuda(int version) { return version / 1000; }

/// Reads the "12.8" at the start of the text.
std::optional<int> parseCudaVersion(std::string_view text);
std::string formatCudaVersion(int version);

/// From "Cuda compilation tools, release 13.0, V13.0.88", as at the top of PTX.
std::optional<int> cudaReleaseIn(std::string_view text);
/// What one of NVIDIA's programs says to --version. Absent where it does not run. The answer is remembered.
std::optional<int> cudaReleaseOf(const std::filesystem::path& tool);

/// Whether that version's compilers make code for such a GPU, as 120 for sm_120.
bool canCompileFor(int version, int architecture);
/// Fails, with the cure, where they are too old to. `tool` is for the message.
void requireNewEnough(std::string_view tool, int version, int architecture);

/// This machine's driver, as it describes itself.
struct InstalledDriver {
  int version = 0;  ///< 0 where there is none.
  std::vector<int> architectures{};

  /// Whether it loads that version's code, on each of its GPUs that any version could serve.
  bool suits(int cuda) const;
};

/// The first call starts the driver, which can take a second.
const InstalledDriver& installedDriver();

}  // namespace warpdial
