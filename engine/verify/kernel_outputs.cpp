#include "engine/verify/kernel_outputs.h"

#include "engine/analysis/timed_launches.h"
#include "engine/base/error.h"
#include "engine/trace/device_memory.h"
#include "engine/verify/sizing.h"

namespace warpdial {

bool fitsBudget(const Plan& plan, uint64_t budget, const std::stop_token& stop) {
  const uint64_t blocks = plan.launch().grid.count();
  for (const size_t step : timedLaunches(plan.experiment)) {
    const Launch& launch = launchAt(plan.experiment, step).launch;
    if (launch.grid.count() > kMaxTracedWarps / launch.warpsPerBlock()) return false;
  }
  const TraceReport probe = traceAndAnalyse(plan.job(),
                                            {.stopsWhenCutShort = true,
                                             .allowsUntraceable = true,
                                             .totalBudget = budget,
                                             .blocks = {0, blocks - 1},
                                             .checksGlobalMemory = false},
                                            stop);
  const double others = workOfOtherLaunches(probe);
  if (probe.truncated || !probe.unfollowed.empty() || others > static_cast<double>(budget)) return false;
  return probe.work / probe.tracedBlocks <= (budget - static_cast<uint64_t>(others)) / blocks;
}

std::vector<Output> outputsOf(const Plan& plan, const TraceReport& trace) {
  std::vector<Output> outputs;
  if (!trace.memory) return outputs;
  for (Buffer& buffer : grown(plan.experiment, trace).buffers) {
    const auto read = [memory = trace.memory, index = outputs.size()](uint64_t offset, std::span<std::byte> out) {
      memory->global(index).read(offset, out);
    };
    outputs.push_back({.buffer = std::move(buffer), .read = read});
  }
  return outputs;
}

std::optional<std::vector<Output>> outputsWithin(const Plan& plan, uint64_t budget, const std::stop_token& stop) {
  if (!fitsBudget(plan, budget, stop)) return std::nullopt;
  const TraceReport trace = traceAndAnalyse(plan.job(),
                                            {.allBlocks = true,
                                             .allowsUntraceable = true,
                                             .keepBuffers = true,
                                             .totalBudget = 2 * budget,
                                             .checksGlobalMemory = false},
                                            stop);
  if (trace.truncated || !trace.unfollowed.empty()) return std::nullopt;
  return outputsOf(plan, trace);
}

std::vector<Output> computeOutputs(const Plan& plan, Gpu* gpu, const LaunchLimit& limit) {
  if (gpu == nullptr) {
    const TraceReport trace =
        traceAndAnalyse(plan.job(), {.allBlocks = true, .keepBuffers = true, .checksGlobalMemory = false}, limit.stop);
    if (trace.truncated)
      fail("the trace was cut short by its instruction budget, so the buffers are not whole. Make the launch smaller");
    return outputsOf(plan, trace);
  }
  const SizedExperiment sized = sizeForGpu(plan, limit.stop);
  auto buffers = gpu->readBack(sized.job(), limit);
  std::vector<Output> outputs;
  for (const Buffer& buffer : sized.experiment.buffers) {
    const auto asItWas = [buffer](uint64_t offset, std::span<std::byte> out) { buffer.initialBytes(offset, out); };
    if (buffer.readOnly) {
      outputs.push_back({.buffer = buffer, .read = asItWas});
    } else {
      outputs.push_back(Output::holding(buffer, std::move(buffers.at(outputs.size()))));
    }
  }
  return outputs;
}

LastWrite findLastWrite(const Plan& plan, const Difference& difference, const std::stop_token& stop) {
  constexpr uint64_t kBudget = 1'000'000'000;
  if (!difference.index || !fitsBudget(plan, kBudget, stop)) return {};
  const size_t buffer = plan.experiment.bufferIndex(difference.buffer);
  const std::pair watch(buffer, *difference.index * elementBytes(plan.experiment.buffers[buffer].rule.type));
  const TraceReport trace = traceAndAnalyse(
      plan.job(), {.allBlocks = true, .allowsUntraceable = true, .watch = watch, .checksGlobalMemory = false}, stop);
  std::optional<Writer> writer = trace.watched;
  size_t step = plan.experiment.shownStep;
  for (const OtherLaunch& other : trace.otherLaunches) {
    if (!other.report->watched || (writer && other.step < step)) continue;
    writer = other.report->watched;
    step = other.step;
  }
  if (!writer) return {.sentence = "No thread wrote it."};
  const Launch& launch = launchAt(plan.experiment, step).launch;
  std::string who =
      fmt::format("Thread {} of block {}", formatPosition(launch.block.position(writer->thread), launch.block),
                  formatPosition(launch.grid.position(writer->block), launch.grid));
  if (!trace.otherLaunches.empty()) who += " of " + plan.kernels[step]->name;
  LastWrite last{.writer = writer, .sentence = fmt::format("{} wrote it, on line {}.", who, writer->line)};
  if (step != plan.experiment.shownStep) last.writer.reset();
  return last;
}

}  // namespace warpdial
