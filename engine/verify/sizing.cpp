#include "engine/verify/sizing.h"

#include "engine/analysis/limits.h"
#include "engine/analysis/traffic.h"
#include "engine/base/error.h"

namespace warpdial {
namespace {

/// A fault that rests on a guess is only a warning, but the GPU would be given that very guess.
bool endangersGpu(const Finding& finding) {
  using enum FindingKind;
  return std::ranges::count(std::array{OutOfBounds, Misaligned, BadCopy, DivergentBarrier, Trap, Hang}, finding.kind) >
         0;
}

}  // namespace

Experiment grown(Experiment experiment, const TraceReport& trace) {
  for (size_t i = 0; i < experiment.buffers.size() && i < trace.regions.size(); ++i) {
    Buffer& buffer = experiment.buffers[i];
    buffer.rule.count = divideUp(trace.regions[i].bytes, elementBytes(buffer.rule.type));
    buffer.leadBytes = trace.regions[i].leadBytes;
  }
  return experiment;
}

SizedExperiment sizeFrom(const Plan& plan, const TraceReport& trace) {
  SizedExperiment sized{.experiment = grown(plan.experiment, trace),
                        .kernels = plan.kernels,
                        .basis = plan.manifest->isFile() ? BytesBasis::Given : BytesBasis::Problem};
  if (const auto danger = std::ranges::find_if(trace.findings, endangersGpu); danger != trace.findings.end())
    sized.danger = danger->message;
  if (sized.experiment.usefulBytes != 0) return sized;
  const bool whole = !trace.truncated && trace.unfollowed.empty();
  const Footprint footprint = footprintOfLaunches(trace, plan.launch());
  if (whole) {
    sized.experiment.usefulBytes = footprint.loadedBytes + footprint.storedBytes;
    sized.basis = BytesBasis::Traced;
  } else {
    sized.experiment.usefulBytes = sized.experiment.bufferBytes();
    sized.basis = BytesBasis::Buffers;
  }
  return sized;
}

SizedExperiment sizeForGpu(const Plan& plan, const std::stop_token& stop) {
  if (plan.manifest->isBuiltIn()) return {.experiment = plan.experiment, .kernels = plan.kernels};
  if (plan.experiment.guessedPointers)
    fail(
        "a guessed buffer holds pointers, which would lead nowhere on a GPU. Pass flat buffers to have the kernel "
        "timed");
  SizedExperiment sized = sizeFrom(
      plan, traceAndAnalyse(plan.job(),
                            {.stopsWhenCutShort = true, .allowsUntraceable = true, .checksGlobalMemory = false}, stop));
  checkExperiment(sized.experiment, plan.profile);
  return sized;
}

}  // namespace warpdial
