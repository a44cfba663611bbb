#include "engine/gpu/counters.h"

#include <map>

#include "engine/base/error.h"

#ifdef WARPDIAL_HAS_CUPTI
#include <cupti_profiler_host.h>
#include <cupti_range_profiler.h>
#include <cupti_target.h>
#include "engine/compile/machine_instructions.h"
#endif

namespace warpdial {
namespace {

/// As Nsight Compute spells them.
using MetricNames = std::vector<const char*>;

#ifdef WARPDIAL_HAS_CUPTI
// The fields that are not named are zero.
#define WARPDIAL_CUPTI(function, Type, ...) callCupti(#function, Type{.structSize = Type##_STRUCT_SIZE, __VA_ARGS__})

/// How some metrics are collected, and then worked out from the counters.
struct MetricSetup {
  CUpti_Profiler_Host_Object* host = nullptr;
  std::vector<uint8_t> configuration{};
};

/// Setting up takes most of a second, and holds for as long as the process has its one GPU.
const MetricSetup& setUpMetrics(const Profile& gpu, MetricNames names) {
  static std::map<MetricNames, MetricSetup> known;
  if (const auto found = known.find(names); found != known.end()) return found->second;

  const char* chip =
      WARPDIAL_CUPTI(cuptiDeviceGetChipName, CUpti_Device_GetChipName_Params, .deviceIndex = std::stoul(gpu.id))
          .pChipName;
  CUpti_Profiler_Host_Object* host =
      WARPDIAL_CUPTI(cuptiProfilerHostInitialize, CUpti_Profiler_Host_Initialize_Params,
                     .profilerType = CUPTI_PROFILER_TYPE_RANGE_PROFILER, .pChipName = chip)
          .pHostObject;
  try {
    WARPDIAL_CUPTI(cuptiProfilerHostConfigAddMetrics, CUpti_Profiler_Host_ConfigAddMetrics_Params, .pHostObject = host,
                   .ppMetricNames = names.data(), .numMetrics = names.size());
  } catch (const Error&) {
    // A GPU that shares the CPU's memory has none for DRAM.
    fail("the {} lacks some of the counters that this needs. Everything else works without them", gpu.name);
  }
  std::vector<uint8_t> image(WARPDIAL_CUPTI(cuptiProfilerHostGetConfigImageSize,
                                            CUpti_Profiler_Host_GetConfigImageSize_Params, .pHostObject = host)
                                 .configImageSize);
  WARPDIAL_CUPTI(cuptiProfilerHostGetConfigImage, CUpti_Profiler_Host_GetConfigImage_Params, .pHostObject = host,
                 .configImageSize = image.size(), .pConfigImage = image.data());
  return known[names] = {.host = host, .configuration = std::move(image)};
}

/// For tidying up, where an error would hide an earlier one: after a fault every call fails.
void ignoringErrors(const std::function<void()>& call) {
  try {
    call();
  } catch (const Error&) {  // NOLINT(bugprone-empty-catch)
  }
}

/// The PC sampler cannot tell which function a sample is in while the profiler is initialised.
class InitialisedProfiler {
 public:
  InitialisedProfiler() { WARPDIAL_CUPTI(cuptiProfilerInitialize, CUpti_Profiler_Initialize_Params, .pPriv = nullptr); }
  InitialisedProfiler(const InitialisedProfiler&) = delete;
  InitialisedProfiler& operator=(const InitialisedProfiler&) = delete;
  ~InitialisedProfiler() {
    ignoringErrors(
        [] { WARPDIAL_CUPTI(cuptiProfilerDeInitialize, CUpti_Profiler_DeInitialize_Params, .pPriv = nullptr); });
  }
};

/// While it lasts, nothing else can profile the GPU.
class RangeProfiler {
 public:
  explicit RangeProfiler(const cuda::Context& context)
      : handle_(WARPDIAL_CUPTI(cuptiRangeProfilerEnable, CUpti_RangeProfiler_Enable_Params, .ctx = context.handle())
                    .pRangeProfilerObject) {}
  RangeProfiler(const RangeProfiler&) = delete;
  RangeProfiler& operator=(const RangeProfiler&) = delete;
  ~RangeProfiler() {
    ignoringErrors([this] {
      WARPDIAL_CUPTI(cuptiRangeProfilerDisable, CUpti_RangeProfiler_Disable_Params, .pRangeProfilerObject = handle_);
    });
  }

