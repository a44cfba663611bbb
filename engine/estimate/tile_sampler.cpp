#include "engine/estimate/tile_sampler.h"

#include <cmath>
#include <numeric>

#include "engine/estimate/hopper_rates.h"

namespace warpdial::estimate {
namespace {

// In the units of BlockRunner::spent.
constexpr uint64_t kBudgetOfTiledBlock = 1'500'000;
constexpr uint64_t kBudgetOfTiledSample = 900'000;
constexpr uint64_t kBudgetOfWave = 300'000;
constexpr uint64_t kBudgetOfFirstCopies = 20'000;
constexpr uint64_t kAllowanceOfFirstCopies = 1'100;
constexpr int kMostPairs = 4;

uint64_t blocksInWave(const Plan& plan) { return smsInUse(plan) * std::max(plan.occupancy.blocksPerSm, 1); }

/// For each line of a buffer that is read: how many of the blocks that were looked at begin with it.
using ReadersOfLines = std::map<int, std::unordered_map<uint64_t, double>>;

std::map<int, double> readersInWave(const Plan& plan, BlockRunner& runner, Dim3 busy) {
  const uint64_t wave = std::min(blocksInWave(plan), busy.count());
  // Where there is no time for all of them, those that are looked at must follow no pattern.
  std::vector<uint64_t> order(wave);
  std::iota(order.begin(), order.end(), 0);
  std::ranges::sort(order, {}, [](uint64_t index) {
    const uint64_t mixed = (index + 1) * 0x9E3779B97F4A7C15;
    return (mixed ^ mixed >> 29) * 0xBF58476D1CE4E5B9;
  });
  ReadersOfLines readersOfLines;
  size_t seen = 0;
  for (uint64_t spent = 0; seen < wave && spent < kBudgetOfWave; spent += runner.spent()) {
    const TracedBlock block = runner.run(busy.position(order[seen++]), kBudgetOfFirstCopies, kAllowanceOfFirstCopies);
    for (const TouchedLine& line : block.lines) {
      if (line.region != kNoRegion && line.words[0] != 0) ++readersOfLines[line.region][line.number];
    }
  }
  std::map<int, double> readers;
  for (const auto& [region, lines] : readersOfLines) {
    double reads = 0;
    double others = 0;
    for (const auto& [line, count] : lines) {
      reads += count;
      others += count * (count - 1);
    }
    readers[region] = 1 + others / reads * static_cast<double>(wave - 1) / std::max(static_cast<double>(seen) - 1, 1.0);
  }
  return readers;
}

/// The middle block, and pairs that lie opposite each other, so that work that grows along the grid is averaged
/// rightly.
void traceMiddleAndPairs(BlockRunner& runner, BlockSample& sample) {
  const Dim3 busy = sample.busy;
  sample.blocks.push_back(runner.run({busy.x / 2, busy.y / 2, busy.z / 2}, kBudgetOfTiledBlock));
  const uint64_t ofMiddle = runner.spent();
  for (int pair = 0; pair < kMostPairs && sample.blocks.front().ended; ++pair) {
    const size_t blocks = sample.blocks.size() + 2;
    if (blocks > busy.count() || blocks * ofMiddle > kBudgetOfTiledSample) break;
    const auto along = [&](uint32_t extent, double step) {
      return static_cast<uint32_t>(extent * std::fmod(step * pair, 1));
    };
    const Dim3 one{along(busy.x, 0.754878), along(busy.y, 0.569840), along(busy.z, 0.414214)};
    bool areAlike = true;
    for (const Dim3 block : {one, Dim3{busy.x - 1 - one.x, busy.y - 1 - one.y, busy.z - 1 - one.z}}) {
      TracedBlock traced = runner.run(block, kBudgetOfTiledBlock);
      areAlike &= traced.flops.all() == sample.blocks.front().flops.all();
      if (traced.ended) sample.blocks.push_back(std::move(traced));
    }
    if (areAlike) break;
  }
}

/// Where tiles are dealt out in turn, the first block has the most, and the output shows how many fewer the others
/// have.
bool traceFirstOfPersistent(const Plan& plan, BlockRunner& runner, BlockSample& sample) {
  sample.blocks.push_back(runner.run({0, 0, 0}, kBudgetOfTiledBlock));
  sample.regions = runner.regions();
  const double share = outputOverWritten(plan, sample).value_or(1);
  const bool ended = sample.blocks.front().ended;
  if (ended && share > 0.5 && share < 1) sample.fullness = share;
  if (!ended || sample.fullness < 1 || 4 * runner.spent() > kBudgetOfTiledSample) return true;
  sample.blocks.clear();
  return false;
}

}  // namespace

bool worksOnTiles(const Plan& plan, const MachineGraph& graph, Dim3 busy) {
  return graph.has(MachineKind::WarpgroupProduct) ||
         (graph.has(MachineKind::BulkCopy) && busy.count() <= blocksInWave(plan));
}

std::optional<double> outputOverWritten(const Plan& plan, const BlockSample& sample) {
  std::optional<double> share;
  uint64_t largest = 0;
  for (const auto& [flow, bytes] : sample.blocks.front().usedBytes) {
    const auto& [region, isWritten] = flow;
    if (!isWritten || region == kNoRegion || region >= std::ssize(plan.experiment.buffers)) continue;
    if (plan.experiment.buffers[region].grows || sample.regions[region].bytes <= largest) continue;
    largest = sample.regions[region].bytes;
    share = static_cast<double>(largest) / bytes / static_cast<double>(sample.busy.count());
  }
  return share;
}

void sampleTiledBlocks(const Plan& plan, BlockRunner& runner, BlockSample& sample) {
  const Dim3 grid = plan.launch().grid;
  runner.setFollowsWarps(true);
  const bool isOneWave = sample.busy.count() <= blocksInWave(plan);
  if (!isOneWave || !traceFirstOfPersistent(plan, runner, sample)) traceMiddleAndPairs(runner, sample);
  if (sample.busy != grid) sample.idle = runner.run(grid.position(grid.count() - 1), kBudgetOfFirstCopies);
  runner.setFollowsWarps(false);
  sample.readers = readersInWave(plan, runner, sample.busy);
  sample.regions = runner.regions();
}

}  // namespace warpdial::estimate
