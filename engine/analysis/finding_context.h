// All that it takes to put what a trace saw into words.
#pragma once

#include "engine/analysis/array_names.h"
#include "engine/analysis/guess_flow.h"
#include "engine/analysis/report.h"

namespace warpdial {

class FindingContext {
 public:
  /// The report must have its regions and accesses, and be of the job's shown launch.
  FindingContext(Job ownJob, const trace::Code& ownCode, const TraceReport& ownReport, const trace::GlobalMap& globals)
      : job(ownJob),
        launch(ownJob.experiment.shown().launch),
        code(ownCode),
        report(ownReport),
        names(ownJob, ownReport.regions),
        globals_(&globals) {}

  /// It is made when it is first wanted, as most kernels have no fault.
  GuessFlow& guesses() {
    if (!guesses_) guesses_.emplace(job, code, report.regions, *globals_);
    return *guesses_;
  }
  /// The guesses among the launch's own shape.
  Guesses guessedShape() const {
    return {.values = {}, .contents = {}, .block = job.experiment.guessed.block, .grid = job.experiment.guessed.grid};
  }

  std::string thread(unsigned index) const { return formatPosition(launch.block.position(index), launch.block); }
  std::string block(uint64_t index) const { return formatPosition(launch.grid.position(index), launch.grid); }
  /// "5 of block 2", to follow the word "thread".
  std::string who(unsigned threadIndex, uint64_t blockIndex) const {
    return thread(threadIndex) + " of block " + block(blockIndex);
  }

  /// In bytes from the region's start. It is negative before that.
  int64_t offsetIn(int region, uint64_t address) const {
    return static_cast<int64_t>(address - report.regions[region].base);
  }

  Job job;
  const Launch& launch;
  const trace::Code& code;
  const TraceReport& report;
  ArrayNames names;

 private:
  const trace::GlobalMap* globals_;
  std::optional<GuessFlow> guesses_;
};

/// "reads", "writes" or "updates"
inline std::string_view verbOf(Operation operation) {
  return std::array{"reads", "writes", "updates"}[static_cast<size_t>(operation)];
}

}  // namespace warpdial
