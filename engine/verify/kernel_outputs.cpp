#include "engine/verify/kernel_outputs.h"

#include "engine/base/error.h"
#include "engine/trace/device_memory.h"
#include "engine/verify/sizing.h"

namespace warpdial {

bool fitsBudget(const Plan& plan, uint64_t budget, const std::stop_token& stop) {
  const uint64_t blocks = plan.launch().grid.count();
  if (blocks > kMaxTracedWarps / plan.launch().warpsPerBlock()) return false;
  const TraceReport probe = traceAndAnalyse(plan.job(),
                                            {.stopsWhenCutShort = true,
                                             .allowsUntraceable = true,
                                             .totalBudget = budget,
                                             .blocks = {0, blocks - 1},
                                             .checksGlobalMemory = false},
                                            stop);
  return !probe.truncated && probe.unfollowed.empty() && probe.work / probe.tracedBlocks <= budget / blocks;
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
  const auto writer =
      traceAndAnalyse(plan.job(),
                      {.allBlocks = true, .allowsUntraceable = true, .watch = watch, .checksGlobalMemory = false}, stop)
          .watched;
  if (!writer) return {.sentence = "No thread wrote it."};
  const Launch& launch = plan.launch();
  return {.writer = writer,
          .sentence = fmt::format("Thread {} of block {} wrote it, on line {}.",
                                  formatPosition(launch.block.position(writer->thread), launch.block),
                                  formatPosition(launch.grid.position(writer->block), launch.grid), writer->line)};
}

}  // namespace warpdial
