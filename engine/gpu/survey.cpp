// Finds the machine's GPUs and reads their limits.
#include "engine/gpu/driver.h"
#include "engine/gpu/gpu.h"

namespace warpdial {
namespace {

Profile readProfile(int ordinal) {
  CUdevice device = 0;
  WARPDIAL_CUDA(cuDeviceGet, &device, ordinal);
  const auto attribute = [&](CUdevice_attribute which) { return cuda::attribute(device, which); };
  const auto extent = [&](CUdevice_attribute x, CUdevice_attribute y, CUdevice_attribute z) {
    return Dim3{static_cast<uint32_t>(attribute(x)), static_cast<uint32_t>(attribute(y)),
                static_cast<uint32_t>(attribute(z))};
  };
  std::array<char, 256> name{};
  WARPDIAL_CUDA(cuDeviceGetName, name.data(), static_cast<int>(name.size()), device);
  size_t memoryBytes = 0;
  WARPDIAL_CUDA(cuDeviceTotalMem_v2, &memoryBytes, device);

  Profile profile;
  profile.id = std::to_string(ordinal);
  profile.name = name.data();
  profile.architecture = 10 * attribute(CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR) +
                         attribute(CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR);
  profile.multiprocessors = attribute(CU_DEVICE_ATTRIBUTE_MULTIPROCESSOR_COUNT);
  profile.memoryBytes = memoryBytes;
  profile.freeBytes = memoryBytes;
  profile.l2Bytes = attribute(CU_DEVICE_ATTRIBUTE_L2_CACHE_SIZE);
  // The clock is in kHz, and each pin carries two bits a cycle.
  profile.peakGbPerSecond = 2e3 * attribute(CU_DEVICE_ATTRIBUTE_MEMORY_CLOCK_RATE) *
                            attribute(CU_DEVICE_ATTRIBUTE_GLOBAL_MEMORY_BUS_WIDTH) / 8e9;
  profile.drivesDisplay = attribute(CU_DEVICE_ATTRIBUTE_KERNEL_EXEC_TIMEOUT) != 0;
  profile.maxBlock = extent(CU_DEVICE_ATTRIBUTE_MAX_BLOCK_DIM_X, CU_DEVICE_ATTRIBUTE_MAX_BLOCK_DIM_Y,
                            CU_DEVICE_ATTRIBUTE_MAX_BLOCK_DIM_Z);
  profile.maxGrid = extent(CU_DEVICE_ATTRIBUTE_MAX_GRID_DIM_X, CU_DEVICE_ATTRIBUTE_MAX_GRID_DIM_Y,
                           CU_DEVICE_ATTRIBUTE_MAX_GRID_DIM_Z);
  profile.maxThreadsPerBlock = attribute(CU_DEVICE_ATTRIBUTE_MAX_THREADS_PER_BLOCK);
  profile.maxThreadsPerSm = attribute(CU_DEVICE_ATTRIBUTE_MAX_THREADS_PER_MULTIPROCESSOR);
  profile.registersPerBlock = attribute(CU_DEVICE_ATTRIBUTE_MAX_REGISTERS_PER_BLOCK);
  profile.registersPerSm = attribute(CU_DEVICE_ATTRIBUTE_MAX_REGISTERS_PER_MULTIPROCESSOR);
  profile.staticSharedBytesPerBlock = attribute(CU_DEVICE_ATTRIBUTE_MAX_SHARED_MEMORY_PER_BLOCK);
  profile.sharedBytesPerBlock = attribute(CU_DEVICE_ATTRIBUTE_MAX_SHARED_MEMORY_PER_BLOCK_OPTIN);
  profile.sharedBytesPerSm = attribute(CU_DEVICE_ATTRIBUTE_MAX_SHARED_MEMORY_PER_MULTIPROCESSOR);
  profile.reservedSharedBytesPerBlock = attribute(CU_DEVICE_ATTRIBUTE_RESERVED_SHARED_MEMORY_PER_BLOCK);
  size_t textureElements = 0;
  WARPDIAL_CUDA(cuDeviceGetTexture1DLinearMaxWidth, &textureElements, CU_AD_FORMAT_FLOAT, 1, device);
  profile.maxTextureElements = textureElements;
  return profile;
}

}  // namespace

std::optional<std::string> incompatibility(int architecture, int driverVersion, const NvrtcInfo& nvrtc) {
  constexpr std::string_view kOlder = "'warpdial doctor --install' fetches NVRTC 12.9 for such a machine";
  const int driverMajor = driverVersion / 1000;
  if (driverMajor < 12)
    return fmt::format("the driver is for CUDA {}; Warpdial needs driver 525 or later", driverMajor);
  if (driverMajor < nvrtc.major) {
    return fmt::format("the driver is for CUDA {}, too old for NVRTC {}; {}", driverMajor, nvrtc.version(), kOlder);
  }
  if (std::ranges::count(nvrtc.architectures, architecture) > 0) return std::nullopt;
  std::string advice = "a newer CUDA Toolkit is needed";
  if (architecture < nvrtc.architectures.back()) {
    advice = kOlder;
    if (architecture < 50) advice = "the card is too old for CUDA 12";
  }
  return fmt::format("NVRTC {} cannot compile for sm_{}; {}", nvrtc.version(), architecture, advice);
}

GpuSurvey judgedForCompiler(GpuSurvey survey) {
  for (FoundGpu& gpu : survey.gpus) {
    try {
      if (!gpu.problem) gpu.problem = incompatibility(gpu.profile.architecture, survey.driverVersion, nvrtcInfo());
    } catch (const Error& error) {
      gpu.problem = error.what();
    }
  }
  return survey;
}

GpuSurvey surveyDriver() {
  GpuSurvey survey;
  int count = 0;
  try {
    WARPDIAL_CUDA(cuDriverGetVersion, &survey.driverVersion);
    WARPDIAL_CUDA(cuDeviceGetCount, &count);
    if (count == 0) fail("the NVIDIA driver reports no GPU");
  } catch (const Error& error) {
    survey.problem = error.what();
  }
  for (int ordinal = 0; ordinal < count; ++ordinal) {
    FoundGpu& gpu = survey.gpus.emplace_back();
    gpu.profile.id = std::to_string(ordinal);
    gpu.profile.name = "GPU " + gpu.profile.id;
    try {
      gpu.profile = readProfile(ordinal);

    } catch (const Error& error) {
      gpu.problem = error.what();
    }
  }
  return survey;
}

}  // namespace warpdial
