#include "engine/estimate/workload.h"

#include <cmath>
#include <numeric>

#include "engine/analysis/timed_launches.h"
#include "engine/base/error.h"
#include "engine/trace/tracer.h"

namespace warpdial::estimate {
namespace {

// Budgets for tracing, counted in warp instructions and in the cache lines that requests touch.
constexpr uint64_t kFirstBudget = 1'200'000;
constexpr uint64_t kLastBudget = 12'000'000;
constexpr uint64_t kSampleBudget = 200'000;
constexpr uint64_t kGlanceBudget = 20'000;
constexpr uint64_t kInputBudget = 10'000'000;
constexpr uint32_t kFollowers = 8;
constexpr uint64_t kSpreadBlocks = 16;
constexpr uint64_t kL1BesideShared = 24 << 10;  // The L1 and shared memory are one store, this much over the latter.

uint64_t l1BytesOfBlock(const Plan& plan) {
  const uint64_t resident = std::clamp<uint64_t>(divideUp(plan.launch().grid.count(), plan.profile.multiprocessors), 1,
                                                 std::max(plan.occupancy.blocksPerSm, 1));
  const uint64_t own = (plan.profile.sharedBytesPerSm + kL1BesideShared) / resident;
  return own - std::min(own, plan.kernel->resources.staticSharedBytes + plan.launch().sharedBytes);
}

std::vector<uint64_t> unitsOf(const BlockCounts& block, FlowKey key, uint64_t chunksInUnit) {
  std::vector<uint64_t> units;
  if (const auto flow = block.flows.find(key); flow != block.flows.end()) units = flow->second.chunks;
  for (uint64_t& unit : units) unit /= chunksInUnit;
  units.erase(std::ranges::unique(units).begin(), units.end());
  return units;
}

/// Most kernels take the same paths on any data, so a large launch that is timed before this one is run only if needed.
enum class EarlierLaunches : uint8_t { Small, All };

class FaultInSample : public Error {
 public:
  FaultInSample() : Error("the kernel faults at these settings") {}
};

/// Runs the steps that come before the shown launch.
trace::DeviceMemory& withInput(trace::DeviceMemory& memory, const Plan& plan, EarlierLaunches earlier,
                               const std::stop_token& stop) {
  if (earlier == EarlierLaunches::All) {
    if (!makeWholeInput(memory, plan.job(), {.totalBudget = kInputBudget}, stop))
      fail("{} needs the output of an earlier launch that is too large to trace", plan.kernel->name);
  } else if (!makeInput(memory, plan.job(), plan.experiment.shownStep, {}, stop) &&
             !timesSeveralLaunches(plan.experiment)) {
    fail("an earlier launch does not end within the tracer's budget");
  }
  return memory;
}

/// How many launches share out the buffers with the shown one, itself included.
double chunksOfShownLaunch(const Experiment& experiment) {
  if (experiment.shown().findArgument("chunk") == nullptr) return 1;
  const auto isChunk = [&](size_t step) { return repeatedStep(experiment, step) == experiment.shownStep; };
  return 1 + static_cast<double>(std::ranges::count_if(timedLaunches(experiment), isChunk));
}

class Sampler {
 public:
  Sampler(const Plan& plan, EarlierLaunches earlier, const std::stop_token& stop)
      : plan_(plan),
        launch_(plan.launch()),
        stop_(stop),
        observer_(l1BytesOfBlock(plan)),
        deviceMemory_(plan.job()),
        tracer_(withInput(deviceMemory_, plan, earlier, stop), plan.job(), plan.experiment.shownStep, observer_),
        block_(tracer_.makeBlock()) {}

