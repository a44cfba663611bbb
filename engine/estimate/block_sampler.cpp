#include "engine/estimate/block_sampler.h"

#include <cmath>
#include <numeric>

#include "engine/analysis/timed_launches.h"
#include "engine/base/error.h"
#include "engine/estimate/tile_sampler.h"

namespace warpdial::estimate {
namespace {

// Budgets for tracing, counted in warp instructions and in the cache lines that requests touch.
constexpr uint64_t kBlockBudget = 600'000;
constexpr uint64_t kLoneWarpBudget = 1'200'000;
constexpr uint64_t kMostBytesOfLoneWarp = 32 << 20;  // Of the pages that it writes.
constexpr uint64_t kLastBudget = 12'000'000;
constexpr uint64_t kSampleBudget = 200'000;
constexpr uint64_t kGlanceBudget = 20'000;
constexpr uint64_t kAllowanceOfLook = 200;
constexpr uint32_t kFollowers = 8;
constexpr uint64_t kSpreadBlocks = 12;
constexpr uint64_t kUnevenBlocks = 64;
constexpr uint64_t kUnevenSampleBudget = 700'000;
constexpr uint64_t kFirstPoint = 9;  // The first point of the lattice that is far from both the middle and the edges.
constexpr uint64_t kTurnOfFirstBlock = 7;

constexpr std::string_view kNeverEnds =
    "a block does not end within the model's budget, and nothing shows how much longer it runs";

/// How many launches share out the buffers with the shown one, itself included.
double chunksOfShownLaunch(const Experiment& experiment) {
  if (experiment.shown().findArgument("chunk") == nullptr) return 1;
  const auto isChunk = [&](size_t step) { return repeatedStep(experiment, step) == experiment.shownStep; };
  return 1 + static_cast<double>(std::ranges::count_if(timedLaunches(experiment), isChunk));
}

/// Notes only faults, and the bytes that are asked of each buffer.
class ByteCounter : public TraceObserver {
 public:
  void beginBlock(uint64_t /*block*/) override {}
  void onRequest(const Site& site, const Request& request) override {
    if (site.space == Space::Global && site.region != kNoRegion)
      bytes[{site.region, site.operation != Operation::Load}] += std::popcount(request.lanes) * site.bytes;
  }
  void onFault(const Fault& fault) override { faulted |= fault.kind < Fault::Kind::SplitBarrier; }

  std::map<FlowKey, double> bytes;
  bool faulted = false;
};

class Sampler {
 public:
  Sampler(const Plan& plan, const MachineGraph& graph, EarlierLaunches earlier, const std::stop_token& stop)
      : plan_(plan), launch_(plan.launch()), stop_(stop), graph_(graph), runner_(plan, graph, earlier, stop) {}

  BlockSample sample() {
    for (unsigned axis = 0; axis < 3; ++axis) sample_.busy[axis] = busyExtent(axis);
    if (worksOnTiles(plan_, graph_, sample_.busy)) {
      sampleTiledBlocks(plan_, runner_, sample_);
      if (!sample_.blocks.front().ended) sample_.unseen = unseenOfTiles();
      return std::move(sample_);
    }
    const Dim3 busy = sample_.busy;
    Dim3 middle{(busy.x - 1) / 2 / kFollowers * kFollowers, (busy.y - 1) / 2, (busy.z - 1) / 2};
    // In a triangular problem, the middle of the grid may have no work.
    for (uint64_t i = 0; i < kSpreadBlocks && !hasWork(middle); ++i) middle = latticePoint(i);
    runner_.setFollowsWarps(true);
    const bool ended = sample_.blocks.emplace_back(run(middle, kBlockBudget)).ended;
    const uint64_t affordable = ended ? kSampleBudget / (runner_.spent() + 1) : 0;
    if (ended) traceOthers();
    if (busy != launch_.grid) sample_.idle = run(launch_.grid.position(launch_.grid.count() - 1), kGlanceBudget);
    runner_.setFollowsWarps(false);
    traceNeighbours(middle, static_cast<uint32_t>(std::clamp<uint64_t>(affordable / 2, 1, kFollowers)));
    run({busy.x - 1, busy.y - 1, busy.z - 1}, kGlanceBudget);  // Buffers of a guessed size grow to their end.

    sample_.regions = runner_.regions();
    if (!ended) sample_.unseen = unseenOf(middle);
    return std::move(sample_);
  }

