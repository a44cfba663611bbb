#include "engine/analysis/traffic.h"

#include <cmath>

#include "engine/analysis/bulk_totals.h"
#include "engine/analysis/sectors.h"
#include "engine/analysis/timed_launches.h"

namespace warpdial {
namespace {

void addFootprint(Footprint& sum, const Footprint& more) {
  sum.loadedBytes += more.loadedBytes;
  sum.storedBytes += more.storedBytes;
}

/// The bytes that the memory system moves to serve an access.
uint64_t bytesMovedFor(const AccessSummary& access) {
  // An image's layout is not published, so what its lanes ask for is all that is known.
  if (access.site.space == Space::Image) return access.laneBytes;
  if (access.site.space == Space::Constant) return access.total.actual * uint64_t{access.site.bytes};
  return access.total.actual * uint64_t{kSectorBytes};
}

/// The bytes of so many blocks, if they are like those that were traced.
double bytesOfBlocks(uint64_t tracedBytes, const TraceReport& report, uint64_t blocks) {
  return static_cast<double>(tracedBytes) * static_cast<double>(blocks) /
         static_cast<double>(std::max<uint64_t>(report.tracedBlocks, 1));
}

/// All but DRAM's.
MemoryTraffic trafficOnChip(const TraceReport& report, uint64_t blocks) {
  MemoryTraffic traffic{.isSampled = report.tracedBlocks < blocks,
                        .isCutShort = report.truncated || !report.unfollowed.empty()};
  for (const AccessSummary& access : report.accesses) {
    const Site& site = access.site;
    const Space space = site.space == Space::Image ? Space::Texture : site.space;
    const auto way = site.operation == Operation::Load ? &Footprint::loadedBytes : &Footprint::storedBytes;
    traffic.asked[space].*way += access.laneBytes;
    if (space != Space::Shared) traffic.moved[space].*way += bytesMovedFor(access);
  }
  // A bulk copy goes between the L2 and shared memory, and asks nothing of the L1.
  for (const BulkSummary& copy : bulkCopiesOf(report)) {
    const bool stores = copy.direction == BulkCopy::Direction::SharedToGlobal;
    if (copy.direction != BulkCopy::Direction::GlobalToShared)
      traffic.asked[Space::Shared].loadedBytes += copy.sharedBytes;
    if (!stores) traffic.asked[Space::Shared].storedBytes += copy.sharedBytes;
    Footprint& moved = traffic.moved[Space::Global];
    (stores ? moved.storedBytes : moved.loadedBytes) += bytesMovedFor(copy.global);
  }
  for (auto* level : {&traffic.asked, &traffic.moved}) {
    for (auto& [space, bytes] : *level) {
      bytes.loadedBytes = std::llround(std::ceil(bytesOfBlocks(bytes.loadedBytes, report, blocks)));
      bytes.storedBytes = std::llround(std::ceil(bytesOfBlocks(bytes.storedBytes, report, blocks)));
    }
  }
  return traffic;
}

/// What the traced blocks do to one buffer, in one direction.
class TracedUse {
 public:
  void add(const AccessSummary& access, uint64_t tracedBlocks) {
    usedBytes_ += access.site.space == Space::Image ? access.laneBytes : access.usedBytes;
    reach_.include(access.reach);
    isReachKnown_ = isReachKnown_ && access.reach.bytes() > 0;
    isOfAllBlocks_ = isOfAllBlocks_ && !access.kept.empty() && access.requests >= tracedBlocks * access.kept.size();
  }

  /// Where all the blocks of a sample go over the same bytes again and again, the rest of the grid will too.
  uint64_t bytesOfGrid(const TraceReport& report, uint64_t blocks, uint64_t bytesOfBuffer) const {
    const bool hasEnded = !report.truncated && report.unfollowed.empty();
    const bool showsReach =
        report.tracedBlocks >= blocks || (report.tracedBlocks > 1 && isOfAllBlocks_ && usedBytes_ >= reach_.bytes());
    uint64_t most = bytesOfBuffer;
    if (isReachKnown_ && hasEnded && showsReach) most = std::min(most, reach_.bytes());
    return std::llround(std::min(bytesOfBlocks(usedBytes_, report, blocks), static_cast<double>(most)));
  }

