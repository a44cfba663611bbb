// Where NVIDIA's libraries and headers may be on this system, and what they are called.
#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <vector>

namespace warpdial {

constexpr const char* kDriverLibrary = "libcuda.so.1";

struct NvrtcInstall {
  std::filesystem::path library;                  ///< A bare name is left to the system's loader.
  int major = 0;                                  ///< 0 where the name does not tell.
  std::string origin{};                           ///< "a conda environment"
  std::vector<std::filesystem::path> roots{};     ///< The folders that hold its bin, lib and include.
  std::vector<std::filesystem::path> includes{};  ///< Empty where CUDA's headers are missing.
};

/// The NVRTC installs, in the order that they are tried: those that suit the driver and its GPUs, and have all the
/// headers, come first. If WARPDIAL_NVRTC is set, it is the only one.
std::vector<NvrtcInstall> findNvrtcInstalls();

/// One for each package of headers that it lacks. PyTorch's wheels bring NVRTC with neither the compiler's nor CCCL.
std::vector<std::string> missingHeadersOf(const NvrtcInstall& install);
/// The libraries that this NVRTC loads itself (libnvrtc-builtins).
std::vector<std::filesystem::path> helpersOf(const NvrtcInstall& install);
/// The folders that this NVRTC needs to read while it compiles.
std::vector<std::filesystem::path> readableFolders(const NvrtcInstall& install);

/// The CUPTI libraries that the driver can use, best first: paths, and names for the system's loader.
std::vector<std::string> findCuptis();

/// Where `warpdial doctor` installs NVIDIA's wheels for this user.
std::optional<std::filesystem::path> ownWheelFolder();

}  // namespace warpdial