 private:
  /// Points that cover the busy part of the grid evenly, however many are taken.
  Dim3 latticePoint(uint64_t index) const {
    const auto at = [&](uint32_t extent, double step) {
      return static_cast<uint32_t>(extent * std::fmod(step * static_cast<double>(index + kFirstPoint), 1));
    };
    if (sample_.busy.y == 1) return {at(sample_.busy.x, 0.618034), 0, at(sample_.busy.z, 0.414214)};
    return {at(sample_.busy.x, 0.754878), at(sample_.busy.y, 0.569840), at(sample_.busy.z, 0.414214)};
  }

  /// A few blocks from all over the grid, and many more where they turn out to differ.
  void traceOthers() {
    uint64_t total = runner_.spent();
    uint64_t least = runner_.spent();
    uint64_t most = runner_.spent();
    for (uint64_t i = 0; i + 1 < sample_.busy.count(); ++i) {
      const bool differ = 4 * least < 3 * most;
      const uint64_t budget = differ ? kUnevenSampleBudget : kSampleBudget;
      const bool hasLooked = i > 0 || 2 * total > kBlockBudget;
      if (i >= (differ ? kUnevenBlocks : kSpreadBlocks) || (hasLooked && total + total / (i + 1) > budget)) break;
      // The first block is often the longest, but would bias a small sample.
      TracedBlock other = run(i == kTurnOfFirstBlock ? Dim3{0, 0, 0} : latticePoint(i), kBlockBudget);
      total += runner_.spent();
      least = std::min(least, runner_.spent());
      most = std::max(most, runner_.spent());
      if (other.ended) sample_.blocks.push_back(std::move(other));
    }
  }

  bool hasWork(Dim3 block) {
    // A block with phases has much to set up before it knows.
    const TracedBlock traced =
        graph_.hasPhases() ? runner_.run(block, kGlanceBudget, kAllowanceOfLook) : run(block, kGlanceBudget / 10);
    return !traced.lines.empty() || !traced.ended;
  }

  TracedBlock run(Dim3 block, uint64_t budget) { return runner_.run(block, budget); }

  /// How many blocks along this axis have work. Where the grid is larger than its data, bisection finds the edge.
  uint32_t busyExtent(unsigned axis) {
    const auto isBusy = [&](uint32_t index) {
      Dim3 near{0, 0, 0};
      Dim3 far{launch_.grid.x - 1, launch_.grid.y - 1, launch_.grid.z - 1};
      near[axis] = far[axis] = index;
      return hasWork(near) || (far != near && hasWork(far));
    };
    uint32_t idle = launch_.grid[axis] - 1;
    if (idle == 0 || isBusy(idle) || !isBusy(0)) return idle + 1;
    for (uint32_t busy = 0; idle - busy > 1 + busy / 4096;) {
      const uint32_t middle = std::midpoint(busy, idle);
      if (isBusy(middle)) {
        busy = middle;
      } else {
        idle = middle;
      }
    }
    return idle;
  }

  void traceNeighbours(Dim3 middle, uint32_t followers) {
    for (unsigned axis = 0; axis < 3; ++axis) {
      Dim3 block = middle;
      const uint32_t wanted = axis == 0 ? followers : 1;
      for (uint32_t i = 0; i < wanted && ++block[axis] < sample_.busy[axis]; ++i)
        sample_.neighbours[axis].push_back(run(block, kSampleBudget / 3));
    }
  }