  /// Absent if a user's block is cut short, and nothing shows how much of it is left.
  std::optional<Workload> sample(uint64_t budget) {
    for (unsigned axis = 0; axis < 3; ++axis) work_.busy[axis] = busyExtent(axis);
    const Dim3 busy = work_.busy;
    const Dim3 middle{(busy.x - 1) / 2 / kFollowers * kFollowers, (busy.y - 1) / 2, (busy.z - 1) / 2};
    observer_.followsPath = true;
    const uint64_t before = tracer_.instructions();
    first_ = count(middle, budget);
    observer_.followsPath = false;
    uint64_t blocks = 0;
    if (!work_.extrapolated) blocks = kSampleBudget / (tracer_.instructions() - before + 1);
    const double firstSteps = steps_;
    const double firstAsked = first_.memory.askedBytes;

    // A lattice over the grid, for kernels whose blocks differ.
    for (uint64_t i = 0; i < std::min({kSpreadBlocks, blocks / 2, busy.count() - 1}); ++i) {
      const auto at = [&](uint32_t extent, double step) {
        return static_cast<uint32_t>(extent * std::fmod(step * static_cast<double>(i + 1), 1));
      };
      count({at(busy.x, 0.618034), at(busy.y, 0.414214), at(busy.z, 0.732051)}, kSampleBudget);
    }
    traceNeighbours(middle, static_cast<uint32_t>(std::clamp<uint64_t>(blocks / 2, 1, kFollowers)));
    run({busy.x - 1, busy.y - 1, busy.z - 1}, kGlanceBudget);  // Buffers of a guessed size grow to their end.

    double unseen = 1;
    if (work_.extrapolated) unseen = unseenFactor();
    if (work_.extrapolated && unseen <= 1 && !plan_.manifest->isBuiltIn()) return std::nullopt;
    work_.pipes.add(pipes_, unseen / counted_);
    work_.memory.add(memory_, unseen / counted_);
    for (auto& [line, cycles] : work_.conflictCycles) cycles *= unseen / counted_;
    double typical = 1;
    if (firstAsked > 0) typical = work_.memory.askedBytes / firstAsked;
    for (const auto& [key, flow] : first_.flows) work_.buffers.push_back(useOf(key, flow, typical));
    findHottestAtomics(typical);
    addSpills(unseen * steps_ / counted_);
    work_.path = std::move(first_.path);
    const double ofWarp = firstSteps / launch_.warpsPerBlock() / kMaxPathSteps;
    work_.pathRepeats = unseen * steps_ / counted_ / std::max(firstSteps, 1.0);
    if (work_.path.size() >= kMaxPathSteps) work_.pathRepeats *= std::max(ofWarp, 1.0);
    return std::move(work_);
  }

 private:
  BlockCounts run(Dim3 block, uint64_t budget) {
    observer_.allowance = static_cast<int64_t>(budget);
    try {
      tracer_.start(block_, launch_.grid.index(block));
      ended_ = tracer_.run(block_, budget, Tracer::OnWait::KeepSpinning, stop_).status == trace::BlockStatus::Finished;
    } catch (const Enough&) {
      ended_ = false;
    }
    BlockCounts counts = observer_.finish();
    if (counts.faulted) throw FaultInSample();
    return counts;
  }

  /// Runs a block, and adds it to the mean.
  BlockCounts count(Dim3 block, uint64_t budget) {
    const auto before = tracer_.issued();
    BlockCounts counts = run(block, budget);
    if (!ended_ && counted_ > 0) return counts;
    work_.extrapolated = !ended_;
    const auto add = [&](const auto& issued, double sign) {
      for (const auto& [instruction, times] : issued) {
        const auto [known, added] = known_.try_emplace(instruction);
        if (added) known->second = pipesOf(*instruction);
        pipes_.add(known->second, sign * static_cast<double>(times));
        steps_ += sign * static_cast<double>(times);
      }
    };
    add(tracer_.issued(), 1);
    add(before, -1);
    memory_.add(counts.memory, 1);
    for (const auto& [line, cycles] : counts.conflictCycles) work_.conflictCycles[line] += cycles;
    ++counted_;
    return counts;
  }

  /// How many blocks along this axis have work. Where the grid is larger than its data, bisection finds the edge.
  uint32_t busyExtent(unsigned axis) {
    const auto isBusy = [&](uint32_t index) {
      Dim3 block{0, 0, 0};
      block[axis] = index;
      return !run(block, kGlanceBudget / 10).flows.empty() || !ended_;
    };
    uint32_t idle = launch_.grid[axis] - 1;
    if (idle == 0 || isBusy(idle) || !isBusy(0)) return idle + 1;
    for (uint32_t busy = 0; idle - busy > 1 + busy / 64;) {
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
      for (uint32_t i = 0; i < wanted && ++block[axis] < work_.busy[axis]; ++i)
        neighbours_[axis].push_back(run(block, kSampleBudget / 2));
    }
  }

  /// How many times longer a block is than what was traced of it: the grid must get through the problem's flops and
  /// bytes or, where those are not known, through its buffers.
  double unseenFactor() const {
    const Experiment& experiment = plan_.experiment;
    const auto blocks = static_cast<double>(work_.busy.count());
    const double lanes = static_cast<double>(launch_.block.count()) / launch_.warpsPerBlock();
    const double flops = 2 * lanes * (pipes_.f32 + pipes_.f64) + 2 * pipes_.tensor;
    double used = 0;
    double whole = 0;
    for (const auto& [key, flow] : first_.flows) {
      if (key.first == kNoRegion) continue;
      used += flow.usedBytes;
      whole += static_cast<double>(tracer_.regions()[key.first].bytes);
    }
    if (experiment.usefulBytes != 0) {
      whole = static_cast<double>(experiment.usefulBytes);
      used = memory_.askedBytes;
    }
    double factor = 1;
    if (used > 0) factor = std::max(factor, whole / chunksOfShownLaunch(experiment) / used / blocks);
    if (flops > 0) factor = std::max(factor, experiment.flops / flops / blocks);
    return factor;
  }

