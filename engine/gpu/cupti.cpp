#include "engine/gpu/cupti.h"

#include <atomic>

#include "engine/platform/cuda_folders.h"
#include "engine/platform/cuda_versions.h"
#include "engine/platform/system.h"

#ifdef WARPDIAL_HAS_CUPTI
#include <cupti_result.h>
#endif

namespace warpdial {
namespace {

std::atomic<bool> cuptiWasCalled = false;
std::atomic<bool> cuptiMissedAnUnload = false;

}  // namespace

void noteModuleUnloaded() {
  if (cuptiWasCalled) cuptiMissedAnUnload = true;
}

void checkCuptiKnowsModules() {
  if (cuptiMissedAnUnload) throw NeedsNewProcess();
}

void requireProfiler(const Profile& gpu) {
  constexpr int kVolta = 70;
  if (gpu.architecture < kVolta) {
    fail(
        "the {} is too old for CUPTI's counters, which need compute capability 7.0. Everything else works without them",
        gpu.name);
  }
}

void failWithoutCuptiHeaders() {
  fail(
      "this Warpdial was built without CUPTI's headers, of CUDA 12.6 or later, so it cannot read the counters. Install "
      "its wheel, or build it with scripts/install, which fetches them");
}

#ifdef WARPDIAL_HAS_CUPTI
namespace {

/// The structs that Warpdial passes are the same from 12.6 to 13.0, and each starts with its size, so the library need
/// not be of the headers' version.
std::string chooseCupti() {
  std::string tooOld;
  for (const std::string& path : findCuptis()) {
    std::optional<SharedLibrary> library;
    try {
      void (*newest)() = nullptr;
      library.emplace(path).bind(newest, "cuptiRangeProfilerEnable");
      return path;
    } catch (const Error&) {
      if (library && tooOld.empty()) tooOld = path;
    }
  }
  constexpr std::string_view kCure = "Run 'warpdial doctor', which can install it";
  if (!tooOld.empty()) fail("the counters need CUPTI of CUDA 12.6 or later, and {} is older. {}", tooOld, kCure);
  if (const int driver = installedDriver().version; driver != 0)
    fail("no CUPTI was found that suits the driver, which is for CUDA {}. {}", formatCudaVersion(driver), kCure);
  fail("CUPTI, NVIDIA's profiling library, was not found. {}", kCure);
}

std::string_view adviceOnCupti(CUptiResult result) {
  switch (result) {
    case CUPTI_ERROR_NOT_SUPPORTED:
    case CUPTI_ERROR_NOT_INITIALIZED:
    case CUPTI_ERROR_NOT_COMPATIBLE:
    case CUPTI_ERROR_INVALID_DEVICE: return "This CUPTI cannot profile this GPU, or does not suit its driver";
    case CUPTI_ERROR_HARDWARE_BUSY:
    case CUPTI_ERROR_MULTIPLE_SUBSCRIBERS_NOT_SUPPORTED: return "Another profiler is using them";
    case CUPTI_ERROR_VIRTUALIZED_DEVICE_NOT_SUPPORTED:
    case CUPTI_ERROR_VIRTUALIZED_DEVICE_INSUFFICIENT_PRIVILEGES:
      return "This GPU is virtual, and its host does not allow profiling";
    case CUPTI_ERROR_OUT_OF_MEMORY: return "CUPTI ran out of memory for its buffers";
    default: return "This CUPTI may not suit the driver, or another profiler may be using them";
  }
}

}  // namespace

std::string loadCupti() {
  static const std::string path = chooseCupti();
  return path;
}

void callCuptiAt(const char* name, void* parameters) {
  static const SharedLibrary library(loadCupti());
  cuptiWasCalled = true;
  CUptiResult (*function)(void*) = nullptr;
  library.bind(function, name);
  const CUptiResult result = function(parameters);
  if (result == CUPTI_SUCCESS) return;
  if (result == CUPTI_ERROR_INSUFFICIENT_PRIVILEGES) {
    fail(
        "this user may not read the GPU's counters. An administrator can allow it with the driver's option "
        "NVreg_RestrictProfilingToAdminUsers=0. Everything else works without them");
  }
  CUptiResult (*describe)(CUptiResult, const char**) = nullptr;
  library.bind(describe, "cuptiGetResultString");
  const char* text = "an unknown error";
  describe(result, &text);
  fail("the GPU's counters cannot be read: {} of {} gave {}. {}. Everything else works without them", name, loadCupti(),
       text, adviceOnCupti(result));
}
#else
std::string loadCupti() { failWithoutCuptiHeaders(); }

void callCuptiAt(const char* /*name*/, void* /*parameters*/) { failWithoutCuptiHeaders(); }
#endif

}  // namespace warpdial
