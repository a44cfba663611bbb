// What a kernel computes: on the tracer, or on a GPU.
#pragma once

#include "engine/experiment/outputs.h"
#include "engine/gpu/gpu.h"
#include "engine/plan/plan.h"

namespace warpdial {

/// Whether the whole grid can be traced in that many warp instructions, judged by its first and its last block.
bool fitsBudget(const Plan& plan, uint64_t budget, const std::stop_token& stop);

/// The buffers of a trace that has kept them. They are whole only if it covered the grid.
std::vector<Output> outputsOf(const Plan& plan, const TraceReport& trace);
/// The outputs from a trace. Absent unless the whole grid can be traced in that many warp instructions.
std::optional<std::vector<Output>> outputsWithin(const Plan& plan, uint64_t budget, const std::stop_token& stop = {});
/// Computes the outputs on the GPU if there is one, or else by tracing the whole grid. Fails if that trace is cut
/// short.
std::vector<Output> computeOutputs(const Plan& plan, Gpu* gpu, const LaunchLimit& limit);

/// "Thread 3 of block 1 wrote it on line 9." It takes a trace of the whole grid.
struct LastWrite {
  std::optional<Writer> writer;
  std::string sentence;
};
LastWrite findLastWrite(const Plan& plan, const Difference& difference, const std::stop_token& stop = {});

}  // namespace warpdial
