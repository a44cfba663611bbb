#include "engine/explore/computed.h"

#include <cmath>

#include "engine/analysis/limits.h"
#include "engine/base/error.h"
#include "engine/trace/lazy_buffer.h"

namespace warpdial {
namespace {

constexpr uint64_t kLongTrace = 100'000'000;

Experiment grown(Experiment experiment, const TraceReport& trace) {
  for (size_t i = 0; i < experiment.buffers.size() && i < trace.regions.size(); ++i) {
    Buffer& buffer = experiment.buffers[i];
    buffer.rule.count = divideUp(trace.regions[i].bytes, elementBytes(buffer.rule.type));
    buffer.leadBytes = trace.regions[i].leadBytes;
  }
  return experiment;
}

/// Judged by the first and the last block.
bool fitsBudget(const Plan& plan, uint64_t budget, const std::stop_token& stop) {
  const uint64_t blocks = plan.experiment.launch.grid.count();
  if (blocks > kMaxTracedWarps / plan.experiment.launch.warpsPerBlock()) return false;
  const TraceReport probe = traceAndAnalyse(plan.experiment, *plan.kernel,
                                            {.hurry = true, .tolerant = true, .blocks = {0, blocks - 1}}, stop);
  return !probe.truncated && probe.unfollowed.empty() && probe.work / 2 <= budget / blocks;
}

}  // namespace

SizedExperiment sizeFrom(const Plan& plan, const TraceReport& trace) {
  SizedExperiment sized{grown(plan.experiment, trace), plan.manifest->file ? BytesBasis::Given : BytesBasis::Problem};
  if (trace.hasError() && trace.findings[0].kind != FindingKind::Race) sized.danger = trace.findings[0].message;
  if (sized.experiment.usefulBytes != 0) return sized;
  const bool whole = !trace.truncated && trace.unfollowed.empty();
  const Footprint footprint = footprintOf(trace, plan.experiment.launch);
  sized.experiment.usefulBytes = whole ? footprint.loadedBytes + footprint.storedBytes : sized.experiment.bufferBytes();
  sized.basis = whole ? BytesBasis::Traced : BytesBasis::Buffers;
  return sized;
}

SizedExperiment sizeForGpu(const Plan& plan, const std::stop_token& stop) {
  if (plan.manifest->reference) return {plan.experiment};
  if (plan.experiment.guessedPointers)
    fail(
        "a guessed buffer holds pointers, which would lead nowhere on a GPU. Pass flat buffers to have the kernel "
        "timed");
  SizedExperiment sized =
      sizeFrom(plan, traceAndAnalyse(plan.experiment, *plan.kernel, {.hurry = true, .tolerant = true}, stop));
  checkExperiment(sized.experiment, plan.profile);
  return sized;
}

std::vector<Output> outputsOf(const Plan& plan, const TraceReport& trace) {
  std::vector<Output> outputs;
  for (Buffer& buffer : trace.buffers ? grown(plan.experiment, trace).buffers : std::vector<Buffer>()) {
    outputs.push_back(
        {std::move(buffer), [all = trace.buffers, index = outputs.size()](uint64_t offset, std::span<std::byte> out) {
           (*all)[index].read(offset, out);
         }});
  }
  return outputs;
}

std::optional<std::vector<Output>> outputsWithin(const Plan& plan, uint64_t budget, const std::stop_token& stop) {
  if (!fitsBudget(plan, budget, stop)) return std::nullopt;
  const TraceReport trace =
      traceAndAnalyse(plan.experiment, *plan.kernel,
                      {.allBlocks = true, .tolerant = true, .keepBuffers = true, .totalBudget = 2 * budget}, stop);
  return trace.truncated || !trace.unfollowed.empty() ? std::nullopt : std::optional(outputsOf(plan, trace));
}

std::vector<Output> computeOutputs(const Plan& plan, Gpu* gpu, const Leash& leash) {
  if (gpu == nullptr) {
    const TraceReport trace =
        traceAndAnalyse(plan.experiment, *plan.kernel, {.allBlocks = true, .keepBuffers = true}, leash.stop);
    if (trace.truncated)
      fail("the trace was cut short by its instruction budget, so the buffers are not whole. Make the launch smaller");
    return outputsOf(plan, trace);
  }
  const Experiment experiment = sizeForGpu(plan, leash.stop).experiment;
  auto buffers = gpu->readBack({experiment, *plan.kernel}, leash);
  std::vector<Output> outputs;
  for (const Buffer& buffer : experiment.buffers) {
    const auto asItWas = [buffer](uint64_t offset, std::span<std::byte> out) { buffer.initialBytes(offset, out); };
    outputs.push_back(buffer.readOnly ? Output{buffer, asItWas}
                                      : Output::holding(buffer, std::move(buffers.at(outputs.size()))));
  }
  return outputs;
}

Blame blame(const Plan& plan, const Difference& difference, const std::stop_token& stop) {
  if (!difference.index || !fitsBudget(plan, 10 * kLongTrace, stop)) return {};
  const size_t buffer = plan.experiment.bufferIndex(difference.buffer);
  const std::pair watch(buffer, *difference.index * elementBytes(plan.experiment.buffers[buffer].rule.type));
  const auto writer =
      traceAndAnalyse(plan.experiment, *plan.kernel, {.allBlocks = true, .tolerant = true, .watch = watch}, stop)
          .watched;
  if (!writer) return {{}, "No thread wrote it."};
  const Launch& launch = plan.experiment.launch;
  return {writer, fmt::format("Thread {} of block {} wrote it, on line {}.",
                              formatPosition(launch.block.position(writer->thread), launch.block),
                              formatPosition(launch.grid.position(writer->block), launch.grid), writer->line)};
}

/// The hardware counts an asynchronous copy's writes under another name.
Counters countersOf(const TraceReport& trace) {
  Counters counters{};
  for (const AccessSummary& access : trace.accesses) {
    const Site& site = access.site;
    const bool shared = site.space == Space::Shared;
    counters[0] += access.total.loopLoads;
    if (site.operation == Operation::Atomic || (shared ? site.via == Via::AsyncCopy : site.space != Space::Global))
      continue;
    counters[(shared ? 0 : 2) + static_cast<size_t>(site.operation)] += access.total.actual;
  }
  return counters;
}

std::string Validation::explanation() const {
  if (!traced || !measured || traced == measured) return {};
  if (scaled)
    return "The grid is too large to trace whole, so the traced counts are a sample's, scaled up. Use a smaller launch "
           "for an exact comparison.";
  if (prints)
    return "The hardware also counts the loads and stores that printf makes. Take it out for an exact comparison.";
  const auto side = [](const Counters& counters, size_t first) {
    return std::pair(counters[first], counters[first + 1]);
  };
  if (side(*traced, 2) == side(*measured, 2) && (*measured)[0] >= (*traced)[0] && (*measured)[1] >= (*traced)[1])
    return "The shared counters also count a wavefront that is tried again because other traffic had the L1, so on a "
           "busy SM they read high, and vary from run to run.";
  return "Counts differ where ptxas has moved or removed accesses in a way that the trace does not follow, or where "
         "addresses depend on the order of atomics.";
}

Validation validate(const Plan& plan, Gpu* gpu, const Leash& leash) {
  Validation validation;
  validation.scaled = !fitsBudget(plan, kLongTrace, leash.stop);
  const TraceReport trace = traceAndAnalyse(
      plan.experiment, *plan.kernel, {.allBlocks = !validation.scaled, .hurry = true, .tolerant = true}, leash.stop);
  validation.prints = plan.kernel->module.reachableFrom(plan.kernel->entryName).contains("vprintf");
  validation.problem = trace.truncated ? "the trace was cut short by its instruction budget" : trace.unfollowed;
  if (validation.problem.empty()) {
    const double scale =
        static_cast<double>(plan.experiment.launch.grid.count()) / static_cast<double>(trace.tracedBlocks);
    for (uint64_t& count : validation.traced.emplace(countersOf(trace)))
      count = std::llround(scale * static_cast<double>(count));
  }
  try {
    if (gpu == nullptr) fail("the counters need a GPU");
    validation.measured = gpu->count({sizeForGpu(plan, leash.stop).experiment, *plan.kernel}, leash);
  } catch (const KernelFault&) {
    throw;
  } catch (const Error& error) {
    validation.problem = error.what();
  }
  return validation;
}

}  // namespace warpdial
