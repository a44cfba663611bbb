#include "engine/trace/tracer.h"

#include "engine/base/error.h"
#include "engine/trace/cluster_turns.h"
#include "engine/trace/decoder.h"
#include "engine/trace/running_code.h"
#include "engine/trace/stalls.h"

namespace warpdial {
namespace {

using trace::ClusterTurns;
using trace::Op;
using trace::Special;
using trace::WarpRunner;

// Warps take turns, so that one may wait for another's write, and a block cut short has begun every warp.
constexpr uint64_t kSliceOps = 512;
// A warp that is spinning needs only to look again.
constexpr uint64_t kSpinningSliceOps = 32;
constexpr uint64_t kMaxRegisterBytes = uint64_t{1} << 30;

void fillLanes(trace::Register& lanes, uint64_t value) {
  trace::acrossLanes([&](unsigned lane) { lanes[lane] = value; });
}

const auto kFillLanes = trace::fastest<fillLanes>();

Dim3 nextThread(Dim3 thread, Dim3 block) {
  if (thread.x + 1 < block.x) return {thread.x + 1, thread.y, thread.z};
  if (thread.y + 1 < block.y) return {0, thread.y + 1, thread.z};
  return {0, 0, thread.z + 1};
}

}  // namespace

Tracer::Tracer(trace::DeviceMemory& memory, Job job, size_t step, TraceObserver& observer, trace::CallMap* calls)
    : launch_(std::get<LaunchStep>(job.experiment.steps[step]).launch),
      observer_(&observer),
      memory_(memory, job, step) {
  const Program& module = job.experiment.modules[std::get<LaunchStep>(job.experiment.steps[step]).module];
  code_ =
      std::make_shared<const trace::Code>(trace::decode(launch_, *job.kernels[step], module.fileName, memory_, calls));
  entries_.resize(code_->ops.size() + 1);
  for (size_t i = 0; i < memory.globalCount(); ++i) {
    if (!code_->writtenRegions[i]) memory.global(i).useInPlace();
  }
  setRunningCode(trace::forRunning(*code_));
}

void Tracer::setRunningCode(std::shared_ptr<const trace::Code> running) {
  running_ = std::move(running);
  if (registerBytesOfBlock() > kMaxRegisterBytes)
    throw Untraceable(
        fmt::format("the kernel's registers are over the tracer's limit of {}", formatBytes(kMaxRegisterBytes)));
}

Tracer::Tracer(const Tracer& first, TraceObserver& observer)
    : launch_(first.launch_),
      observer_(&observer),
      memory_(first.memory_.forAnotherThread()),
      code_(first.code_),
      running_(first.running_),
      entries_(first.entries_.size()) {}

uint64_t Tracer::registerBytesOfBlock() const {
  return sizeof(trace::Register) * running_->slots * launch_.warpsPerBlock() * launch_.cluster.count();
}

void Tracer::resume(const trace::Block& block) { observer_->resumeBlock(trace::runningBlockOf(block).index); }

trace::Block Tracer::makeBlock() {
  trace::Block block = makeOneBlock();
  block.mates.reserve(memory_.clusterBlocks() - 1);
  while (block.mates.size() + 1 < memory_.clusterBlocks()) block.mates.push_back(makeOneBlock());
  return block;
}

trace::Block Tracer::makeOneBlock() {
  trace::Block block{.barriers = trace::Barriers(*running_, *observer_)};
  block.warps.reserve(launch_.warpsPerBlock());
  Dim3 thread{0, 0, 0};
  for (unsigned index = 0; index < launch_.warpsPerBlock(); ++index) {
    trace::Warp& warp = block.warps.emplace_back(*running_, index, memory_, *observer_, entries_).warp();
    warp[slotOf(Special::WarpId)].fill(index);
    for (unsigned lane = 0; lane < kWarpSize; ++lane) {
      warp[slotOf(Special::TidX)][lane] = thread.x;
      warp[slotOf(Special::TidY)][lane] = thread.y;
      warp[slotOf(Special::TidZ)][lane] = thread.z;
      warp[slotOf(Special::LaneId)][lane] = lane;
      thread = nextThread(thread, launch_.block);
    }
    for (const Op& op : running_->prologue) op.run(op, warp, kAllLanes);
  }
  return block;
}

void Tracer::start(trace::Block& block, uint64_t index) {
  if (ClusterTurns::areNeeded(*this)) {
    ClusterTurns::start(*this, block, index);
  } else {
    startOneBlock(block, index);
  }
}

void Tracer::startOneBlock(trace::Block& block, uint64_t index) {
  block.index = index;
  memory_.startBlock(block.memory);
  observer_->beginBlock(index);
  const Dim3 position = launch_.grid.position(index);
  const bool steps = observer_->wantsSteps();

  const bool runs = observer_->wantsAccesses() && observer_->takesRuns();
  for (unsigned axis = 0; axis < 3; ++axis) {
    const trace::Slot slot = slotOf(Special::CtaidX, axis);
    if (block.warps.front().warp()[slot][0] == position[axis]) continue;
    for (WarpRunner& runner : block.warps) kFillLanes(runner.warp()[slot], position[axis]);
  }
  for (WarpRunner& runner : block.warps) {
    runner.warp().detailed = !runs;

    runner.start(firstLanes(launch_.block.count() - runner.warp().thread(0)), steps);
  }
  block.barriers.startBlock(block.warps);
}

/// Gives each warp a slice, and returns the instructions that they used.
uint64_t Tracer::runRound(trace::Block& block) {
  uint64_t used = 0;
  for (WarpRunner& runner : block.warps) {
    if (runner.finished()) continue;
    arrivals_.clear();
    uint64_t slice = kSliceOps;
    if (runner.spinDetector().isSpinning()) slice = kSpinningSliceOps;
    used += runner.run(slice, arrivals_);
    for (const Op* op : arrivals_) block.barriers.arrive(runner, *op);
  }
  instructions_ += used;
  return used;
}

trace::BlockTurn Tracer::run(trace::Block& block, uint64_t budget, OnWait onWait, const std::stop_token& stop) {
  if (ClusterTurns::areNeeded(*this)) return ClusterTurns(*this, block).run(budget, onWait, stop);
  constexpr unsigned kRoundsBetweenLooksForAHang = 64;
  unsigned rounds = 0;
  memory_.enterBlock(block.memory);
  const uint64_t mostBytes = trace::mostResidentBytes(memory_);
  trace::BlockTurn turn{.status = trace::BlockStatus::OutOfBudget};
  for (unsigned idleRounds = 0; turn.instructions < budget && memory_.residentBytes() <= mostBytes;) {
    throwIfCancelled(stop);
    const uint64_t used = runRound(block);
    turn.instructions += used;
    if (std::ranges::all_of(block.warps, &WarpRunner::finished)) {
      turn.status = trace::BlockStatus::Finished;
      turn.progressed = true;
      observer_->endBlock();
      break;
    }
    const bool released = block.barriers.releaseFull(block.warps);
    if (!released && used == 0) block.barriers.breakDeadlock(block.warps);
    if (!released && ++rounds % kRoundsBetweenLooksForAHang == 0) {
      if (const auto wait = findEndlessWait(block); wait && wait->site.space != Space::Global) {
        reportFault(*wait);
        turn.status = trace::BlockStatus::Hung;
        break;
      }
    }
    if (!code_->polls || onWait == OnWait::KeepSpinning) continue;
    if (trace::waitsForOtherBlocks(std::array{&block}, idleRounds, turn)) break;
  }
  return turn;
}

void Tracer::runLanesAhead(trace::Block& block) { ClusterTurns(*this, block).runLanesAhead(); }

std::optional<Fault> Tracer::findEndlessWait(trace::Block& block) {
  if (ClusterTurns::areNeeded(*this)) return ClusterTurns(*this, block).findEndlessWait();
  memory_.enterBlock(block.memory);
  return trace::findEndlessWait(block, *running_, instructions_);
}

void Tracer::reportCutShort(const trace::Block& block) {
  reportFault(trace::describeCutShort(trace::runningBlockOf(block), *code_, entries_));
}

void Tracer::addIssued(const Tracer& other) {
  std::ranges::transform(entries_, other.entries_, entries_.begin(), std::plus());
}

std::vector<std::pair<const ptx::Instruction*, uint64_t>> Tracer::issued() const {
  std::vector<std::pair<const ptx::Instruction*, uint64_t>> counts;
  int64_t count = 0;
  for (size_t at = 0; at < code_->ops.size(); ++at) {
    count += entries_[at];
    if (count > 0 && code_->ops[at].starts != nullptr) counts.emplace_back(code_->ops[at].starts, count);
  }
  return counts;
}

}  // namespace warpdial
