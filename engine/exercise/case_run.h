// Runs one case of an exercise on the tracer, and says what went wrong with it.
#pragma once

#include "engine/analysis/report.h"
#include "engine/exercise/answer_build.h"
#include "engine/exercise/judge.h"
#include "engine/experiment/outputs.h"
#include "engine/experiment/profile.h"

namespace warpdial {

class CaseRun {
 public:
  /// `budget` is in warp instructions, for the whole grid. Throws an AnswerFault where a GPU would refuse the launch.
  CaseRun(const Exercise& exercise, const ExerciseCase& one, const AnswerBuild& build, const Profile& profile,
          uint64_t budget, const std::stop_token& stop);

  Job job() const { return {.experiment = experiment_, .kernels = kernels_}; }
  const TraceReport& report() const { return report_; }
  bool hasEnded() const { return !report_.truncated && report_.unfollowed.empty(); }
  bool writes(size_t buffer) const;

  // Each of these two gives a failed mark with no title, or nothing.
  /// The first fault that the tracer found, whatever the result is.
  std::optional<Mark> findFault() const;
  /// The first element that is not as `model`, a run of the same case, left it.
  std::optional<Mark> findDifference(const CaseRun& model, const Exercise& exercise, const std::stop_token& stop) const;

 private:
  Output output(size_t buffer) const;
  std::optional<Writer> lastWriter(size_t buffer, uint64_t byte, const std::stop_token& stop) const;

  Experiment experiment_;
  StepKernels kernels_;
  TraceOptions options_;
  TraceReport report_;
};

}  // namespace warpdial