  CUpti_RangeProfiler_Object* handle() const { return handle_; }

 private:
  CUpti_RangeProfiler_Object* handle_;
};

std::vector<uint8_t> collectCounterData(const CountedWork& work, MetricNames names, const MetricSetup& setup) {
  const RangeProfiler enabled(work.context);
  CUpti_RangeProfiler_Object* profiler = enabled.handle();
  std::vector<uint8_t> data(WARPDIAL_CUPTI(cuptiRangeProfilerGetCounterDataSize,
                                           CUpti_RangeProfiler_GetCounterDataSize_Params,
                                           .pRangeProfilerObject = profiler, .pMetricNames = names.data(),
                                           .numMetrics = names.size(), .maxNumOfRanges = 1, .maxNumRangeTreeNodes = 1)
                                .counterDataSize);
  WARPDIAL_CUPTI(cuptiRangeProfilerCounterDataImageInitialize, CUpti_RangeProfiler_CounterDataImage_Initialize_Params,
                 .pRangeProfilerObject = profiler, .counterDataSize = data.size(), .pCounterData = data.data());
  WARPDIAL_CUPTI(cuptiRangeProfilerSetConfig, CUpti_RangeProfiler_SetConfig_Params, .pRangeProfilerObject = profiler,
                 .configSize = setup.configuration.size(), .pConfig = setup.configuration.data(),
                 .counterDataImageSize = data.size(), .pCounterDataImage = data.data(), .range = CUPTI_UserRange,
                 .replayMode = CUPTI_UserReplay, .maxRangesPerPass = 1, .numNestingLevels = 1, .minNestingLevel = 1,
                 .passIndex = 0, .targetNestingLevel = 1);
  constexpr int kMostPasses = 16;
  for (int pass = 0; pass < kMostPasses; ++pass) {
    work.prepare();
    WARPDIAL_CUPTI(cuptiRangeProfilerStart, CUpti_RangeProfiler_Start_Params, .pRangeProfilerObject = profiler);
    WARPDIAL_CUPTI(cuptiRangeProfilerPushRange, CUpti_RangeProfiler_PushRange_Params, .pRangeProfilerObject = profiler,
                   .pRangeName = "launch");
    work.launch();
    WARPDIAL_CUPTI(cuptiRangeProfilerPopRange, CUpti_RangeProfiler_PopRange_Params, .pRangeProfilerObject = profiler);
    if (WARPDIAL_CUPTI(cuptiRangeProfilerStop, CUpti_RangeProfiler_Stop_Params, .pRangeProfilerObject = profiler)
            .isAllPassSubmitted != 0)
      break;
  }
  WARPDIAL_CUPTI(cuptiRangeProfilerDecodeData, CUpti_RangeProfiler_DecodeData_Params, .pRangeProfilerObject = profiler);
  return data;
}

std::vector<double> readMetrics(const CountedWork& work, MetricNames names) {
  requireProfiler(work.gpu);
  const InitialisedProfiler initialised;
  const MetricSetup& setup = setUpMetrics(work.gpu, names);
  const std::vector<uint8_t> data = collectCounterData(work, names, setup);
  std::vector<double> values(names.size());
  WARPDIAL_CUPTI(cuptiProfilerHostEvaluateToGpuValues, CUpti_Profiler_Host_EvaluateToGpuValues_Params,
                 .pHostObject = setup.host, .pCounterDataImage = data.data(), .counterDataImageSize = data.size(),
                 .rangeIndex = 0, .ppMetricNames = names.data(), .numMetrics = names.size(),
                 .pMetricValues = values.data());
  for (size_t i = 0; i < names.size(); ++i) {
    if (!(values[i] >= 0)) fail("CUPTI gave no value for {}", names[i]);
  }
  return values;
}

#undef WARPDIAL_CUPTI
#else
std::vector<double> readMetrics(const CountedWork& /*work*/, const MetricNames& /*names*/) {
  failWithoutCuptiHeaders();
}
#endif

/// One of the metrics that add up to a field of a MemoryPath.
struct PathMetric {
  double MemoryPath::*field = nullptr;
  const char* name = nullptr;
  double unitBytes = 32;  ///< Most count sectors.
};

std::vector<PathMetric> pathMetrics(int architecture) {
  const bool hasNewDramNames = architecture >= 120;
  return {
      {.field = &MemoryPath::l1ReadBytes, .name = "l1tex__t_sectors_pipe_lsu_mem_global_op_ld.sum"},
      {.field = &MemoryPath::l1ReadBytes, .name = "l1tex__t_sectors_pipe_lsu_mem_local_op_ld.sum"},
      {.field = &MemoryPath::l1ReadBytes, .name = "l1tex__t_sectors_pipe_tex.sum"},
      {.field = &MemoryPath::l2ReadBytes, .name = "l1tex__t_sectors_pipe_lsu_mem_global_op_ld_lookup_miss.sum"},
      {.field = &MemoryPath::l2ReadBytes, .name = "l1tex__t_sectors_pipe_lsu_mem_local_op_ld_lookup_miss.sum"},
      {.field = &MemoryPath::l2ReadBytes, .name = "l1tex__t_sectors_pipe_tex_lookup_miss.sum"},
      {.field = &MemoryPath::l2WrittenBytes, .name = "l1tex__m_l1tex2xbar_write_sectors.sum"},
      {.field = &MemoryPath::dramReadBytes,
       .name = hasNewDramNames ? "dram__bytes_op_read.sum" : "dram__bytes_read.sum",
       .unitBytes = 1},
      {.field = &MemoryPath::dramWrittenBytes,
       .name = hasNewDramNames ? "dram__bytes_op_write.sum" : "dram__bytes_write.sum",
       .unitBytes = 1},
  };
}

}  // namespace

bool countsWithoutRetries(const CompiledKernel& kernel) {
  // A runner has only the cubin.
  return std::ranges::any_of(readMachineInstructions(kernel), [](const MachineInstruction& instruction) {
    return instruction.kind == MachineKind::WarpgroupProduct || instruction.kind == MachineKind::BulkCopy;
  });
}

Counters readCounters(const CountedWork& work, const CompiledKernel& kernel) {
  std::vector<std::pair<Counter, const char*>> metrics{
      {Counter::GlobalLoads, "l1tex__t_sectors_pipe_lsu_mem_global_op_ld.sum"},
      {Counter::GlobalStores, "l1tex__t_sectors_pipe_lsu_mem_global_op_st.sum"}};
  if (countsWithoutRetries(kernel)) {
    metrics.insert(metrics.end(),
                   {{Counter::SharedLoads, "smsp__sass_l1tex_data_pipe_lsu_wavefronts_mem_shared_op_ld.sum"},
                    {Counter::SharedLoads, "smsp__sass_l1tex_data_pipe_lsu_wavefronts_mem_shared_op_ldsm.sum"},
                    {Counter::SharedStores, "smsp__sass_l1tex_data_pipe_lsu_wavefronts_mem_shared_op_st.sum"},
                    {Counter::SharedStores, "smsp__sass_l1tex_data_pipe_lsu_wavefronts_mem_shared_op_stsm.sum"}});
  } else {
    metrics.insert(metrics.end(), {{Counter::SharedLoads, "l1tex__data_pipe_lsu_wavefronts_mem_shared_op_ld.sum"},
                                   {Counter::SharedStores, "l1tex__data_pipe_lsu_wavefronts_mem_shared_op_st.sum"}});
  }
  MetricNames names(metrics.size());
  std::ranges::transform(metrics, names.begin(), [](const auto& metric) { return metric.second; });
  const std::vector<double> values = readMetrics(work, names);
  Counters counters{};
  for (size_t i = 0; i < metrics.size(); ++i)
    counters[static_cast<size_t>(metrics[i].first)] += static_cast<uint64_t>(values[i]);
  return counters;
}

MemoryPath readMemoryPath(const CountedWork& work) {
  const std::vector<PathMetric> metrics = pathMetrics(work.gpu.architecture);
  MetricNames names(metrics.size());
  std::ranges::transform(metrics, names.begin(), &PathMetric::name);
  const std::vector<double> values = readMetrics(work, names);
  MemoryPath path;
  for (size_t i = 0; i < metrics.size(); ++i) path.*metrics[i].field += values[i] * metrics[i].unitBytes;
  return path;
}

}  // namespace warpdial
