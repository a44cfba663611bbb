#include "engine/exercise/work_counts.h"

#include "engine/analysis/costs.h"
#include "engine/trace/device_memory.h"
#include "engine/trace/grid_scheduler.h"

namespace warpdial {
namespace {

class WorkCounter : public TraceObserver {
 public:
  explicit WorkCounter(const Launch& launch) : threads_(launch.block.count()) {}

  void beginBlock(uint64_t block) override { resumeBlock(block); }
  void resumeBlock(uint64_t block) override {
    block_ = block;
    running_ = &unfinished_[block];
    running_->bytesOfThreads.resize(threads_);
  }
  void endBlock() override { unfinished_.erase(block_); }
  void onFault(const Fault& /*fault*/) override {}
  void onBlockSync(uint32_t /*position*/) override { ++counts.barriers.byLine[0]; }
  bool wantsSteps() const override { return true; }

  bool onStep(unsigned warp, const ptx::Instruction& instruction, int line, LaneMask lanes) override {
    const uint64_t lanesInWarp = std::min<uint64_t>(kWarpSize, threads_ - uint64_t{warp} * kWarpSize);
    ++counts.instructions.byLine[line];
    keepLargest(counts.busiestWarp, 0, ++running_->instructionsOfWarps[warp]);
    if (std::cmp_less(std::popcount(lanes), lanesInWarp)) ++counts.divergentInstructions.byLine[line];
    const bool onlyMoves = instruction.opcode == "ld" || instruction.opcode == "st" || instruction.opcode == "mov";
    if (!onlyMoves && instruction.has("f64")) ++counts.doubleInstructions.byLine[line];
    return true;
  }

  void onRequest(const Site& site, const Request& request) override {
    const uint64_t lanes = std::popcount(request.lanes);
    if (costsSectors(site.space) || site.space == Space::Image) countGlobal(site, request);
    if (site.space == Space::Local) counts.localBytes.byLine[site.line] += lanes * site.bytes;
    if (site.space != Space::Shared) return;
    const Cost cost = costOf(site, request);
    counts.passes.byLine[site.line] += cost.actual;
    counts.extraPasses.byLine[site.line] += cost.actual - std::min(cost.actual, cost.ideal);
    if (site.operation == Operation::Atomic) counts.sharedAtomics.byLine[site.line] += lanes;
  }

  WorkCounts counts;

 private:
  struct BlockWork {
    std::vector<uint64_t> bytesOfThreads;
    std::array<uint64_t, 32> instructionsOfWarps{};
  };

  static void keepLargest(WorkCount& largest, int line, uint64_t count) {
    if (count > largest.total()) largest.byLine = {{line, count}};
  }

  void countGlobal(const Site& site, const Request& request) {
    const uint64_t lanes = std::popcount(request.lanes);
    const uint64_t sectors = costOf(site, request).actual;
    counts.sectors.byLine[site.line] += sectors;
    // An atomic both loads and stores.
    if (site.operation != Operation::Store) {
      counts.loadSectors.byLine[site.line] += sectors;
      counts.loadedBytes.byLine[site.line] += lanes * site.bytes;
    }
    if (site.operation != Operation::Load) {
      counts.storeSectors.byLine[site.line] += sectors;
      counts.storedBytes.byLine[site.line] += lanes * site.bytes;
    }
    if (site.operation == Operation::Atomic) counts.globalAtomics.byLine[site.line] += lanes;
    forEachLane(request.lanes, [&](unsigned lane) {
      keepLargest(counts.busiestThread, site.line,
                  running_->bytesOfThreads[request.warp * kWarpSize + lane] += site.bytes);
    });
  }

  uint64_t threads_;
  uint64_t block_ = 0;
  std::map<uint64_t, BlockWork> unfinished_;  ///< A block that waits for another is set aside.
  BlockWork* running_ = nullptr;
};

}  // namespace

uint64_t WorkCount::total() const {
  uint64_t sum = 0;
  for (const auto& [line, count] : byLine) sum += count;
  return sum;
}

int WorkCount::heaviestLine() const {
  if (byLine.empty()) return 0;
  return std::ranges::max_element(byLine, {}, &std::map<int, uint64_t>::value_type::second)->first;
}

const WorkMeasure* findWorkMeasure(std::string_view name) {
  const auto* found = std::ranges::find(kWorkMeasures, name, &WorkMeasure::name);
  return found == kWorkMeasures.end() ? nullptr : found;
}

std::string workMeasureNames() {
  std::vector<std::string> names;
  names.reserve(kWorkMeasures.size());
  for (const WorkMeasure& measure : kWorkMeasures) names.emplace_back(measure.name);
  return join(names, ", ");
}

WorkCounts countWork(Job job, const std::stop_token& stop) {
  constexpr uint64_t kNoLimit = uint64_t{1} << 40;
  const Launch& launch = job.experiment.shown().launch;
  trace::DeviceMemory memory(job);
  memory.keepAllWrites();
  WorkCounter counter(launch);
  Tracer tracer(memory, job, job.experiment.shownStep, counter);
  GridScheduler scheduler(tracer, kNoLimit, job.experiment.residentBlocks);
  for (uint64_t block = 0; block < launch.grid.count(); ++block) scheduler.finish(block, kNoLimit, stop);
  // Spills are not in the PTX, so the tracer does not see them.
  counter.counts.localBytes.byLine[0] +=
      job.shownKernel().resources.spillBytes * launch.block.count() * launch.grid.count();
  return std::move(counter.counts);
}

}  // namespace warpdial
