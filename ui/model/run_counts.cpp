#include "ui/model/run_counts.h"

#include <fmt/format.h>
#include <cmath>

#include "engine/analysis/bulk_totals.h"
#include "engine/analysis/sectors.h"
#include "engine/estimate/speed_unit.h"
#include "engine/study/kernel_ranking.h"
#include "ui/model/speed_change.h"

namespace warpdial::ui {
namespace {

using RunCounts = std::vector<RunCount>;

/// "4,096", "268 M"
std::string briefCount(double value) {
  if (value >= 999.5e9) return fmt::format("{:.3g} T", value / 1e12);
  if (value >= 999.5e6) return fmt::format("{:.3g} G", value / 1e9);
  if (value >= 1e6) return fmt::format("{:.3g} M", value / 1e6);
  if (value < 100 && value != std::round(value)) return fmt::format("{:.3g}", value);
  return grouped(std::llround(value));
}

bool isWholeTrace(const TraceReport& trace) { return !trace.truncated && trace.unfollowed.empty(); }

/// A count from the trace, which is not known unless every traced block ran to its end.
RunCount tracedCount(const Scene& scene, RunCount count, double value) {
  const TraceReport& trace = scene.result->trace;
  const uint64_t blocks = scene.launch().grid.count();
  if (!isWholeTrace(trace)) {
    count.words = "not known";
    count.basis = "the trace was cut short";
    return count;
  }
  count.value = value;
  if (!count.basis.empty()) return count;
  count.basis = "traced in every block";
  if (trace.tracedBlocks >= blocks) return count;
  count.basis = fmt::format("traced in {} of {}", grouped(trace.tracedBlocks), counted(blocks, "block"));
  if (!count.growsWithSize) return count;
  count.value =
      std::round(value * static_cast<double>(blocks) / static_cast<double>(std::max<uint64_t>(trace.tracedBlocks, 1)));
  count.basis += ", and scaled to the grid";
  count.isApproximate = true;
  return count;
}

RunCount gridTotal(const Scene& scene, const char* name, const char* help, uint64_t traced,
                   CountUnit unit = CountUnit::Things) {
  return tracedCount(scene, {.name = name, .help = help, .unit = unit, .growsWithSize = true},
                     static_cast<double>(traced));
}

template <typename Term>
uint64_t sumOverAccesses(const Scene& scene, Term term) {
  uint64_t sum = 0;
  for (const AccessSummary& access : scene.result->trace.accesses) sum += term(access);
  return sum;
}

uint64_t excessOf(Cost cost) { return cost.actual - std::min(cost.ideal, cost.actual); }

RunCount findingsCount(const Scene& scene, const char* name, const char* help, Severity severity) {
  // Advice is about costs, which only the sample counts.
  const TraceReport& report = severity == Severity::Advice ? scene.result->trace : scene.checked();
  const uint64_t blocks = scene.launch().grid.count();
  RunCount count{.name = name, .help = help};
  count.value = static_cast<double>(std::ranges::count(report.findings, severity, &Finding::severity));
  count.basis = fmt::format("checked in {} of {}", grouped(report.tracedBlocks), counted(blocks, "block"));
  if (report.tracedBlocks < blocks) count.checkedBlocks = report.tracedBlocks;
  if (severity == Severity::Advice) count.checkedBlocks = RunCount::kWholeGrid;  // Any sample shows an access's cost.
  if (!isWholeTrace(report)) {
    count.basis = "the check was cut short";
    count.checkedBlocks = 0;
  }
  return count;
}

RunCount verdictCount(const Scene& scene) {
  RunCount count =
      findingsCount(scene, "Verdict", "Faults, such as races and overruns, and wrong results", Severity::Error);
  count.unit = CountUnit::Words;
  const auto errors = static_cast<uint64_t>(count.value.value_or(0));
  const bool isWrong = !scene.curve.points.empty() && scene.curve.presentMeasurement().kernelAtFault();
  count.words = "no error";
  if (count.checkedBlocks != RunCount::kWholeGrid) count.words = "no error seen";
  if (count.checkedBlocks == 0) count.words = "incomplete";
  if (errors > 0) count.words = counted(errors, "error");
  if (errors == 0 && isWrong) {
    count.words = "wrong result";
    count.value = 1;
    count.basis = "from running it";
    count.checkedBlocks = 1;  // It does not depend on how much was traced.
  }
  return count;
}

void addTimings(RunCounts& counts, const Scene& scene) {
  const SpeedUnit unit = SpeedUnit::forComparing(*scene.result->plan.manifest, timingOf(scene));
  RunCount time{.name = "Time",
                .help = "Of one launch",
                .unit = CountUnit::Microseconds,
                .growsWithSize = true,
                .words = "not timed"};
  RunCount speed{.name = unit.isBandwidth() ? "Bandwidth" : "Speed",
                 .help = "The bandwidth, or the kernel's own rate where it has one",
                 .unit = CountUnit::Rate,
                 .preference = Desired::More,
                 .words = "not timed"};
  if (const auto timing = timingOf(scene)) {
    time.value = timing->time.microseconds;
    speed.value = unit.of(*timing);
    speed.words = unit.name();
    time.basis = speed.basis = kOriginNames[timing->origin];
    time.isApproximate = speed.isApproximate = timing->origin == Origin::Estimated;
  }
  counts.insert(counts.end(), {time, speed});
}

void addSharedCosts(RunCounts& counts, const Scene& scene) {
  const TraceReport& trace = scene.result->trace;
  double worst = 1;
  for (const AccessSummary& access : trace.accesses) {
    if (costsWavefronts(access.site.space)) worst = std::max(worst, access.worst.ratio());
  }
  const Cost cost = totalCost(trace, costsWavefronts);
  counts.push_back(tracedCount(scene,
                               {.name = "Worst bank conflict",
                                .help = "How many times its ideal wavefronts the costliest shared request takes",
                                .unit = CountUnit::Ways},
                               worst));
  counts.push_back(gridTotal(scene, "Shared wavefronts", "Passes through shared memory", cost.actual));
  counts.back().preference = Desired::LessOfSome;
  counts.push_back(gridTotal(scene, "Conflict wavefronts", "The passes that bank conflicts add", excessOf(cost)));
}

void addGlobalCosts(RunCounts& counts, const Scene& scene) {
  const uint64_t wasted = sumOverAccesses(scene, [](const AccessSummary& access) -> uint64_t {
    if (!costsSectors(access.site.space)) return 0;
    return excessOf({.actual = access.total.actual * kSectorBytes, .ideal = access.usedBytes});
  });
  uint64_t sectors = totalCost(scene.result->trace, costsSectors).actual;
  for (const BulkSummary& copy : bulkCopiesOf(scene.result->trace)) sectors += copy.global.total.actual;
  counts.push_back(
      gridTotal(scene, "Global sectors", "The 32-byte sectors that requests to global memory and TMA touch", sectors));
  counts.push_back(
      gridTotal(scene, "Wasted bytes", "The bytes of those sectors that no lane asked for", wasted, CountUnit::Bytes));
}

/// Only the first steps of the shown block's warps keep their lanes.
RunCount divergenceCount(const Scene& scene) {
  uint64_t active = 0;
  uint64_t lanes = 0;
  bool hasAllSteps = true;
  for (const auto& steps : scene.result->trace.steps) {
    for (const WarpStep& step : steps) active += std::popcount(step.lanes);
    lanes += steps.size() * kWarpSize;
    hasAllSteps = hasAllSteps && steps.size() < kMaxKeptSteps;
  }
  RunCount count{.name = "Lanes at work",
                 .help = "The share of a warp's lanes that run each instruction. Divergence lowers it",
                 .unit = CountUnit::Percent,
                 .preference = Desired::More,
                 .basis = "traced in the shown block",
                 .isApproximate = !hasAllSteps};
  if (!hasAllSteps) count.basis += fmt::format(", over each warp's first {} instructions", grouped(kMaxKeptSteps));
  return tracedCount(scene, count,
                     100 * static_cast<double>(active) / static_cast<double>(std::max<uint64_t>(lanes, 1)));
}

void addInstructions(RunCounts& counts, const Scene& scene) {
  const TraceReport& trace = scene.result->trace;
  uint64_t instructions = 0;
  uint64_t barriers = 0;
  for (const auto& [instruction, times] : trace.issued) {
    instructions += times;
    const bool isBarrier = instruction->opcode == "bar" || instruction->opcode == "barrier";
    if (isBarrier && !instruction->has("warp")) barriers += times;
  }
  const uint64_t warps = std::max<uint64_t>(trace.tracedBlocks * scene.launch().warpsPerBlock(), 1);
  counts.push_back(gridTotal(scene, "Instructions", "Of PTX, one for each warp that runs it", instructions));
  counts.push_back(divergenceCount(scene));
  counts.push_back(tracedCount(scene,
                               {.name = "Barriers a warp",
                                .help = "How often a warp waits at a __syncthreads, on average",
                                .preference = Desired::None},
                               static_cast<double>(barriers) / static_cast<double>(warps)));
}

void addRequests(RunCounts& counts, const Scene& scene) {
  const auto add = [&](const char* name, const char* help, auto accepts) {
    const auto requests = [&](const AccessSummary& access) { return accepts(access.site) ? access.requests : 0; };
    counts.push_back(gridTotal(scene, name, help, sumOverAccesses(scene, requests)));
  };
  add("Global requests", "Loads, stores and atomics of global memory, one for each warp",
      [](const Site& site) { return costsSectors(site.space); });
  add("Local requests", "Loads and stores of a thread's own arrays that are not in registers",
      [](const Site& site) { return site.space == Space::Local; });
  add("Atomic requests", "In any memory, one for each warp",
      [](const Site& site) { return site.operation == Operation::Atomic; });
}

void addResources(RunCounts& counts, const Scene& scene) {
  const Plan& plan = scene.result->plan;
  const KernelResources& resources = plan.kernel->resources;
  const auto add = [&](RunCount count, auto value, const char* basis) {
    count.value = static_cast<double>(value);
    count.basis = basis;
    counts.push_back(std::move(count));
  };
  constexpr const char* kCompiled = "from the compiler";
  constexpr const char* kLaunched = "from the launch";
  add({.name = "Occupancy",
       .help = "The warps that an SM holds, as a share of the most that it could",
       .unit = CountUnit::Percent,
       .preference = Desired::More},
      100 * plan.occupancy.fraction, "computed for the GPU");
  // More of these is worse only if the occupancy falls, which has its own row.
  add({.name = "Registers a thread", .help = "As ptxas assigned them", .preference = Desired::None},
      resources.registers, kCompiled);
  add({.name = "Shared memory a block",
       .help = "Static and dynamic",
       .unit = CountUnit::Bytes,
       .preference = Desired::None},
      resources.staticSharedBytes + plan.launch().sharedBytes, kCompiled);
  add({.name = "Spills a thread", .help = "Registers that did not fit, and are stored", .unit = CountUnit::Bytes},
      resources.spillBytes, kCompiled);
  add({.name = "Threads a block", .help = "The block's size", .preference = Desired::None}, plan.launch().block.count(),
      kLaunched);
  add({.name = "Blocks", .help = "The grid's size", .preference = Desired::None}, plan.launch().grid.count(),
      kLaunched);
}

}  // namespace

std::string RunCount::text() const {
  if (!value || unit == CountUnit::Words) return words;
  // Nothing was scaled where nothing was seen.
  const std::string sign = isApproximate && *value != 0 ? "≈ " : "";
  switch (unit) {
    case CountUnit::Bytes: return sign + formatBytes(std::llround(*value));
    case CountUnit::Microseconds: return sign + formatDuration(*value);
    case CountUnit::Rate: return sign + formatQuantity(*value, words);
    case CountUnit::Percent: return fmt::format("{}{:.3g}%", sign, *value);
    case CountUnit::Ways: return *value == 1 ? "none" : fmt::format("{:.3g}-way", *value);
    default: return sign + briefCount(*value);
  }
}

std::vector<RunCount> countsOf(const Scene& scene) {
  RunCounts counts{verdictCount(scene)};
  addTimings(counts, scene);
  addSharedCosts(counts, scene);
  addGlobalCosts(counts, scene);
  addInstructions(counts, scene);
  counts.push_back(findingsCount(scene, "Warnings", "Findings such as unwritten outputs", Severity::Warning));
  counts.push_back(findingsCount(scene, "Advice findings",
                                 "Findings of advice, such as bank conflicts and uncoalesced accesses",
                                 Severity::Advice));
  addResources(counts, scene);
  addRequests(counts, scene);
  return counts;
}

}  // namespace warpdial::ui
