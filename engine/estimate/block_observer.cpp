#include "engine/estimate/block_observer.h"

#include "engine/analysis/banks.h"
#include "engine/analysis/sectors.h"

namespace warpdial::estimate {
namespace {

constexpr unsigned kImagePasses = 8;  // Four lanes a cycle.
constexpr unsigned kTexturePasses = 4;
constexpr unsigned kLinesInPass = 4;  // The L1 looks up this many at a time.
// Two requests to one line wait for each other, and neighbouring lines share a few units of the L2.
constexpr double kPassesOfRoundTrip = 1.6;
struct AtomicRegion {
  uint64_t bytes = 0;
  double units = 1;
};
constexpr std::array<AtomicRegion, 3> kAtomicRegions{
    {{.bytes = kLineBytes, .units = 1}, {.bytes = 1024, .units = 1.3}, {.bytes = 4096, .units = 2.9}}};
constexpr uint64_t kLocalBase = uint64_t{1} << 56;
constexpr size_t kFirstTableSize = 256;

size_t hashOfLine(uint64_t number) { return number * 0x9E3779B97F4A7C15 >> 32; }

/// The L1 has the banks of shared memory, so lines that are wanted at the same word take a pass each.
unsigned mostLinesInBank(std::span<const LineUse> uses) {
  // Bit `bank` of atLeast[i] is set once more than i lines are wanted there.
  std::array<uint32_t, kWarpSize> atLeast{};
  unsigned most = 0;
  for (const LineUse& use : uses) {
    uint32_t carried = use.words;
    for (unsigned depth = 0; carried != 0; ++depth) {
      const uint32_t taken = atLeast[depth];
      atLeast[depth] |= carried;
      carried &= taken;
      most = std::max(most, depth + 1);
    }
  }
  return most;
}

}  // namespace

BlockObserver::BlockObserver(const MachineGraph& graph, unsigned warps)
    : graph_(graph), warps_(warps), syncs_(graph, block_), hasWgmma_(graph.has(MachineKind::WarpgroupProduct)) {}

void BlockObserver::follow(uint64_t block, unsigned rank) {
  followed_ = block;
  rank_ = rank;
  block_ = {};
  copiedFrom_.clear();
  if (recordsSyncs()) syncs_.startBlock(static_cast<unsigned>(warps_.size()), rank);
  block_.passes.resize(warps_.size());
  std::ranges::fill(warps_, WarpState());
  runs_.assign(followsWarps ? graph_.ptxLines() : 0, {});
  lineTable_.assign(kFirstTableSize, 0);
}

uint32_t BlockObserver::indexOfLine(uint64_t number, int region) {
  std::vector<TouchedLine>& lines = block_.lines;
  const auto slotOf = [&](uint64_t wanted) -> uint32_t& {
    const size_t mask = lineTable_.size() - 1;
    size_t at = hashOfLine(wanted) & mask;
    while (lineTable_[at] != 0 && lines[lineTable_[at] - 1].number != wanted) at = (at + 1) & mask;
    return lineTable_[at];
  };
  if (2 * lines.size() >= lineTable_.size()) {
    lineTable_.assign(4 * lineTable_.size(), 0);
    for (uint32_t index = 0; index < lines.size(); ++index) slotOf(lines[index].number) = index + 1;
  }
  uint32_t& slot = slotOf(number);
  if (slot == 0) {
    lines.push_back({.number = number, .region = region});
    slot = static_cast<uint32_t>(lines.size());
  }
  return slot - 1;
}

void BlockObserver::onCached(const Site& site, const Request& request, TracedAccess& access) {
  std::array<uint64_t, kWarpSize> numbers{};
  std::array<LineUse, kWarpSize> uses;
  size_t count = 0;
  uint64_t highest = 0;
  const auto wordsOfLane = static_cast<unsigned>(divideUp(site.bytes, kWordBytes));
  forEachLane(request.lanes, [&](unsigned lane) {
    const uint64_t address = request.addresses[lane];
    const uint64_t number = address / kLineBytes;
    size_t at = number > highest ? 0 : count;
    while (at > 0 && numbers[at - 1] != number) --at;
    if (at == 0) numbers[(at = ++count) - 1] = number;
    highest = std::max(highest, number);
    uses[at - 1].words |= firstLanes(wordsOfLane) << (address % kLineBytes / kWordBytes);
  });
  const bool writes = site.operation != Operation::Load;
  int words = 0;
  for (size_t index = 0; index < count; ++index) {
    uses[index].line = indexOfLine(numbers[index], site.region);
    block_.lines[uses[index].line].words[writes ? 1 : 0] |= uses[index].words;
    words += std::popcount(uses[index].words);
  }
  block_.usedBytes[{site.region, writes}] +=
      std::min<double>(std::popcount(request.lanes) * site.bytes, words * kWordBytes);
  allowance -= static_cast<int64_t>(2 * count);
  if (site.operation == Operation::Atomic) onAtomic(request, access);
  if (!followsWarps) return;

  const std::span<const LineUse> used = std::span(uses).first(count);
  block_.uses.insert(block_.uses.end(), used.begin(), used.end());
  access.useCount += count;
  // An image lies in tiles whose layout is not published, so its rows' lines and banks say nothing.
  if (site.space == Space::Image) {
    access.passes = kImagePasses;
    return;
  }
  unsigned least = wordsOfLane;
  // A group of lanes that needs a second sector takes half as long again.
  if (site.space == Space::Texture)
    least = std::max<unsigned>(kTexturePasses, (kTexturePasses + costOf(site, request).actual) / 2);
  access.passes += static_cast<float>(
      std::max({mostLinesInBank(used), static_cast<unsigned>(divideUp(count, kLinesInPass)), least}));
}

/// Atomics on one word run in turn, so a sector or a line takes as many passes as the most lanes that hit one word.
void BlockObserver::onAtomic(const Request& request, TracedAccess& access) {
  std::map<uint64_t, double> lanesOfWord;
  std::map<uint64_t, double> passesOfSector;
  std::map<uint64_t, double> passesOfLine;
  forEachLane(request.lanes, [&](unsigned lane) {
    const uint64_t address = request.addresses[lane];
    const double lanes = ++lanesOfWord[address];
    for (double* passes : {&passesOfSector[address / kSectorBytes], &passesOfLine[address / kLineBytes]})
      *passes = std::max(*passes, lanes);
  });
  for (const auto& [sector, passes] : passesOfSector) access.atomicPasses += static_cast<float>(passes);
  for (const auto& [line, passes] : passesOfLine) {
    for (const AtomicRegion& region : kAtomicRegions)
      block_.atomicsByPlace[{region.bytes, line * kLineBytes / region.bytes}] +=
          std::max(passes, kPassesOfRoundTrip) / region.units;
  }
  allowance -= static_cast<int64_t>(8 * passesOfLine.size());
}

/// A warp's words of one index share a line, so lanes that differ in their index take a line each.
void BlockObserver::onLocal(const Site& site, const Request& request, TracedAccess& access) {
  Request interleaved = request;
  for (unsigned lane = 0; lane < kWarpSize; ++lane) {
    interleaved.addresses[lane] = kLocalBase + (uint64_t{request.warp} << 32) +
                                  request.addresses[lane] / kWordBytes * kLineBytes + kWordBytes * lane;
  }
  const Site word{.line = site.line, .space = Space::Global, .operation = site.operation, .bytes = kWordBytes};
  access.region = kNoRegion;
  for (unsigned done = 0; done < site.bytes; done += kWordBytes) {
    onCached(word, interleaved, access);
    for (uint64_t& address : interleaved.addresses) address += kLineBytes;
  }
}

/// Most requests repeat the pattern of their instruction's last one, and then cost the same.
void BlockObserver::onUncached(const Site& site, const Request& request, TracedAccess& access) {
  const uint64_t first = request.addresses[firstLane(request.lanes)];
  Pattern now{.lanes = request.lanes, .alignment = first % kWordBytes};
  for (unsigned lane = 0; lane < kWarpSize; ++lane) {
    if (hasLane(request.lanes, lane)) now.offsets[lane] = static_cast<uint32_t>(request.addresses[lane] - first);
  }
  if (patterns_.size() <= request.instruction) patterns_.resize(request.instruction + 1);
  Pattern& last = patterns_[request.instruction];
  if (last.lanes != now.lanes || last.alignment != now.alignment || last.offsets != now.offsets) {
    last = now;
    last.cost = costOf(site, request);
  }
  const Cost& cost = last.cost;
  access.passes = static_cast<float>(cost.actual + cost.loopLoads);
  if (site.space == Space::Shared && cost.actual > cost.ideal)
    access.conflictPasses = static_cast<float>(cost.actual - cost.ideal);
  if (site.isLoop())
    access.rounds =
        static_cast<uint8_t>(std::clamp<uint64_t>(cost.actual / std::max<uint64_t>(cost.ideal, 1), 1, kWarpSize));
}

void BlockObserver::onRequest(const Site& site, const Request& request) {
  if (!isFollowed_ || site.via == Via::BulkCopy) return;
  if (site.operation == Operation::Atomic && std::popcount(request.lanes) > 1 &&
      graph_.isAggregated(warps_[request.warp].instruction)) {
    Request ofLeader = request;
    ofLeader.lanes = LaneMask{1} << firstLane(request.lanes);
    onRequest(site, ofLeader);
    return;
  }
  if (--allowance < 0) throw Enough();
  TracedAccess access{.line = site.line,
                      .region = site.region,
                      .landmarksBefore = static_cast<uint32_t>(block_.passes[request.warp].size()),
                      .warp = static_cast<uint16_t>(request.warp),
                      .space = site.space,
                      .operation = site.operation,
                      .isRemote = site.via == Via::Remote,
                      .firstUse = static_cast<uint32_t>(block_.uses.size()),
                      .askedBytes = static_cast<float>(std::popcount(request.lanes) * site.bytes)};
  block_.askedBytes += access.askedBytes;
  if (site.space == Space::Local) {
    onLocal(site, request, access);
  } else if (access.isCached()) {
    onCached(site, request, access);
  } else if (followsWarps) {
    onUncached(site, request, access);
  }
  const ptx::Instruction* instruction = warps_[request.warp].instruction;
  if (!followsWarps || instruction == nullptr) return;
  access.ptxLine = instruction->ptxLine;
  if (recordsSyncs()) syncs_.noteWork(request.warp);
  if (site.space == Space::Global && site.operation == Operation::Load)
    access.bypassesL1 = instruction->has("cg") || instruction->has("cv") || instruction->has("volatile");
  if (site.space == Space::Global && site.operation == Operation::Atomic)
    block_.hasFloatAtomics |= instruction->has("f32") || instruction->has("f64");
  block_.accesses.push_back(access);
}

void BlockObserver::onFault(const Fault& fault) {
  using enum Fault::Kind;
  constexpr std::array kFatal{BadCall, EndlessPhase,    BadDescriptor,   BadCopy,
                              BadRank, ClusterDeadlock, RegisterShortage};
  block_.faulted |= fault.kind < SplitBarrier || std::ranges::count(kFatal, fault.kind) > 0;
}

void BlockObserver::onBlockSync(uint32_t /*position*/) {
  if (!followsWarps || !isFollowed_) return;
  block_.barriers.push_back(static_cast<uint32_t>(block_.accesses.size()));
  if (recordsSyncs()) syncs_.onBlockSync();
}

bool BlockObserver::onStep(unsigned warp, const ptx::Instruction& instruction, int /*line*/, LaneMask lanes) {
  WarpState& state = warps_[warp];
  state.instruction = &instruction;
  if (!followsWarps) return true;
  Runs& runs = runs_[instruction.ptxLine];
  if (warp == 0) ++block_.stepsOfFirstWarp;
  if (recordsSyncs()) syncs_.noteStep(warp, instruction);
  if (runs.instruction == nullptr || (runs.instruction != &instruction && instruction.has("mma_async")))
    runs = {.instruction = &instruction};
  if (runs.instruction == &instruction) {
    ++runs.warps;
    runs.lanes += std::popcount(lanes);
  }
  if (const uint32_t landmark = graph_.landmarkOf(instruction); landmark != kNoLandmark) {
    const bool byOtherLanes = state.lanesAtLandmark != 0 && (state.lanesAtLandmark & lanes) == 0;
    block_.passes[warp].push_back({.landmark = landmark, .byOtherLanes = byOtherLanes});
    state.lanesAtLandmark = lanes;
    if (recordsSyncs()) syncs_.notePass(warp);
  }
  return true;
}

TracedBlock BlockObserver::finish() {
  for (const Runs& runs : runs_) {
    if (runs.instruction == nullptr) continue;
    block_.flops.add(flopCountsOf(*runs.instruction, static_cast<double>(runs.warps), static_cast<double>(runs.lanes)),
                     1);
  }
  return std::move(block_);
}

}  // namespace warpdial::estimate
