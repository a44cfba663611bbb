#include "app/traffic_output.h"

#include "engine/analysis/bulk_totals.h"
#include "engine/analysis/timed_launches.h"
#include "engine/analysis/traffic.h"
#include "engine/base/error.h"
#include "engine/base/table.h"
#include "engine/estimate/launch_plan.h"

namespace warpdial::app {
namespace {

Footprint inSharedMemory(const MemoryTraffic& traffic) {
  const auto shared = traffic.asked.find(Space::Shared);
  if (shared == traffic.asked.end()) return {};
  return shared->second;
}

/// No trace shows what the caches catch, so the L2's and DRAM's bytes are never counted.
Json trafficJson(const MemoryTraffic& traffic) {
  const auto level = [](const Footprint& bytes, bool isCounted) {
    return Json{{"loaded_bytes", bytes.loadedBytes},
                {"stored_bytes", bytes.storedBytes},
                {"origin", isCounted ? "counted" : "estimated"}};
  };
  const bool isCounted = !traffic.isSampled && !traffic.isCutShort;
  return {{"shared", level(inSharedMemory(traffic), isCounted)},
          {"l1", level(traffic.throughL1(), isCounted)},
          {"l2", level(traffic.throughL2(), false)},
          {"dram", level(traffic.dram, false)}};
}

std::vector<std::string> trafficRow(const std::string& name, const std::string& grid, const MemoryTraffic& traffic) {
  const auto cell = [&](std::string_view sign, const Footprint& bytes) {
    if (bytesBothWays(bytes) == 0) return std::string("0");
    return fmt::format("{}{}", traffic.isCutShort ? "≥ " : sign, formatBytes(bytesBothWays(bytes)));
  };
  const std::string_view about = traffic.isSampled ? "≈ " : "";
  return {name,
          grid,
          cell(about, inSharedMemory(traffic)),
          cell(about, traffic.throughL1()),
          cell("≤ ", traffic.throughL2()),
          cell("≈ ", traffic.dram)};
}

}  // namespace

void addTraffic(Json& json, const Result& result) {
  const Plan& plan = result.plan;
  if (!result.trace.unfollowed.empty() || !plan.manifest->launchesKernel()) return;
  // Of most of a program's launches, only a summary is kept.
  const auto lacksRegion = [&](const AccessSummary* access) {
    return access->site.region >= std::ssize(result.trace.regions);
  };
  if (std::ranges::any_of(accessesWithBulkCopies(result.trace), lacksRegion)) return;
  const std::vector<LaunchTraffic> launches = trafficOfLaunches(plan.job(), result.trace, plan.profile.l2Bytes);
  json["traffic"] = trafficJson(totalTraffic(launches));
  if (launches.size() < 2) return;
  for (const LaunchTraffic& one : launches) {
    const Launch& launch = launchAt(plan.experiment, one.step).launch;
    json["timed_launches"].push_back({{"kernel", one.kernel},
                                      {"grid", launch.grid},
                                      {"block", launch.block},
                                      {"shown", one.step == plan.experiment.shownStep},
                                      {"traced_blocks", one.tracedBlocks},
                                      {"traffic", trafficJson(one.traffic)}});
  }
}

void printTraffic(const Result& result) {
  const Plan& plan = result.plan;
  if (!result.trace.unfollowed.empty() || !hasRungOfLaunches(*plan.manifest)) return;
  const std::vector<LaunchTraffic> launches = trafficOfLaunches(plan.job(), result.trace, plan.profile.l2Bytes);
  Table table{{"launch", "grid", "shared", "L1", "L2", "DRAM"}};
  table.reserve(launches.size() + 2);
  for (const LaunchTraffic& one : launches)
    table.push_back(trafficRow(one.kernel, formatExtent(launchAt(plan.experiment, one.step).launch.grid), one.traffic));
  if (launches.size() > 1) table.push_back(trafficRow("in all", "", totalTraffic(launches)));
  fmt::print("\nBytes moved (counted, but estimated where there is a sign):\n{}", alignColumns(table, "  "));
}

}  // namespace warpdial::app