 private:
  uint64_t usedBytes_ = 0;
  AddressReach reach_;
  bool isReachKnown_ = true;
  bool isOfAllBlocks_ = true;
};

/// By region.
std::map<int, Footprint> footprintsOfBuffers(const TraceReport& report, uint64_t blocks) {
  std::map<int, std::pair<TracedUse, TracedUse>> uses;
  for (const AccessSummary* access : accessesWithBulkCopies(report)) {
    const Site& site = access->site;
    if (site.region == kNoRegion || report.regions[site.region].space != Space::Global) continue;
    auto& [loads, stores] = uses[site.region];
    if (site.operation != Operation::Store) loads.add(*access, report.tracedBlocks);
    if (site.operation != Operation::Load) stores.add(*access, report.tracedBlocks);
  }
  std::map<int, Footprint> footprints;
  for (const auto& [region, use] : uses) {
    const uint64_t size = report.regions[region].bytes;
    footprints[region] = {.loadedBytes = use.first.bytesOfGrid(report, blocks, size),
                          .storedBytes = use.second.bytesOfGrid(report, blocks, size)};
  }
  return footprints;
}

bool staysInL2(const Experiment& experiment, uint64_t l2Bytes) {
  return experiment.warmCache && experiment.bufferBytes() <= l2Bytes;
}

/// What the launches so far have left in an L2 that evicts nothing.
class RoomyL2 {
 public:
  /// The part of the launch's footprint that still reaches DRAM.
  Footprint pass(const TraceReport& report, uint64_t blocks) {
    Footprint dram;
    for (const auto& [region, bytes] : footprintsOfBuffers(report, blocks)) {
      const uint64_t size = report.regions[region].bytes;
      Held& held = held_[region];
      const Footprint fresh{.loadedBytes = std::min(bytes.loadedBytes, size - held.bytes),
                            .storedBytes = std::min(bytes.storedBytes, size - held.writtenBytes)};
      held.bytes = std::min(size, held.bytes + std::max(bytes.loadedBytes, bytes.storedBytes));
      held.writtenBytes += fresh.storedBytes;
      addFootprint(dram, fresh);
    }
    return dram;
  }

 private:
  struct Held {
    uint64_t bytes = 0;
    uint64_t writtenBytes = 0;
  };
  std::map<int, Held> held_;
};

}  // namespace

Footprint MemoryTraffic::throughL1() const {
  Footprint sum;
  for (const auto& [space, bytes] : asked) {
    if (space != Space::Shared && space != Space::Constant) addFootprint(sum, bytes);
  }
  return sum;
}

Footprint MemoryTraffic::throughL2() const {
  Footprint sum;
  for (const auto& [space, bytes] : moved) addFootprint(sum, bytes);
  return sum;
}

MemoryTraffic& MemoryTraffic::operator+=(const MemoryTraffic& other) {
  for (const auto& [space, bytes] : other.asked) addFootprint(asked[space], bytes);
  for (const auto& [space, bytes] : other.moved) addFootprint(moved[space], bytes);
  addFootprint(dram, other.dram);
  isSampled |= other.isSampled;
  isCutShort |= other.isCutShort;
  return *this;
}

Footprint footprintOf(const TraceReport& report, const Launch& launch) {
  return RoomyL2().pass(report, launch.grid.count());
}

Footprint footprintOfLaunches(const TraceReport& report, const Launch& shown) {
  std::map<int, Footprint> buffers = footprintsOfBuffers(report, shown.grid.count());
  for (const OtherLaunch& other : report.otherLaunches) {
    for (const auto& [region, bytes] : footprintsOfBuffers(*other.report, other.blocks))
      addFootprint(buffers[region], bytes);
  }
  Footprint sum;
  for (const auto& [region, bytes] : buffers) {
    const uint64_t size = report.regions[region].bytes;
    addFootprint(sum,
                 {.loadedBytes = std::min(bytes.loadedBytes, size), .storedBytes = std::min(bytes.storedBytes, size)});
  }
  return sum;
}

MemoryTraffic trafficOfBlock(const Experiment& experiment, const TraceReport& report, uint64_t l2Bytes) {
  MemoryTraffic traffic = trafficOnChip(report, 1);
  const Launch& launch = experiment.shown().launch;
  traffic.isSampled = report.tracedBlocks < launch.grid.count();
  if (staysInL2(experiment, l2Bytes)) return traffic;
  const Footprint grid = footprintOf(report, launch);
  traffic.dram = {.loadedBytes = divideUp(grid.loadedBytes, launch.grid.count()),
                  .storedBytes = divideUp(grid.storedBytes, launch.grid.count())};
  return traffic;
}

std::vector<LaunchTraffic> trafficOfLaunches(Job job, const TraceReport& report, uint64_t l2Bytes) {
  const Experiment& experiment = job.experiment;
  const bool fits = experiment.bufferBytes() <= l2Bytes;
  std::vector<LaunchTraffic> launches;
  RoomyL2 l2;
  auto other = report.otherLaunches.begin();
  for (const size_t step : timedLaunches(experiment)) {
    LaunchTraffic launch{.step = step, .kernel = job.kernels[step]->name, .tracedBlocks = report.tracedBlocks};
    const TraceReport* own = &report;
    if (other != report.otherLaunches.end() && other->step == step) {
      own = other->report.get();
      launch.tracedBlocks = other->tracedBlocks;
      ++other;
    }
    const uint64_t blocks = launchAt(experiment, step).launch.grid.count();
    launch.traffic = trafficOnChip(*own, blocks);
    launch.traffic.isSampled = launch.tracedBlocks < blocks;
    if (!fits) l2 = {};
    if (!staysInL2(experiment, l2Bytes)) launch.traffic.dram = l2.pass(*own, blocks);
    launches.push_back(std::move(launch));
  }
  return launches;
}

MemoryTraffic totalTraffic(const std::vector<LaunchTraffic>& launches) {
  MemoryTraffic total;
  for (const LaunchTraffic& launch : launches) total += launch.traffic;
  return total;
}

}  // namespace warpdial
