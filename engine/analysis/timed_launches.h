// The launches of an experiment that are timed together, and how each comes by the input that the earlier ones make.
#pragma once

#include "engine/analysis/report.h"

namespace warpdial {

const LaunchStep& launchAt(const Experiment& experiment, size_t step);

/// The steps whose kernels run within the time, in order.
std::vector<size_t> timedLaunches(const Experiment& experiment);
bool timesSeveralLaunches(const Experiment& experiment);

/// The first earlier step that launches the same kernel in the same way, though perhaps on another chunk.
std::optional<size_t> repeatedStep(const Experiment& experiment, size_t step);

/// The buffers that the step's kernel is handed, and does not promise to leave alone.
std::vector<size_t> writableBuffers(Job job, size_t step);

/// Fails where a timed kernel is handed pageable memory, at which a GPU would fault.
void checkPlaces(Job job);

/// A small launch is traced whole while a slider moves. Any other gets the usual sample, for which this is empty.
std::vector<uint64_t> blocksIfSmall(const Launch& launch);

/// Runs the steps before `step` as a trace with these options does, but leaves out the launches that it only samples.
/// False if some input is therefore missing, or a launch was cut short.
bool makeInput(trace::DeviceMemory& memory, Job job, size_t step, const TraceOptions& options,
               const std::stop_token& stop);

/// Runs all the steps before the shown one whole, unless a sample shows that they are over the options' total budget.
/// It then runs only the small ones. False if some input is missing.
bool makeWholeInput(trace::DeviceMemory& memory, Job job, const TraceOptions& options, const std::stop_token& stop);

struct BlockTally {
  uint64_t traced = 0;
  uint64_t all = 0;

  bool isWhole() const { return traced >= all; }
};
/// Of the shown launch and the others together.
BlockTally tallyBlocks(const TraceReport& report, const Launch& shown);

/// The warp instructions of all the blocks of the other launches, if they are like those that were traced.
double workOfOtherLaunches(const TraceReport& report);

}  // namespace warpdial
