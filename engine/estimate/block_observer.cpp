#include "engine/estimate/block_observer.h"

#include "engine/analysis/costs.h"

namespace warpdial::estimate {
namespace {

constexpr uint64_t kLine = 128;
constexpr uint64_t kSector = 32;

constexpr double kTextureCycles = 8;  // Four lanes a cycle.
constexpr double kConstantCycles = 2;
constexpr double kSharedAtomicCycles = 2;
// Two requests to one sector wait for each other, and neighbouring sectors share a few units of the L2.
constexpr double kPassesOfRoundTrip = 2;
constexpr uint64_t kAtomicRegionBytes = 4096;
constexpr double kPassesAtOnceInRegion = 3;
constexpr uint64_t kLocalBase = uint64_t{1} << 56;

}  // namespace

void MemoryCounts::add(const MemoryCounts& other, double times) {
  using Self = MemoryCounts;
  for (const auto count : {&Self::sharedCycles, &Self::l1Cycles, &Self::constantCycles, &Self::loadRequests,
                           &Self::storeRequests, &Self::sectors, &Self::atomics, &Self::askedBytes})
    this->*count += times * other.*count;
}

BlockObserver::BlockObserver(uint64_t l1Bytes) : sets_(std::clamp<uint64_t>(l1Bytes / kLine / kWays, 1, 4096)) {}

void BlockObserver::beginBlock(uint64_t /*block*/) {
  counts_ = {};
  std::ranges::fill(sets_, std::array<Line, kWays>());
}

unsigned BlockObserver::fetch(Line line) {
  auto& set = sets_[(line.number * 0x9E3779B97F4A7C15 >> 32) * sets_.size() >> 32];
  Line* way = std::ranges::find(set.begin(), set.end() - 1, line.number, &Line::number);
  const unsigned held = way->number == line.number ? way->sectors : 0;
  std::shift_right(set.begin(), way + 1, 1);
  set[0] = {.number = line.number, .sectors = held | line.sectors};
  return line.sectors & ~held;
}

PathStep BlockObserver::onCached(const Site& site, const Request& request) {
  std::array<Line, kWarpSize> lines;
  size_t count = 0;
  forEachLane(request.lanes, [&](unsigned lane) {
    const uint64_t address = request.addresses[lane];
    size_t at = count;
    while (at > 0 && lines[at - 1].number != address / kLine) --at;
    if (at == 0) lines[(at = ++count) - 1].number = address / kLine;
    lines[at - 1].sectors |= 1U << (address % kLine / kSector);
  });
  MemoryCounts& memory = counts_.memory;
  const bool loads = site.operation == Operation::Load;
  const double asked = std::popcount(request.lanes) * site.bytes;
  Flow& flow = counts_.flows[{site.region, !loads}];
  double sectors = 0;
  bool missed = false;
  for (const Line& line : std::span(lines).first(count)) {
    sectors += std::popcount(line.sectors);
    unsigned moved = line.sectors;
    if (loads) moved = fetch(line);
    if (moved == 0) continue;
    missed = true;
    if (loads) {
      ++memory.loadRequests;
    } else {
      ++memory.storeRequests;
    }
    memory.sectors += std::popcount(moved);
    for (const unsigned half : {0U, 1U}) {
      if ((moved >> 2 * half & 3) != 0) flow.chunks.push_back(2 * line.number + half);
    }
  }
  if (site.operation == Operation::Atomic) onAtomic(request);
  flow.usedBytes += std::min(asked, sectors * kSector);
  const double leastCycles = site.space == Space::Global ? 1 : kTextureCycles;
  memory.l1Cycles += std::max({static_cast<double>(count), std::min(asked, sectors * kSector) / kLine, leastCycles});
  allowance -= static_cast<int64_t>(2 * count);
  return {.level = missed ? Level::Beyond : Level::L1, .passes = static_cast<uint8_t>(count)};
}

/// Atomics on one word run in turn, so a sector takes as many passes as the most lanes that hit one of its words.
void BlockObserver::onAtomic(const Request& request) {
  std::map<uint64_t, double> lanesOfWord;
  std::map<uint64_t, double> passesOfSector;
  forEachLane(request.lanes, [&](unsigned lane) {
    double& passes = passesOfSector[request.addresses[lane] / kSector];
    passes = std::max(passes, ++lanesOfWord[request.addresses[lane]]);
  });
  for (const auto& [sector, passes] : passesOfSector) {
    counts_.memory.atomics += passes;
    counts_.atomicsBySector[sector] += std::max(passes, kPassesOfRoundTrip);
    counts_.atomicsBySector[~(sector * kSector / kAtomicRegionBytes)] += passes / kPassesAtOnceInRegion;
  }
  allowance -= static_cast<int64_t>(4 * passesOfSector.size());
}

/// A warp's words of one index share a line, so lanes that differ in their index take a line each.
PathStep BlockObserver::onLocal(const Site& site, const Request& request) {
  Request interleaved = request;
  for (unsigned lane = 0; lane < kWarpSize; ++lane)
    interleaved.addresses[lane] =
        kLocalBase + (uint64_t{request.warp} << 32) + request.addresses[lane] / 4 * kLine + 4 * lane;
  const Site word{.line = site.line, .space = Space::Global, .operation = site.operation, .bytes = 4};
  PathStep step;
  for (unsigned done = 0; done < site.bytes; done += 4) {
    step = onCached(word, interleaved);
    // What a thread stores stays in the L1 for it.
    if (site.operation != Operation::Load)
      forEachLane(request.lanes, [&](unsigned lane) {
        fetch({.number = interleaved.addresses[lane] / kLine, .sectors = 1U << lane / 8});
      });
    for (uint64_t& address : interleaved.addresses) address += kLine;
  }
  return step;
}

void BlockObserver::onRequest(const Site& site, const Request& request) {
  if (--allowance < 0) throw Enough();
  counts_.memory.askedBytes += std::popcount(request.lanes) * site.bytes;
  PathStep step;
  if (site.space == Space::Shared || site.space == Space::Constant) {
    const Cost cost = costOf(site, request);
    double cycles = 1;
    if (site.operation == Operation::Atomic && !site.countsOnly && !site.isLoop()) cycles = kSharedAtomicCycles;
    if (site.space == Space::Constant) {
      if (cost.actual > 1) counts_.memory.constantCycles += kConstantCycles * static_cast<double>(cost.actual);
    } else {
      counts_.memory.sharedCycles += cycles * static_cast<double>(cost.actual + cost.loopLoads);
      if (cost.actual > cost.ideal)
        counts_.conflictCycles[site.line] += cycles * static_cast<double>(cost.actual - cost.ideal);
    }
    step = {.level = Level::Shared, .passes = static_cast<uint8_t>(std::min<uint64_t>(cost.actual, UINT8_MAX))};
  } else if (site.space == Space::Local) {
    step = onLocal(site, request);
  } else {
    step = onCached(site, request);
  }
  if (request.warp != 0 || counts_.path.empty() || counts_.path.size() >= kMaxPathSteps) return;
  PathStep& last = counts_.path.back();
  last = {.instruction = last.instruction, .level = std::max(last.level, step.level), .passes = step.passes};
}

void BlockObserver::onFault(const Fault& fault) {
  counts_.faulted = counts_.faulted || fault.kind < Fault::Kind::SplitBarrier || fault.kind == Fault::Kind::BadCall;
}

bool BlockObserver::onStep(unsigned warp, const ptx::Instruction& instruction, int /*line*/, LaneMask /*lanes*/) {
  if (warp == 0) counts_.path.push_back({.instruction = &instruction});
  return warp == 0 && counts_.path.size() < kMaxPathSteps;
}

BlockCounts BlockObserver::finish() {
  for (auto& [key, flow] : counts_.flows) {
    flow.chunksMoved = static_cast<double>(flow.chunks.size());
    std::ranges::sort(flow.chunks);
    flow.chunks.erase(std::ranges::unique(flow.chunks).begin(), flow.chunks.end());
  }
  return std::move(counts_);
}

}  // namespace warpdial::estimate