  /// How many times longer a block is than what was traced of it.
  double unseenOf(Dim3 block) {
    const double factor = unseenByProblem();
    const bool mayEnd = factor * static_cast<double>(sample_.blocks.front().stepsOfFirstWarp) < kLoneWarpBudget;
    if (const auto exact = mayEnd ? unseenByLoneWarp(block, kLoneWarpBudget) : std::nullopt) return *exact;
    if (factor > 1) return factor;
    if (const auto exact = unseenByLoneWarp(block, kLastBudget)) return *exact;
    if (plan_.manifest->isBuiltIn()) return 1;
    fail("{}", kNeverEnds);
  }

  /// No warp of such a block can run alone. Where the problem states no FLOP, its output shows how far the block got.
  double unseenOfTiles() const {
    const double factor = std::max(unseenByProblem(), outputOverWritten(plan_, sample_).value_or(1));
    if (factor == 1 && !plan_.manifest->isBuiltIn()) fail("{}", kNeverEnds);
    return factor;
  }

  /// Runs the first warp to its end, as if the others had exited. Its values may be wrong, but seldom its loops.
  std::optional<double> unseenByLoneWarp(Dim3 index, uint64_t budget) {
    if (launch_.cluster.count() > 1) return std::nullopt;
    ByteCounter counter;
    Tracer tracer(runner_.deviceMemory(), plan_.job(), plan_.experiment.shownStep, counter);
    trace::Block block = tracer.makeBlock();
    while (block.warps.size() > 1) block.warps.pop_back();
    tracer.start(block, launch_.grid.index(index));
    while (true) {
      const trace::BlockStatus status = tracer.run(block, kGlanceBudget, Tracer::OnWait::KeepSpinning, stop_).status;
      if (status == trace::BlockStatus::Finished) break;
      if (status == trace::BlockStatus::Hung || tracer.instructions() > budget ||
          tracer.residentBytes() > kMostBytesOfLoneWarp)
        return std::nullopt;
    }
    uint64_t steps = 0;
    for (const auto& [instruction, times] : tracer.issued()) steps += times;
    const uint64_t seen = sample_.blocks.front().stepsOfFirstWarp;
    if (counter.faulted || seen == 0 || steps <= seen) return std::nullopt;
    for (const auto& [flow, bytes] : counter.bytes) {
      if (!sample_.blocks.front().usedBytes.contains(flow)) sample_.laterBytes[flow] = bytes * launch_.warpsPerBlock();
    }
    return static_cast<double>(steps) / static_cast<double>(seen);
  }

  /// The grid must get through the problem's flops and bytes or, where those are not known, through its buffers.
  double unseenByProblem() const {
    const Experiment& experiment = plan_.experiment;
    const TracedBlock& first = sample_.blocks.front();
    const auto blocks = static_cast<double>(sample_.busy.count());
    double used = 0;
    double whole = 0;
    for (const auto& [key, bytes] : first.usedBytes) {
      if (key.first == kNoRegion) continue;
      used += bytes;
      whole += static_cast<double>(sample_.regions[key.first].bytes);
    }
    if (experiment.usefulBytes != 0) {
      whole = static_cast<double>(experiment.usefulBytes);
      used = first.askedBytes;
    }
    double factor = 1;
    if (used > 0) factor = std::max(factor, whole / chunksOfShownLaunch(experiment) / used / blocks);
    if (first.flops.all() > 0) factor = std::max(factor, experiment.flops / first.flops.all() / blocks);
    return factor;
  }

  const Plan& plan_;
  const Launch& launch_;
  const std::stop_token& stop_;
  const MachineGraph& graph_;
  BlockRunner runner_;
  BlockSample sample_;
};

}  // namespace

BlockSample sampleBlocks(const Plan& plan, const MachineGraph& graph, const std::stop_token& stop) {
  if (plan.kernel->syncsGrid && plan.launch().grid.count() > 1)
    fail("the model times blocks one at a time, so it cannot time a barrier over the grid");
  try {
    return Sampler(plan, graph, EarlierLaunches::Small, stop).sample();
  } catch (const FaultInSample&) {
    if (timedLaunches(plan.experiment).front() == plan.experiment.shownStep) throw;
  }
  return Sampler(plan, graph, EarlierLaunches::All, stop).sample();
}

}  // namespace warpdial::estimate
