// What a stream or a graph's node does. Work runs as soon as it is queued, and only its time is kept in order.
#pragma once

#include <variant>

#include "engine/program/runtime/call.h"

namespace warpdial::runtime {

struct Graph;

struct KernelWork {
  const void* function = nullptr;  ///< The host's stub. A script's kernel has none.
  protocol::RunKernel request{};   ///< Without its place on the timeline.
};

/// Both boxes have one shape, and either may be in the host's memory.
struct CopyWork {
  protocol::Box to{};
  protocol::Box from{};
  cudaMemcpyKind direction = cudaMemcpyDefault;
};

struct FillWork {
  protocol::Box to{};
  std::string pattern{};
};

struct HostWork {
  cudaHostNodeParams function{};
};

inline HostWork hostWork(const cudaHostNodeParams& function) {
  require(function.fn != nullptr, "the host function is null");
  return {.function = function};
}

struct RecordWork {
  cudaEvent_t event = nullptr;
};

struct WaitWork {
  cudaEvent_t event = nullptr;
};

struct ChildWork {
  std::shared_ptr<Graph> graph{};
};

/// A graph's memory is allocated when its node is made, so that it has one address in every launch.
struct AllocateWork {
  cudaMemAllocNodeParams parameters{};
};

struct FreeWork {
  void* pointer = nullptr;
};

using Work = std::variant<std::monostate, KernelWork, CopyWork, FillWork, HostWork, RecordWork, WaitWork, ChildWork,
                          AllocateWork, FreeWork>;

/// Runs the work in that stream, or adds it to the graph that the stream is capturing.
void submit(cudaStream_t handle, const Work& work);

/// Runs work that may start at `queued`. The result is when it ends, in microseconds.
double perform(const Work& work, protocol::Queued queued);

// Each of these gives the work's duration.
double runKernel(const KernelWork& work, protocol::Queued queued);
double runCopy(const CopyWork& work, protocol::Queued queued);
double runFill(const FillWork& work, protocol::Queued queued);

}  // namespace warpdial::runtime
