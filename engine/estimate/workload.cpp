#include "engine/estimate/workload.h"

#include <cmath>

#include "engine/analysis/banks.h"
#include "engine/analysis/sectors.h"
#include "engine/estimate/l1_cache.h"
#include "engine/estimate/sharing.h"
#include "engine/estimate/sm_design.h"

namespace warpdial::estimate {
namespace {

// The shares of a cache that a launch's lines can fill before they push each other out.
constexpr double kUsableL1 = 0.9;
constexpr double kL1ForCommonData = 0.7;  // Of the usable part, for what all blocks read.
constexpr double kL1ForSpills = 0.8;      // Likewise.
constexpr double kL2ForLines = 0.4;

double residentBlocks(const Plan& plan, Dim3 busy) {
  const uint64_t dealt = divideUp(busy.count(), plan.profile.multiprocessors);
  return static_cast<double>(std::clamp<uint64_t>(dealt, 1, std::max(plan.occupancy.blocksPerSm, 1)));
}

/// What shared memory leaves of the store that it shares with the L1.
double l1BytesOf(const Plan& plan) {
  constexpr double kLeastBytes = 20 << 10;
  const uint64_t ofBlock =
      plan.kernel->resources.staticSharedBytes + plan.launch().sharedBytes + plan.profile.reservedSharedBytesPerBlock;
  const auto shared = static_cast<double>(ofBlock * plan.occupancy.blocksPerSm);
  const auto whole = static_cast<double>(smDesignOf(plan.profile.architecture).l1AndSharedBytes);
  return kUsableL1 * std::max(whole - shared, kLeastBytes);
}

L1Share l1ShareOf(const Plan& plan, const Workload& work) {
  const double bytes = l1BytesOf(plan);
  L1Share share{.lines = bytes / kLineBytes / residentBlocks(plan, work.busy),
                .cachesGlobalLoads = smDesignOf(plan.profile.architecture).cachesGlobalLoads};
  const double running = residentBlocks(plan, work.busy) * plan.profile.multiprocessors;
  share.sectorsInL2 = kL2ForLines * static_cast<double>(plan.profile.l2Bytes) / kSectorBytes /
                      std::min(running, static_cast<double>(work.busy.count()));
  const double onSm = std::ceil(static_cast<double>(work.busy.count()) / plan.profile.multiprocessors);
  const std::array<double, 3> grid{1.0 * work.busy.x, 1.0 * work.busy.y, 1.0 * work.busy.z};
  for (const BufferUse& use : work.buffers) {
    if (use.written || use.isPrivate) continue;
    // An SM's blocks come from all over the grid, so what they have in common is a part of all that the grid reads.
    const double ofGrid = std::max(std::min(use.bytes, kChunkBytes * use.chunks.over(grid)), 1.0 * kChunkBytes);
    const double reads = onSm * kChunkBytes * use.chunks.units / ofGrid;
    const double ownPart = std::min(1.0, kChunkBytes * use.chunks.units / ofGrid);
    const double readBefore = 1 - (1 - std::pow(1 - ownPart, onSm)) / std::max(reads, 1e-9);
    share.chanceFromOthers[use.region] = std::max(0.0, readBefore) * std::min(1.0, kL1ForCommonData * bytes / ofGrid);
  }
  return share;
}

/// For each line that is read: how many of the traced blocks read it.
std::unordered_map<uint64_t, int> readersOfLines(const BlockSample& sample) {
  std::unordered_map<uint64_t, int> readers;
  if (sample.blocks.size() == 1) return readers;
  for (const TracedBlock& block : sample.blocks) {
    for (const TouchedLine& line : block.lines) {
      if (line.region != kNoRegion && line.words[1] == 0) ++readers[line.number];
    }
  }
  return readers;
}

/// A line that many blocks read is likely to be there from one of the `recent` ones that the L1 still holds.
std::vector<float> chancesOfLines(const TracedBlock& block, const std::unordered_map<uint64_t, int>& readers,
                                  size_t blocks, double recent) {
  std::vector<float> chances(block.lines.size());
  for (size_t index = 0; index < chances.size() && recent > 0; ++index) {
    const auto found = readers.find(block.lines[index].number);
    if (found == readers.end() || found->second < 2) continue;
    const double share = (found->second - 1.0) / (static_cast<double>(blocks) - 1);
    chances[index] = static_cast<float>(1 - std::pow(1 - 0.95 * share, recent));
  }
  return chances;
}

void countAccess(const TracedBlock& block, const TracedAccess& access, double weight, Workload& work) {
  MemoryCounts& memory = work.memory;
  MemoryPath& path = memory.path;
  const bool loads = access.operation == Operation::Load;
  if (access.space == Space::Constant) {
    if (access.passes > 1) memory.constantPasses += weight * access.passes;
    return;
  }
  if (access.space == Space::Shared) {
    memory.sharedPasses += weight * access.passes;
    (loads ? path.sharedLoadedBytes : path.sharedStoredBytes) += weight * access.askedBytes;
    if (access.conflictPasses > 0) work.conflictPasses[access.line] += weight * access.conflictPasses;
    return;
  }
  if (!access.isBulk) memory.l1Passes += weight * std::max<double>(access.passes, access.lines);
  memory.atomicPasses += weight * access.atomicPasses;
  memory.storePackets += weight * access.packets;
  if (!loads) memory.storedLines += weight * access.lines;
  (loads ? path.loadedBytes : path.storedBytes) += weight * access.askedBytes;
  (loads ? path.l2ReadBytes : path.l2WrittenBytes) += weight * kSectorBytes * access.sectors;
  if (loads) {
    memory.loadedLines += weight * access.lines;
    for (const LineUse& use : std::span(block.uses).subspan(access.firstUse, access.useCount))
      path.l1ReadBytes += weight * kSectorBytes * std::popcount(sectorsOfWords(use.words));
  }
  for (BufferUse& use : work.buffers) {
    if (FlowKey(use.region, use.written) != access.flow()) continue;
    use.sectorsMoved += weight * access.sectors;
    use.sectorsRefetched += weight * access.refetched;
  }
}

std::vector<double> runsOfVisits(const MachineGraph& graph, const std::vector<double>& visits) {
  std::vector<double> runs(graph.code().size());
  for (size_t index = 0; index < visits.size(); ++index) {
    const MachineStretch& stretch = graph.stretches()[index];
    std::fill(runs.begin() + stretch.first, runs.begin() + stretch.end, visits[index]);
  }
  return runs;
}

/// Their addresses were not kept, so they are taken to be coalesced.
void countLaterBytes(const BlockSample& sample, MemoryPath& path) {
  for (const auto& [flow, bytes] : sample.laterBytes) {
    if (flow.second) {
      path.storedBytes += bytes;
      path.l2WrittenBytes += bytes;
    } else {
      path.loadedBytes += bytes;
      path.l1ReadBytes += bytes;
      path.l2ReadBytes += bytes;
    }
  }
}

/// The copy engine and the tensor cores use shared memory with no request of a warp.
void countCopies(const TracedSyncs& syncs, double weight, MemoryCounts& memory) {
  for (const TracedCopy& copy : syncs.copies) {
    const double bytes = weight * copy.sharedBytes;
    memory.copyPasses += bytes / kLineBytes;
    (copy.phase == kNoPhase ? memory.path.sharedLoadedBytes : memory.path.sharedStoredBytes) += bytes;
  }
}

void countReadsOfWgmma(const MachineGraph& graph, Workload& work) {
  for (size_t index = 0; index < work.runs.size(); ++index) {
    if (graph.code()[index].kind != MachineKind::WarpgroupProduct) continue;
    const double bytes = work.runs[index] * sharedBytesOfQuarter(graph.code()[index]);
    work.memory.wgmmaPasses += bytes / kLineBytes;
    work.memory.path.sharedLoadedBytes += bytes;
  }
}

/// Blocks that run in step and read the same tiles need less of the L2 than the sum of their reads.
double mergedReadsOf(const Plan& plan, const Workload& work) {
  // They drift apart where some of them have to wait for DRAM.
  constexpr double kMergedOfCached = 0.47;
  constexpr double kMergedOfUncached = 0.33;
  double bytes = 0;
  double sectors = 0;
  double merged = 0;
  for (const BufferUse& use : work.buffers) {
    if (use.written) continue;
    sectors += use.sectorsMoved;
    merged += use.sectorsMoved * (1 - 1 / use.chunks.readers);
    bytes += use.bytes;
  }
  const double uncached = std::clamp(bytes / static_cast<double>(plan.profile.l2Bytes) - kL2ForLines, 0.0, 1.0);
  return std::lerp(kMergedOfCached, kMergedOfUncached, uncached) * merged / std::max(sectors, 1.0);
}

void countSpills(const Plan& plan, const MachineGraph& graph, Workload& work) {
  const double threads = residentBlocks(plan, work.busy) * static_cast<double>(plan.launch().block.count());
  const double stacks = threads * static_cast<double>(plan.kernel->resources.stackBytes);
  work.spillMisses = std::max(0.0, 1 - kL1ForSpills * l1BytesOf(plan) / std::max(stacks, 1.0));
  MemoryCounts& memory = work.memory;
  for (size_t index = 0; index < work.runs.size(); ++index) {
    const MachineInstruction& instruction = graph.code()[index];
    if (!isSpill(instruction)) continue;
    const double lines = work.runs[index] * static_cast<double>(divideUp(instruction.bytes, kWordBytes));
    memory.l1Passes += lines;
    if (instruction.kind == MachineKind::StoreLocal) {
      memory.storedLines += lines;
      memory.storePackets += lines * kLineBytes / kSectorBytes;
      memory.path.storedBytes += lines * kLineBytes;
      memory.path.l2WrittenBytes += lines * kLineBytes;
    } else {
      memory.loadedLines += work.spillMisses * lines;
      memory.path.loadedBytes += lines * kLineBytes;
      memory.path.l1ReadBytes += lines * kLineBytes;
      memory.path.l2ReadBytes += work.spillMisses * lines * kLineBytes;
    }
  }
}

}  // namespace

bool isSpill(const MachineInstruction& instruction) {
  if (instruction.kind != MachineKind::LoadLocal && instruction.kind != MachineKind::StoreLocal) return false;
  const ptx::Instruction* from = instruction.ptx;
  if (from == nullptr || from->opcode != (instruction.kind == MachineKind::LoadLocal ? "ld" : "st")) return true;
  return from->has("global") || from->has("shared") || from->has("param") || from->has("const");
}

Workload workloadOf(const Plan& plan, const MachineGraph& graph, BlockSample sample) {
  Workload work{.busy = sample.busy, .extrapolated = !sample.blocks.front().ended, .fullness = sample.fullness};
  const double weight = sample.unseen / static_cast<double>(sample.blocks.size());
  double meanAsked = 0;
  for (const TracedBlock& block : sample.blocks) meanAsked += weight * block.askedBytes;
  const double scale = meanAsked > 0 ? meanAsked / std::max(sample.blocks.front().askedBytes, 1.0) : 1;
  work.buffers = bufferUsesOf(plan, sample, scale);
  work.hottestAtomics = hottestAtomicsOf(sample);

  L1Share share = l1ShareOf(plan, work);
  const auto readers = readersOfLines(sample);
  const auto earlier = static_cast<double>(divideUp(work.busy.count(), plan.profile.multiprocessors) - 1);
  PathFinder finder(graph);
  std::map<std::vector<LandmarkPass>, std::shared_ptr<const WarpPath>> known;  // Most warps go the same way.
  std::vector<double> visits(graph.stretches().size());
  for (TracedBlock& block : sample.blocks) {
    const double held = l1BytesOf(plan) / kLineBytes / static_cast<double>(std::max<size_t>(block.lines.size(), 1));
    share.chanceOfLine = chancesOfLines(block, readers, sample.blocks.size(), std::min(earlier / 2, held - 1));
    passThroughL1(block, share);
    for (const TracedAccess& access : block.accesses) countAccess(block, access, weight, work);
    work.flops.add(block.flops, weight);
    countCopies(block.syncs, weight, work.memory);
    FollowedBlock& followed =
        work.blocks.emplace_back(FollowedBlock{.accesses = std::move(block.accesses), .syncs = std::move(block.syncs)});
    for (std::vector<LandmarkPass>& passes : block.passes) {
      const auto [entry, isNew] = known.try_emplace(std::move(passes));
      if (isNew) entry->second = std::make_shared<const WarpPath>(finder.find(entry->first));
      followed.paths.push_back(entry->second);
      for (const StretchVisit& visit : *entry->second) visits[visit.stretch] += weight;
    }
  }
  // What stands before or after the loops of a block that was cut short runs no more often than was seen.
  for (size_t index = 0; index < visits.size(); ++index) {
    if (!graph.stretches()[index].isInLoop) visits[index] /= sample.unseen;
  }
  work.runs = runsOfVisits(graph, visits);
  std::ranges::fill(visits, 0);
  if (sample.idle) {
    for (const std::vector<LandmarkPass>& passes : sample.idle->passes) {
      for (const StretchVisit& visit : finder.find(passes)) ++visits[visit.stretch];
    }
  }
  work.idleRuns = runsOfVisits(graph, visits);
  countLaterBytes(sample, work.memory.path);
  countSpills(plan, graph, work);
  countReadsOfWgmma(graph, work);
  work.mergedReads = mergedReadsOf(plan, work);
  return work;
}

}  // namespace warpdial::estimate
