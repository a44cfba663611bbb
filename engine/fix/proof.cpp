#include "engine/fix/proof.h"

#include "engine/trace/device_memory.h"

namespace warpdial::fix {
namespace {

constexpr uint64_t kMostBlocksChecked = 64;

uint64_t wavefrontsOf(const TraceReport& trace) {
  uint64_t total = 0;
  for (const AccessSummary& access : trace.accesses) {
    if (costsWavefronts(access.site.space)) total += access.total.actual;
  }
  return total;
}

int64_t sharedBytesOf(const Plan& plan) {
  return static_cast<int64_t>(plan.kernel->resources.staticSharedBytes + plan.launch().sharedBytes);
}

bool sameOutput(const TraceReport& before, const TraceReport& after) {
  if (before.printed != after.printed || before.memory->globalCount() != after.memory->globalCount()) return false;
  for (size_t i = 0; i < before.memory->globalCount(); ++i) {
    const trace::LazyBuffer& one = before.memory->global(i);
    const trace::LazyBuffer& other = after.memory->global(i);
    if (!one.isMatchedBy(other) || !other.isMatchedBy(one)) return false;
  }
  return true;
}

}  // namespace

std::vector<uint64_t> racingBlocks(const TraceReport& trace) {
  std::set<uint64_t> blocks;
  for (const Finding& finding : trace.findings) {
    if (finding.kind == FindingKind::Race) blocks.insert({finding.block, finding.otherBlock.value_or(finding.block)});
  }
  return {blocks.begin(), blocks.end()};
}

TraceOptions proofOptions(const Result& result) {
  const Dim3 grid = result.plan.launch().grid;
  TraceOptions options{.allBlocks = result.trace.tracedBlocks == grid.count() && grid.count() <= kMostBlocksChecked,
                       .keepBuffers = true};
  std::set<uint64_t> blocks;
  for (const uint64_t block : sampleBlocks(grid, 0)) blocks.insert(block);
  for (const uint64_t block : racingBlocks(result.trace)) blocks.insert(block);
  options.blocks.assign(blocks.begin(), blocks.end());
  return options;
}

void countEffects(Fix& fix, const Plan& plan, const TraceReport& before, const TraceReport& after) {
  fix.wavefrontsBefore = wavefrontsOf(before);
  fix.wavefrontsAfter = wavefrontsOf(after);
  fix.bytesAdded = sharedBytesOf(fix.plan) - sharedBytesOf(plan);
  fix.occupancyLost = plan.occupancy.fraction - fix.plan.occupancy.fraction;
  fix.keepsOutput = sameOutput(before, after);
}

}  // namespace warpdial::fix
