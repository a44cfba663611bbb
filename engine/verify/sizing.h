// Gives guessed buffers the sizes that a GPU needs for them, and counts the bytes behind a bandwidth.
#pragma once

#include "engine/estimate/timing.h"
#include "engine/plan/plan.h"

namespace warpdial {

/// An experiment whose guessed buffers are as large as a sample of the blocks needs, with its useful bytes counted.
struct SizedExperiment {
  Experiment experiment;
  StepKernels kernels;
  BytesBasis basis = BytesBasis::Problem;
  std::string danger{};  ///< A finding that would make the launch fail or hang.

  Job job() const { return {.experiment = experiment, .kernels = kernels}; }
};

/// Each buffer with the size that the trace saw it need.
Experiment grown(Experiment experiment, const TraceReport& trace);

SizedExperiment sizeFrom(const Plan& plan, const TraceReport& trace);
SizedExperiment sizeForGpu(const Plan& plan, const std::stop_token& stop = {});

}  // namespace warpdial
