#include "engine/program/capture/launches.h"

#include <atomic>

#include "engine/program/capture/activity.h"
#include "engine/program/capture/held_launch.h"
#include "engine/program/capture/loaded_code.h"
#include "engine/program/capture/process_map.h"

namespace warpdial::injection {
namespace {

/// Walking the stack takes longer than a launch does, so it would slow a loop of them.
constexpr uint64_t kLaunchesWithSites = 64;

struct WatchedKernel {
  uint32_t number = 0;
  uint64_t launches = 0;
  bool isHeld = false;
  std::optional<protocol::Extent> requiredCluster{};
  uint64_t knownChanges = 0;  ///< The value of attributeChanges when requiredCluster was read.
};

struct WatchedGraph {
  uint32_t kernels = 0;
  uint64_t launches = 0;
};

/// The turn guards it.
struct Watched {
  bool holds = false;
  uint32_t kernelCount = 0;
  std::map<CUfunction, WatchedKernel> kernels;
  std::map<CUgraphExec, WatchedGraph> graphs;
};

Watched& watched() {
  static auto* const all = new Watched;
  return *all;
}

std::atomic<bool> hasLaunched = false;
/// It rises each time that the program sets an attribute of any kernel.
std::atomic<uint64_t> attributeChanges = 1;
thread_local bool wasRefused = false;
/// A thread that has been held keeps the turn until its call ends, so that no other launch is told in between.
thread_local Turn keptTurn;

/// What the start of a call leaves for its end.
enum class Started : uint8_t { Recorded, Free, Held };

/// In the calls that end in "_ptsz", no stream means the thread's own.
CUstream streamOf(CUstream given, const CUpti_CallbackData& data) {
  // NOLINTNEXTLINE(performance-no-int-to-ptr): the driver's own macro.
  if (given == nullptr && std::string_view(data.functionName).ends_with("_ptsz")) return CU_STREAM_PER_THREAD;
  return given;
}

/// What is queued on such a stream only becomes a node of a graph.
bool isRecording(CUstream stream) {
  CUstreamCaptureStatus status = CU_STREAM_CAPTURE_STATUS_NONE;
  api().cuStreamIsCapturing(stream, &status);
  return status != CU_STREAM_CAPTURE_STATUS_NONE;
}

template <typename Shape>
LaunchCall callOf(const Shape& shape, CUfunction function, void** arguments, void** extra) {
  return {.function = function,
          .shape = {.grid = {shape.gridDimX, shape.gridDimY, shape.gridDimZ},
                    .block = {shape.blockDimX, shape.blockDimY, shape.blockDimZ},
                    .sharedBytes = shape.sharedMemBytes},
          .stream = shape.hStream,
          .arguments = arguments,
          .extra = extra};
}

void readCluster(const CUlaunchConfig& config, LaunchShape& shape) {
  for (unsigned i = 0; config.attrs != nullptr && i < config.numAttrs; ++i) {
    const auto& size = config.attrs[i].value.clusterDim;
    if (config.attrs[i].id == CU_LAUNCH_ATTRIBUTE_CLUSTER_DIMENSION && size.x != 0)
      shape.cluster = {size.x, size.y, size.z};
  }
}

/// That of `__cluster_dims__`, or of the kernel's attributes. A launch need not repeat it.
std::optional<protocol::Extent> requiredClusterOf(CUfunction launched) {
  auto* const function = functionOf(launched);
  protocol::Extent cluster{};
  for (size_t axis = 0; axis < cluster.size(); ++axis) {
    int side = 0;
    api().cuFuncGetAttribute(&side, static_cast<CUfunction_attribute>(CU_FUNC_ATTRIBUTE_REQUIRED_CLUSTER_WIDTH + axis),
                             function);
    if (side == 0) return std::nullopt;
    cluster[axis] = side;
  }
  return cluster;
}

LaunchShape shapeOf(const LaunchCall& call, WatchedKernel& kernel) {
  const uint64_t changes = attributeChanges;
  if (std::exchange(kernel.knownChanges, changes) != changes) kernel.requiredCluster = requiredClusterOf(call.function);
  LaunchShape shape = call.shape;
  shape.cluster = kernel.requiredCluster.value_or(shape.cluster);
  return shape;
}

std::optional<LaunchCall> readLaunch(CUpti_CallbackId call, const void* parameters) {
  switch (call) {
    case CUPTI_DRIVER_TRACE_CBID_cuLaunchKernel:
    case CUPTI_DRIVER_TRACE_CBID_cuLaunchKernel_ptsz: {
      const auto& given = *static_cast<const cuLaunchKernel_params*>(parameters);
      return callOf(given, given.f, given.kernelParams, given.extra);
    }
    case CUPTI_DRIVER_TRACE_CBID_cuLaunchKernelEx:
    case CUPTI_DRIVER_TRACE_CBID_cuLaunchKernelEx_ptsz: {
      const auto& given = *static_cast<const cuLaunchKernelEx_params*>(parameters);
      if (given.config == nullptr) return std::nullopt;
      LaunchCall launch = callOf(*given.config, given.f, given.kernelParams, given.extra);
      readCluster(*given.config, launch.shape);
      return launch;
    }
    case CUPTI_DRIVER_TRACE_CBID_cuLaunchCooperativeKernel:
    case CUPTI_DRIVER_TRACE_CBID_cuLaunchCooperativeKernel_ptsz: {
      const auto& given = *static_cast<const cuLaunchCooperativeKernel_params*>(parameters);
      return callOf(given, given.f, given.kernelParams, nullptr);
    }
    default: return std::nullopt;
  }
}

std::string symbolOf(const CUpti_CallbackData& data) { return data.symbolName == nullptr ? "" : data.symbolName; }

const char* callerOf(const CUpti_CallbackData& data, const char* runtimeCall) {
  return runtimeCall == nullptr ? data.functionName : runtimeCall;
}

WatchedKernel& watchedKernel(const Turn& turn, const LaunchCall& call, const CUpti_CallbackData& data) {
  const auto [known, isNew] = watched().kernels.try_emplace(call.function);
  if (isNew) {
    known->second = {.number = watched().kernelCount++, .isHeld = watched().holds};
    tell(turn, AddKernel{.name = symbolOf(data)});
  }
  return known->second;
}

Started startKernel(const LaunchCall& call, const CUpti_CallbackData& data) {
  if (isRecording(call.stream)) return Started::Recorded;
  keepBack(data.correlationId);
  Turn turn = takeTurn();
  WatchedKernel& kernel = watchedKernel(turn, call, data);
  if (!kernel.isHeld) return Started::Free;
  tell(turn, Launching{.kernel = kernel.number, .shape = shapeOf(call, kernel)});
  const Resume resume = holdLaunch(turn, call);
  kernel.isHeld = resume.holdsNext;
  keptTurn = std::move(turn);
  return resume.holdsAfter ? Started::Held : Started::Free;
}

void endKernel(const LaunchCall& call, const CUpti_CallbackData& data, const char* caller, bool isHeld) {
  const Turn turn = takeTurn();
  WatchedKernel& kernel = watchedKernel(turn, call, data);
  Launched launched{
      .kernel = kernel.number, .shape = shapeOf(call, kernel), .correlation = data.correlationId, .isHeld = isHeld};
  launched.hasFaulted = *static_cast<const CUresult*>(data.functionReturnValue) != CUDA_SUCCESS;
  if (kernel.launches++ < kLaunchesWithSites || isHeld || launched.hasFaulted) launched.site = siteOfCall(turn, caller);
  tell(turn, launched);
  if (isHeld) holdLaunch(turn, call);
  hasLaunched = true;
}

/// Where each launch waits for its kernel, the first fault is that of the launch that gives it.
bool hasRun(CUresult result) {
  static std::atomic<bool> hasFaulted = false;
  if (!isKernelFault(result)) return result == CUDA_SUCCESS;
  const char* blocks = std::getenv("CUDA_LAUNCH_BLOCKING");
  return !hasFaulted.exchange(true) && blocks != nullptr && std::string_view(blocks) == "1";
}

void tellRefusal(const LaunchCall& call, const CUpti_CallbackData& data, const char* runtimeCall, CUresult result) {
  wasRefused = true;
  const Turn turn = takeTurn();
  const uint32_t site = siteOfCall(turn, callerOf(data, runtimeCall));
  tell(turn,
       LaunchRefused{.kernel = symbolOf(data), .shape = call.shape, .site = site, .error = describeError(result)});
  // The driver's caller gets the error as the call's result.
  if (runtimeCall == nullptr) tell(turn, ErrorWasSeen());
}

void followKernel(LaunchCall call, const CUpti_CallbackData& data, const char* runtimeCall) {
  call.stream = streamOf(call.stream, data);
  if (data.callbackSite == CUPTI_API_ENTER) {
    *data.correlationData = static_cast<uint64_t>(startKernel(call, data));
    return;
  }
  const auto started = static_cast<Started>(*data.correlationData);
  const CUresult result = *static_cast<const CUresult*>(data.functionReturnValue);
  if (const Turn kept = std::move(keptTurn); hasRun(result)) {
    if (started != Started::Recorded) endKernel(call, data, callerOf(data, runtimeCall), started == Started::Held);
  } else if (!isKernelFault(result)) {
    tellRefusal(call, data, runtimeCall, result);
  }
  release(data.correlationId);
  if (started == Started::Held) sendFinishedWork(Flush::Finished);
}

uint32_t countKernels(CUgraph graph) {
  size_t count = 0;
  api().cuGraphGetNodes(graph, nullptr, &count);
  std::vector<CUgraphNode> nodes(count);
  if (count == 0 || api().cuGraphGetNodes(graph, nodes.data(), &count) != CUDA_SUCCESS) return 0;
  uint32_t kernels = 0;
  for (auto* const node : nodes) {
    CUgraphNodeType type = CU_GRAPH_NODE_TYPE_EMPTY;
    api().cuGraphNodeGetType(node, &type);
    if (type == CU_GRAPH_NODE_TYPE_KERNEL) ++kernels;
    CUgraph child = nullptr;
    if (type == CU_GRAPH_NODE_TYPE_GRAPH && api().cuGraphChildGraphNodeGetGraph(node, &child) == CUDA_SUCCESS)
      kernels += countKernels(child);
  }
  return kernels;
}

bool hasSucceeded(const CUpti_CallbackData& data) {
  return data.callbackSite == CUPTI_API_EXIT && *static_cast<const CUresult*>(data.functionReturnValue) == CUDA_SUCCESS;
}

/// Every version of the call begins with these two parameters.
void followInstantiation(const CUpti_CallbackData& data) {
  if (!hasSucceeded(data)) return;
  const auto& given = *static_cast<const cuGraphInstantiateWithFlags_params*>(data.functionParams);
  const uint32_t kernels = countKernels(given.hGraph);
  const Turn turn = takeTurn();
  watched().graphs[*given.phGraphExec] = {.kernels = kernels};
}

void followGraph(const CUpti_CallbackData& data, const char* runtimeCall) {
  const auto& given = *static_cast<const cuGraphLaunch_params*>(data.functionParams);
  if (data.callbackSite == CUPTI_API_ENTER) {
    keepBack(data.correlationId);
    return;
  }
  if (hasSucceeded(data) && !isRecording(streamOf(given.hStream, data))) {
    const Turn turn = takeTurn();
    WatchedGraph& graph = watched().graphs[given.hGraph];
    GraphLaunched launched{.kernels = graph.kernels, .correlation = data.correlationId};
    if (graph.launches++ < kLaunchesWithSites) launched.site = siteOfCall(turn, callerOf(data, runtimeCall));
    tell(turn, launched);
    hasLaunched = true;
  }
  release(data.correlationId);
}

}  // namespace

void setHoldsLaunches(bool holds) { watched().holds = holds; }

void followLaunches(CUpti_CallbackId call, const CUpti_CallbackData& data, const char* runtimeCall) {
  if (const auto launch = readLaunch(call, data.functionParams)) {
    followKernel(*launch, data, runtimeCall);
  } else if (call == CUPTI_DRIVER_TRACE_CBID_cuGraphLaunch || call == CUPTI_DRIVER_TRACE_CBID_cuGraphLaunch_ptsz) {
    followGraph(data, runtimeCall);
  } else if (std::string_view(data.functionName).starts_with("cuGraphInstantiate")) {
    followInstantiation(data);
  } else if (call == CUPTI_DRIVER_TRACE_CBID_cuFuncSetAttribute ||
             call == CUPTI_DRIVER_TRACE_CBID_cuKernelSetAttribute) {
    ++attributeChanges;
  }
}

void forgetKernels() {
  const Turn turn = takeTurn();
  watched().kernels.clear();
}

bool hasLaunchedSinceAsked() { return hasLaunched.exchange(false); }

bool wasRefusedSinceAsked() { return std::exchange(wasRefused, false); }

}  // namespace warpdial::injection
