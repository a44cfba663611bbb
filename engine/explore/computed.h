// What a kernel computes: on the tracer, or on a GPU.
#pragma once

#include "engine/experiment/outputs.h"
#include "engine/explore/measurement.h"
#include "engine/explore/plan.h"
#include "engine/gpu/gpu.h"

namespace warpdial {

/// With each guessed buffer as large as a sample of the blocks needs, and its useful bytes counted.
struct SizedExperiment {
  Experiment experiment;
  BytesBasis basis = BytesBasis::Problem;
  std::string danger{};  ///< A finding that would make the launch fail or hang.
};
SizedExperiment sizeFrom(const Plan& plan, const TraceReport& trace);
SizedExperiment sizeForGpu(const Plan& plan, const std::stop_token& stop = {});

/// The buffers of a trace that has kept them. They are whole only if it covered the grid.
std::vector<Output> outputsOf(const Plan& plan, const TraceReport& trace);
/// Absent unless the whole grid can be traced in that many warp instructions.
std::optional<std::vector<Output>> outputsWithin(const Plan& plan, uint64_t budget, const std::stop_token& stop = {});
/// By the GPU if there is one, and else by tracing the whole grid. Fails where that is cut short.
std::vector<Output> computeOutputs(const Plan& plan, Gpu* gpu, const Leash& leash);

/// "Thread 3 of block 1 wrote it on line 9." It takes a trace of the whole grid.
struct Blame {
  std::optional<Writer> writer;
  std::string sentence;
};
Blame blame(const Plan& plan, const Difference& difference, const std::stop_token& stop = {});

/// The four counters of the whole grid, traced and measured.
struct Validation {
  std::optional<Counters> traced;
  std::optional<Counters> measured;
  bool scaled = false;  ///< The traced ones are a sample's, scaled to the grid.
  bool prints = false;
  std::string problem;  ///< Why one side is missing.

  /// Why the two sides may differ, if they do.
  std::string explanation() const;
};
Counters countersOf(const TraceReport& trace);
Validation validate(const Plan& plan, Gpu* gpu, const Leash& leash);

}  // namespace warpdial
