// The calls that launch a kernel.
#include <cstring>

#include "engine/program/runtime/modules.h"
#include "engine/program/runtime/registered.h"
#include "engine/program/runtime/streams.h"
#include "engine/program/runtime/versions.h"

namespace warpdial::runtime {
namespace {

struct LaunchShape {
  dim3 grid;
  dim3 block;
  size_t sharedBytes = 0;
  cudaStream_t stream = nullptr;
  std::span<const cudaLaunchAttribute> attributes{};
};

/// What stood between <<< and >>>. It is a stack, since working out a launch's arguments may make another launch.
struct PendingLaunches {
  std::array<LaunchShape, 16> shapes;
  size_t count = 0;
  bool isNextFromChevrons = false;
};
constinit thread_local PendingLaunches pendingLaunches{};

/// The attributes that are not read here are hints, or allow an overlap that the timeline does not have. So an event
/// that a kernel may trigger early is recorded at the kernel's end.
void submitWithAttributes(const LaunchShape& shape, KernelWork work) {
  work.request.shape.cluster = clusterOf(kernelOf(work.function), shape.attributes);
  std::vector<cudaEvent_t> events;
  for (const cudaLaunchAttribute& attribute : shape.attributes) {
    if (attribute.id == cudaLaunchAttributeCooperative) work.request.cooperative = attribute.val.cooperative != 0;
    if (attribute.id == cudaLaunchAttributeProgrammaticEvent) events.push_back(attribute.val.programmaticEvent.event);
#if CUDART_VERSION >= 12030
    if (attribute.id == cudaLaunchAttributeLaunchCompletionEvent)
      events.push_back(attribute.val.launchCompletionEvent.event);
#endif
  }
  submit(shape.stream, work);
  for (auto* const event : events) submit(shape.stream, RecordWork{.event = event});
}

cudaError_t launch(const char* name, const void* function, const LaunchShape& shape, void** arguments,
                   bool isCooperative) {
  const bool isFromChevrons = std::exchange(pendingLaunches.isNextFromChevrons, false);
  const auto body = [&] {
    KernelWork work = kernelWork({.func = const_cast<void*>(function),
                                  .gridDim = shape.grid,
                                  .blockDim = shape.block,
                                  .kernelParams = arguments});
    work.request.shape.sharedBytes = shape.sharedBytes;
    work.request.cooperative = isCooperative;
    submitWithAttributes(shape, std::move(work));
  };
  const cudaError_t result = call(body, name);
  // A launch with <<< >>> has no result that the program could look at.
  if (result != cudaSuccess && !isFromChevrons) markRefusalSeen();
  return result;
}

/// A kernel may be given the program's own address of registered memory.
void exposeArguments(std::string& arguments) {
  for (size_t at = 0; at + sizeof(uint64_t) <= arguments.size(); at += sizeof(uint64_t)) {
    uint64_t word = 0;
    std::memcpy(&word, &arguments[at], sizeof word);
    word = exposeToKernels(word);
    std::memcpy(&arguments[at], &word, sizeof word);
  }
}

}  // namespace

double runKernel(const KernelWork& work, protocol::Queued queued) {
  // A launch can be long, and the program can be stopped in it.
  std::fflush(stdout);
  protocol::RunKernel request = work.request;
  request.queued = queued;
  exposeArguments(request.arguments);
  fillMirrors();
  const protocol::Outcome outcome = ask(std::move(request));
  readMirrorsBack();
  recordLaunch(outcome);
  return outcome.microseconds;
}

}  // namespace warpdial::runtime

using namespace warpdial::runtime;

extern "C" {

WARPDIAL_EXPORT unsigned __cudaPushCallConfiguration(dim3 grid, dim3 block, size_t sharedBytes, cudaStream_t stream) {
  auto& [shapes, count, isNextFromChevrons] = pendingLaunches;
  shapes.at(count++ % shapes.size()) = {.grid = grid, .block = block, .sharedBytes = sharedBytes, .stream = stream};
  return 0;
}

WARPDIAL_EXPORT cudaError_t __cudaPopCallConfiguration(dim3* grid, dim3* block, size_t* sharedBytes, void* stream) {
  auto& [shapes, count, isNextFromChevrons] = pendingLaunches;
  if (count == 0)
    return call([] { refuse(cudaErrorMissingConfiguration, "a kernel was called without <<< >>>"); }, "A launch");
  const LaunchShape& shape = shapes.at(--count % shapes.size());
  *grid = shape.grid;
  *block = shape.block;
  *sharedBytes = shape.sharedBytes;
  *static_cast<cudaStream_t*>(stream) = shape.stream;
  isNextFromChevrons = true;
  return cudaSuccess;
}

/// A kernel's handle is the address of its host stub.
WARPDIAL_EXPORT cudaError_t __cudaGetKernel(const void** kernel, const void* function) {
  *kernel = function;
  return cudaSuccess;
}

cudaError_t cudaLaunchKernel(const void* function, dim3 grid, dim3 block, void** arguments, size_t sharedBytes,
                             cudaStream_t stream) {
  const LaunchShape shape{.grid = grid, .block = block, .sharedBytes = sharedBytes, .stream = stream};
  return launch(__func__, function, shape, arguments, false);
}

cudaError_t __cudaLaunchKernel(const void* kernel, dim3 grid, dim3 block, void** arguments, size_t sharedBytes,
                               cudaStream_t stream) {
  return cudaLaunchKernel(kernel, grid, block, arguments, sharedBytes, stream);
}

cudaError_t cudaLaunchCooperativeKernel(const void* function, dim3 grid, dim3 block, void** arguments,
                                        size_t sharedBytes, cudaStream_t stream) {
  const LaunchShape shape{.grid = grid, .block = block, .sharedBytes = sharedBytes, .stream = stream};
  return launch(__func__, function, shape, arguments, true);
}

cudaError_t cudaLaunchKernelExC(const cudaLaunchConfig_t* config, const void* function, void** arguments) {
  std::span<const cudaLaunchAttribute> attributes;
  const cudaError_t error = call([&] { attributes = listOf(given(config).attrs, config->numAttrs); });
  if (error != cudaSuccess) return error;
  const LaunchShape shape{.grid = config->gridDim,
                          .block = config->blockDim,
                          .sharedBytes = config->dynamicSmemBytes,
                          .stream = config->stream,
                          .attributes = attributes};
  return launch(__func__, function, shape, arguments, false);
}

}  // extern "C"
