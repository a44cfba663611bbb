#include "engine/analysis/timed_launches.h"

#include <numeric>

#include "engine/analysis/launch_trace.h"
#include "engine/base/error.h"
#include "engine/experiment/tensor_map_argument.h"

namespace warpdial {
namespace {

constexpr uint64_t kBlocksOfSmallLaunch = 32;
constexpr uint64_t kWarpsOfSmallLaunch = 256;

bool isSameArgument(const Argument& one, const Argument& other) {
  if (one.name != other.name || one.value.index() != other.value.index()) return false;
  const auto equals = [&]<typename Value>(const Value& value) {
    if constexpr (std::is_arithmetic_v<Value>) {
      return value == std::get<Value>(other.value);
    } else {
      return value.buffer == std::get<Value>(other.value).buffer;
    }
  };
  return one.name == "chunk" || std::visit(equals, one.value);
}

/// Calls `visit` with each pointer among the kernel's parameters, and the buffer that it gets.
void forEachPointer(Job job, size_t step, const std::function<void(const Parameter&, size_t buffer)>& visit) {
  const std::vector<Parameter>& parameters = job.kernels[step]->parameters;
  const LaunchStep& launch = launchAt(job.experiment, step);
  for (size_t position = 0; position < parameters.size(); ++position) {
    for (const Parameter& leaf : parameters[position].leaves()) {
      const Argument* argument = launch.findArgument(leaf.name);
      if (argument == nullptr) argument = launch.findArgument(std::to_string(position));
      if (argument == nullptr) continue;
      if (const auto* value = std::get_if<BufferValue>(&argument->value)) visit(leaf, value->buffer);
    }
  }
}

double workOfGrid(const TraceReport& sample, uint64_t blocks) {
  return static_cast<double>(sample.work) * static_cast<double>(blocks) /
         static_cast<double>(std::max<uint64_t>(sample.tracedBlocks, 1));
}

/// Judged by each launch's first block.
bool earlierLaunchesFit(Job job, const TraceOptions& options, const std::stop_token& stop) {
  trace::DeviceMemory scratch(job);
  const TraceOptions probe{
      .blockBudget = options.blockBudget, .totalBudget = options.totalBudget, .blocks = {0}, .onlyComputes = true};
  double work = 0;
  for (const size_t step : timedLaunches(job.experiment)) {
    if (step >= job.experiment.shownStep) break;
    const Launch& launch = launchAt(job.experiment, step).launch;
    if (launch.grid.count() > kMaxTracedWarps / launch.warpsPerBlock()) return false;
    work += workOfGrid(LaunchTrace(scratch, job, step, probe, stop).run(), launch.grid.count());
    if (work > static_cast<double>(options.totalBudget)) return false;
  }
  return true;
}

}  // namespace

const LaunchStep& launchAt(const Experiment& experiment, size_t step) {
  return std::get<LaunchStep>(experiment.steps[step]);
}

std::vector<size_t> timedLaunches(const Experiment& experiment) {
  if (!experiment.timesAllSteps) return {experiment.shownStep};
  std::vector<size_t> steps;
  for (size_t step = 0; step < experiment.steps.size(); ++step) {
    const auto* launch = std::get_if<LaunchStep>(&experiment.steps[step]);
    if (launch != nullptr && !launch->skipped) steps.push_back(step);
  }
  return steps;
}

bool timesSeveralLaunches(const Experiment& experiment) { return timedLaunches(experiment).size() > 1; }

std::optional<size_t> repeatedStep(const Experiment& experiment, size_t step) {
  const LaunchStep& launch = launchAt(experiment, step);
  for (size_t earlier = 0; earlier < step; ++earlier) {
    const auto* other = std::get_if<LaunchStep>(&experiment.steps[earlier]);
    if (other != nullptr && other->module == launch.module && other->kernel == launch.kernel &&
        other->launch == launch.launch &&
        std::ranges::equal(other->namedArguments(), launch.namedArguments(), isSameArgument))
      return earlier;
  }
  return std::nullopt;
}

std::vector<size_t> writableBuffers(Job job, size_t step) {
  std::vector<size_t> buffers;
  forEachPointer(job, step, [&](const Parameter& parameter, size_t buffer) {
    const Buffer& given = job.experiment.buffers[buffer];
    if (tensorMapIn(given)) {
      buffers.push_back(given.pointers.front().target.buffer);
    } else if (!parameter.readOnly) {
      buffers.push_back(buffer);
    }
  });
  return buffers;
}

void checkPlaces(Job job) {
  const auto isPageable = [](const Buffer& buffer) { return buffer.place == Place::Pageable; };
  if (std::ranges::none_of(job.experiment.buffers, isPageable)) return;
  for (const size_t step : timedLaunches(job.experiment)) {
    forEachPointer(job, step, [&](const Parameter& /*parameter*/, size_t index) {
      const Buffer& buffer = job.experiment.buffers[index];
      if (isPageable(buffer))
        fail("{} is handed '{}', which is pageable host memory. Pin it, or copy it to the device first",
             job.kernels[step]->name, buffer.name);
    });
  }
}

std::vector<uint64_t> blocksIfSmall(const Launch& launch) {
  const uint64_t count = launch.grid.count();
  if (count > kBlocksOfSmallLaunch || count * launch.warpsPerBlock() > kWarpsOfSmallLaunch) return {};
  std::vector<uint64_t> blocks(count);
  std::iota(blocks.begin(), blocks.end(), 0);
  return blocks;
}

bool makeInput(trace::DeviceMemory& memory, Job job, size_t step, const TraceOptions& options,
               const std::stop_token& stop) {
  const Experiment& experiment = job.experiment;
  if (options.allBlocks || !timesSeveralLaunches(experiment)) return runSteps(memory, job, 0, step, options, stop);
  bool isWhole = true;
  for (size_t earlier = 0; earlier < step; ++earlier) {
    const auto* launch = std::get_if<LaunchStep>(&experiment.steps[earlier]);
    const bool isLeftOut = launch != nullptr && blocksIfSmall(launch->launch).empty();
    if (isLeftOut || !runSteps(memory, job, earlier, earlier + 1, options, stop)) isWhole = false;
  }
  return isWhole;
}

bool makeWholeInput(trace::DeviceMemory& memory, Job job, const TraceOptions& options, const std::stop_token& stop) {
  TraceOptions chosen = options;
  chosen.allBlocks = !timesSeveralLaunches(job.experiment) || earlierLaunchesFit(job, options, stop);
  return makeInput(memory, job, job.experiment.shownStep, chosen, stop);
}

BlockTally tallyBlocks(const TraceReport& report, const Launch& shown) {
  BlockTally tally{.traced = std::min(report.tracedBlocks, shown.grid.count()), .all = shown.grid.count()};
  for (const OtherLaunch& other : report.otherLaunches) {
    tally.traced += std::min(other.tracedBlocks, other.blocks);
    tally.all += other.blocks;
  }
  return tally;
}

double workOfOtherLaunches(const TraceReport& report) {
  double work = 0;
  for (const OtherLaunch& other : report.otherLaunches) work += workOfGrid(*other.report, other.blocks);
  return work;
}

}  // namespace warpdial