  Sharing sharingOf(FlowKey key, uint64_t chunksInUnit, double scale) const {
    const std::vector<uint64_t> own = unitsOf(first_, key, chunksInUnit);
    Sharing sharing{.units = scale * static_cast<double>(own.size())};
    for (unsigned axis = 0; axis < 3 && key.first != kNoRegion; ++axis) {
      std::vector<uint64_t> seen = own;
      size_t all = 0;
      for (const BlockCounts& neighbour : neighbours_[axis]) {
        const std::vector<uint64_t> units = unitsOf(neighbour, key, chunksInUnit);
        all += units.size();
        std::vector<uint64_t> both;
        std::ranges::set_union(seen, units, std::back_inserter(both));
        seen = std::move(both);
      }
      if (all > 0) sharing.fresh[axis] = static_cast<double>(seen.size() - own.size()) / static_cast<double>(all);
    }
    return sharing;
  }

  BufferUse useOf(FlowKey key, const Flow& flow, double scale) const {
    const bool isPrivate = key.first == kNoRegion;
    // A block that already repeats itself will go on doing so.
    double spread = scale;
    if (flow.chunksMoved > 2 * static_cast<double>(flow.chunks.size())) spread = std::min(scale, 1.0);
    const Sharing chunks = sharingOf(key, 1, isPrivate ? 1 : spread);
    double bytes = chunks.units * kChunkBytes * plan_.occupancy.blocksPerSm * plan_.profile.multiprocessors;
    if (!isPrivate) bytes = static_cast<double>(tracer_.regions()[key.first].bytes);
    return {.region = key.first,
            .written = key.second,
            .isPrivate = isPrivate,
            .bytes = bytes,
            .usedBytes = scale * flow.usedBytes,
            .chunksMoved = scale * flow.chunksMoved,
            .chunks = chunks,
            .pages = sharingOf(key, kPageBytes / kChunkBytes, spread)};
  }

  /// Spills are not in the PTX. ptxas says how many the code has, and they are taken to run as often as the rest of it.
  void addSpills(double steps) {
    const double stores = static_cast<double>(plan_.kernel->resources.spillBytes) / 4 * steps /
                          static_cast<double>(std::max<size_t>(known_.size(), 1));
    work_.pipes.issue += 2 * stores;
    work_.memory.add({.l1Cycles = 2, .storeRequests = 1, .sectors = 4}, stores);
  }

  /// If a good part of a block's atomics go where its neighbour's do, all blocks are taken to share those places.
  void findHottestAtomics(double scale) {
    std::map<uint64_t, double> sums = first_.atomicsBySector;
    double blocks = 1;
    for (const auto& along : neighbours_) {
      for (const BlockCounts& neighbour : along) {
        ++blocks;
        for (const auto& [sector, passes] : neighbour.atomicsBySector) sums[sector] += passes;
      }
    }
    for (const auto& [sector, passes] : first_.atomicsBySector) {
      const bool common = sums[sector] > 0.4 * blocks * passes && sums[sector] > 1.5 * passes;
      double total = passes;
      if (common) total = sums[sector] / blocks * static_cast<double>(work_.busy.count());
      work_.hottestAtomics = std::max(work_.hottestAtomics, scale * total);
    }
  }

  const Plan& plan_;
  const Launch& launch_;
  const std::stop_token& stop_;
  BlockObserver observer_;
  trace::DeviceMemory deviceMemory_;
  Tracer tracer_;
  trace::Block block_;
  Workload work_;
  BlockCounts first_;
  std::array<std::vector<BlockCounts>, 3> neighbours_;
  std::map<const ptx::Instruction*, Pipes> known_;
  bool ended_ = false;
  // Sums over the counted blocks.
  Pipes pipes_;
  MemoryCounts memory_;
  double steps_ = 0;
  double counted_ = 0;
};

Workload sampleWorkload(const Plan& plan, EarlierLaunches earlier, const std::stop_token& stop) {
  for (const uint64_t budget : {kFirstBudget, kLastBudget}) {
    if (auto work = Sampler(plan, earlier, stop).sample(budget)) return std::move(*work);
  }
  fail("a block does not end within the model's budget, and nothing shows how much longer it runs");
}

}  // namespace

Workload workloadOf(const Plan& plan, const std::stop_token& stop) {
  if (plan.kernel->syncsGrid && plan.launch().grid.count() > 1)
    fail("the model times blocks one at a time, so it cannot time a barrier over the grid");
  try {
    return sampleWorkload(plan, EarlierLaunches::Small, stop);
  } catch (const FaultInSample&) {
    if (timedLaunches(plan.experiment).front() == plan.experiment.shownStep) throw;
  }
  return sampleWorkload(plan, EarlierLaunches::All, stop);
}

}  // namespace warpdial::estimate
