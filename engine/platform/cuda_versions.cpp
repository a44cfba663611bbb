#include "engine/platform/cuda_versions.h"

#include <map>
#include <mutex>

#include "engine/base/error.h"
#include "engine/base/text.h"
#include "engine/platform/cuda_folders.h"
#include "engine/platform/process.h"
#include "engine/platform/system.h"

namespace warpdial {
namespace {

constexpr int kOldestGpuOfCuda12 = 50;
constexpr int kOldestGpuOfCuda13 = 75;

int firstVersionFor(int architecture) {
  if (architecture == 110) return cudaVersion(13, 0);
  if (architecture == 103 || architecture > 120) return cudaVersion(12, 9);
  if (architecture >= 100) return cudaVersion(12, 8);
  return cudaVersion(12, 0);
}

/// NVRTC is chosen before the rest of the driver is bound, so these few functions are declared by their arguments.
template <typename... Arguments>
bool askDriver(const char* name, Arguments... arguments) {
  int (*function)(Arguments...) = nullptr;
  try {
    SharedLibrary(kDriverLibrary).bind(function, name);
  } catch (const Error&) {
    return false;
  }
  return function(arguments...) == 0;
}

InstalledDriver describeDriver() {
  constexpr int kMajorAttribute = 75;
  constexpr int kMinorAttribute = 76;
  InstalledDriver driver;
  int count = 0;
  if (!askDriver("cuDriverGetVersion", &driver.version)) return {};
  if (!askDriver("cuInit", 0U) || !askDriver("cuDeviceGetCount", &count)) return driver;
  for (int ordinal = 0; ordinal < count; ++ordinal) {
    int device = 0;
    int major = 0;
    int minor = 0;
    if (askDriver("cuDeviceGet", &device, ordinal) &&
        askDriver("cuDeviceGetAttribute", &major, kMajorAttribute, device) &&
        askDriver("cuDeviceGetAttribute", &minor, kMinorAttribute, device))
      driver.architectures.push_back(10 * major + minor);
  }
  return driver;
}

}  // namespace

std::optional<int> parseCudaVersion(std::string_view text) {
  const auto parts = split(text.substr(0, text.find_first_not_of("0123456789.")), '.');
  if (parts.size() < 2) return std::nullopt;
  const auto major = parseInteger(parts[0]);
  const auto minor = parseInteger(parts[1]);
  if (!major || !minor || *major > 99 || *minor > 99) return std::nullopt;
  return cudaVersion(static_cast<int>(*major), static_cast<int>(*minor));
}

std::string formatCudaVersion(int version) { return fmt::format("{}.{}", majorOfCuda(version), version % 1000 / 10); }

std::optional<int> cudaReleaseIn(std::string_view text) {
  constexpr std::string_view kBefore = "release ";
  const size_t start = text.find(kBefore);
  if (start == std::string_view::npos) return std::nullopt;
  return parseCudaVersion(text.substr(start + kBefore.size()));
}

std::optional<int> cudaReleaseOf(const std::filesystem::path& tool) {
  static std::mutex mutex;
  static std::map<std::pair<std::filesystem::path, std::filesystem::file_time_type>, std::optional<int>> known;
  std::error_code ignored;
  const std::scoped_lock lock(mutex);
  const auto [entry, isNew] = known.try_emplace({tool, std::filesystem::last_write_time(tool, ignored)});
  try {
    if (isNew) entry->second = cudaReleaseIn(runTool({tool.string(), "--version"}, Seconds(10)).messages);
  } catch (const Error&) {
    return std::nullopt;
  }
  return entry->second;
}

bool canCompileFor(int version, int architecture) {
  const int oldestGpu = majorOfCuda(version) >= 13 ? kOldestGpuOfCuda13 : kOldestGpuOfCuda12;
  return architecture >= oldestGpu && version >= firstVersionFor(architecture);
}

void requireNewEnough(std::string_view tool, int version, int architecture) {
  if (version >= firstVersionFor(architecture)) return;
  fail("{} {} is too old for sm_{}, which needs CUDA {}. Run 'warpdial doctor --install', or get a newer toolkit", tool,
       formatCudaVersion(version), architecture, formatCudaVersion(firstVersionFor(architecture)));
}

bool InstalledDriver::suits(int cuda) const {
  if (version != 0 && majorOfCuda(cuda) > std::max(majorOfCuda(version), 12)) return false;
  return std::ranges::all_of(architectures,
                             [&](int gpu) { return gpu < kOldestGpuOfCuda12 || canCompileFor(cuda, gpu); });
}

const InstalledDriver& installedDriver() {
  static const InstalledDriver driver = describeDriver();
  return driver;
}

}  // namespace warpdial
