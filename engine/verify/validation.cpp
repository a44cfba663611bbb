#include "engine/verify/validation.h"

#include <cmath>

#include "engine/base/error.h"
#include "engine/verify/kernel_outputs.h"
#include "engine/verify/sizing.h"

namespace warpdial {

/// The hardware counts under other names an asynchronous copy's writes, all that a bulk copy moves, and accesses to the
/// shared memory of another block.
Counters countersOf(const TraceReport& trace) {
  Counters counters{};
  for (const AccessSummary& access : trace.accesses) {
    const Site& site = access.site;
    const bool shared = site.space == Space::Shared;
    if (site.via == Via::BulkCopy || site.via == Via::Remote) continue;
    counters[0] += access.total.loopLoads;
    if (site.operation == Operation::Atomic) continue;
    const auto operation = static_cast<size_t>(site.operation);
    if (shared && site.via != Via::AsyncCopy) counters[operation] += access.total.actual;
    if (site.space == Space::Global) counters[2 + operation] += access.total.actual;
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

Validation validate(const Plan& plan, Gpu* gpu, const LaunchLimit& limit) {
  Validation validation;
  constexpr uint64_t kBudget = 100'000'000;
  validation.scaled = !fitsBudget(plan, kBudget, limit.stop);
  const TraceReport trace = traceAndAnalyse(plan.job(),
                                            {.allBlocks = !validation.scaled,
                                             .stopsWhenCutShort = true,
                                             .allowsUntraceable = true,
                                             .checksGlobalMemory = false},
                                            limit.stop);
  validation.prints = plan.kernel->module.reachableFrom(plan.kernel->entryName).contains("vprintf");
  validation.problem = trace.unfollowed;
  if (trace.truncated) validation.problem = "the trace was cut short by its instruction budget";
  if (validation.problem.empty()) {
    const double scale = static_cast<double>(plan.launch().grid.count()) / static_cast<double>(trace.tracedBlocks);
    for (uint64_t& count : validation.traced.emplace(countersOf(trace)))
      count = std::llround(scale * static_cast<double>(count));
  }
  try {
    if (gpu == nullptr) fail("the counters need a GPU");
    validation.measured = gpu->count(sizeForGpu(plan, limit.stop).job(), limit);
  } catch (const KernelFault&) {
    throw;
  } catch (const Error& error) {
    validation.problem = error.what();
  }
  return validation;
}

}  // namespace warpdial
