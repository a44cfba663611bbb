#include "engine/gpu/counters.h"

#include "engine/base/error.h"

#if __has_include(<cupti_range_profiler.h>)
#include <cupti_profiler_host.h>
#include <cupti_range_profiler.h>
#include <cupti_target.h>

#include "engine/platform/cuda_folders.h"
#include "engine/platform/system.h"

namespace warpdial {
namespace {

/// CUPTI must be of the same major version as the headers, whose structs it is given.
SharedLibrary openCupti() {
  try {
    return SharedLibrary(findCupti(CUDA_VERSION / 1000));
  } catch (const Error& error) {
    fail("the counters need CUPTI, from the CUDA Toolkit ({})", error.what());
  }
}

template <typename Parameters>
Parameters callCupti(const char* name, Parameters parameters) {
  static const SharedLibrary library = openCupti();
  CUptiResult (*function)(Parameters*) = nullptr;
  library.bind(function, name);
  const CUptiResult result = function(&parameters);
  if (result == CUPTI_ERROR_INSUFFICIENT_PRIVILEGES) {
    fail(
        "this user may not read the GPU's counters. An administrator can allow it with the driver's option "
        "NVreg_RestrictProfilingToAdminUsers=0. Everything else works without them");
  }
  if (result == CUPTI_SUCCESS) return parameters;
  CUptiResult (*describe)(CUptiResult, const char**) = nullptr;
  library.bind(describe, "cuptiGetResultString");
  const char* text = "an unknown error";
  describe(result, &text);
  fail(
      "the GPU's counters cannot be read: {} gave {}. They may be forbidden to this user, or in use by a profiler. "
      "Everything else works without them",
      name, text);
}

// The fields that are not named are zero.
#pragma GCC diagnostic ignored "-Wmissing-field-initializers"
#define WARPDIAL_CUPTI(function, Type, ...) callCupti(#function, Type{.structSize = Type##_STRUCT_SIZE, __VA_ARGS__})

/// In the order of Counter.
constexpr std::array kMetrics{
    "l1tex__data_pipe_lsu_wavefronts_mem_shared_op_ld.sum", "l1tex__data_pipe_lsu_wavefronts_mem_shared_op_st.sum",
    "l1tex__t_sectors_pipe_lsu_mem_global_op_ld.sum", "l1tex__t_sectors_pipe_lsu_mem_global_op_st.sum"};

}  // namespace

Counters readCounters(const cuda::Context& context, int ordinal, const std::function<void()>& restore,
                      const std::function<void()>& launch) {
  WARPDIAL_CUPTI(cuptiProfilerInitialize, CUpti_Profiler_Initialize_Params, .pPriv = nullptr);
  const char* chip = WARPDIAL_CUPTI(cuptiDeviceGetChipName, CUpti_Device_GetChipName_Params,
                                    .deviceIndex = static_cast<size_t>(ordinal))
                         .pChipName;
  auto names = kMetrics;

  // Setting up takes most of a second, and holds for as long as the process has its one GPU.
  static CUpti_Profiler_Host_Object* const host =
      WARPDIAL_CUPTI(cuptiProfilerHostInitialize, CUpti_Profiler_Host_Initialize_Params,
                     .profilerType = CUPTI_PROFILER_TYPE_RANGE_PROFILER, .pChipName = chip)
          .pHostObject;
  static const std::vector<uint8_t> configuration = [&] {
    WARPDIAL_CUPTI(cuptiProfilerHostConfigAddMetrics, CUpti_Profiler_Host_ConfigAddMetrics_Params, .pHostObject = host,
                   .ppMetricNames = names.data(), .numMetrics = names.size());
    std::vector<uint8_t> image(WARPDIAL_CUPTI(cuptiProfilerHostGetConfigImageSize,
                                              CUpti_Profiler_Host_GetConfigImageSize_Params, .pHostObject = host)
                                   .configImageSize);
    WARPDIAL_CUPTI(cuptiProfilerHostGetConfigImage, CUpti_Profiler_Host_GetConfigImage_Params, .pHostObject = host,
                   .configImageSize = image.size(), .pConfigImage = image.data());
    return image;
  }();

  CUpti_RangeProfiler_Object* profiler =
      WARPDIAL_CUPTI(cuptiRangeProfilerEnable, CUpti_RangeProfiler_Enable_Params, .ctx = context.handle())
          .pRangeProfilerObject;
  std::vector<uint8_t> data(WARPDIAL_CUPTI(cuptiRangeProfilerGetCounterDataSize,
                                           CUpti_RangeProfiler_GetCounterDataSize_Params,
                                           .pRangeProfilerObject = profiler, .pMetricNames = names.data(),
                                           .numMetrics = names.size(), .maxNumOfRanges = 1, .maxNumRangeTreeNodes = 1)
                                .counterDataSize);
  WARPDIAL_CUPTI(cuptiRangeProfilerCounterDataImageInitialize, CUpti_RangeProfiler_CounterDataImage_Initialize_Params,
                 .pRangeProfilerObject = profiler, .counterDataSize = data.size(), .pCounterData = data.data());
  WARPDIAL_CUPTI(cuptiRangeProfilerSetConfig, CUpti_RangeProfiler_SetConfig_Params, .pRangeProfilerObject = profiler,
                 .configSize = configuration.size(), .pConfig = configuration.data(),
                 .counterDataImageSize = data.size(), .pCounterDataImage = data.data(), .range = CUPTI_UserRange,
                 .replayMode = CUPTI_UserReplay, .maxRangesPerPass = 1, .numNestingLevels = 1, .minNestingLevel = 1,
                 .passIndex = 0, .targetNestingLevel = 1);
  constexpr int kMostPasses = 16;
  for (int pass = 0; pass < kMostPasses; ++pass) {
    restore();
    WARPDIAL_CUPTI(cuptiRangeProfilerStart, CUpti_RangeProfiler_Start_Params, .pRangeProfilerObject = profiler);
    WARPDIAL_CUPTI(cuptiRangeProfilerPushRange, CUpti_RangeProfiler_PushRange_Params, .pRangeProfilerObject = profiler,
                   .pRangeName = "launch");
    launch();
    WARPDIAL_CUPTI(cuptiRangeProfilerPopRange, CUpti_RangeProfiler_PopRange_Params, .pRangeProfilerObject = profiler);
    if (WARPDIAL_CUPTI(cuptiRangeProfilerStop, CUpti_RangeProfiler_Stop_Params, .pRangeProfilerObject = profiler)
            .isAllPassSubmitted != 0)
      break;
  }
  WARPDIAL_CUPTI(cuptiRangeProfilerDecodeData, CUpti_RangeProfiler_DecodeData_Params, .pRangeProfilerObject = profiler);
  WARPDIAL_CUPTI(cuptiRangeProfilerDisable, CUpti_RangeProfiler_Disable_Params, .pRangeProfilerObject = profiler);

  std::vector<double> values(names.size());
  WARPDIAL_CUPTI(cuptiProfilerHostEvaluateToGpuValues, CUpti_Profiler_Host_EvaluateToGpuValues_Params,
                 .pHostObject = host, .pCounterDataImage = data.data(), .counterDataImageSize = data.size(),
                 .rangeIndex = 0, .ppMetricNames = names.data(), .numMetrics = names.size(),
                 .pMetricValues = values.data());
  Counters counters{};
  for (size_t i = 0; i < names.size(); ++i) {
    if (!(values[i] >= 0)) fail("CUPTI gave no value for {}", names[i]);
    counters[i] = static_cast<uint64_t>(values[i]);
  }
  return counters;
}

std::string loadCupti() {
  openCupti();
  return findCupti(CUDA_VERSION / 1000);
}

}  // namespace warpdial
#else
namespace warpdial {

Counters readCounters(const cuda::Context& /*context*/, int /*ordinal*/, const std::function<void()>& /*restore*/,
                      const std::function<void()>& /*launch*/) {
  fail("this Warpdial was built without CUPTI's headers, of CUDA 12.6 or later, so it cannot read the counters");
}

std::string loadCupti() { fail("this Warpdial was built without CUPTI's headers, of CUDA 12.6 or later"); }

}  // namespace warpdial
#endif
