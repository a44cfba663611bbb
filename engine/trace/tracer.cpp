#include "engine/trace/tracer.h"

#include "engine/base/error.h"
#include "engine/base/wide.h"
#include "engine/trace/decoder.h"

namespace warpdial {
namespace {

using trace::Op;
using trace::Special;
using trace::WarpRunner;

// Warps take turns, so that one may wait for another's write, and a block cut short has begun every warp.
constexpr uint64_t kSliceOps = 512;
constexpr uint64_t kMaxBytesForBlock = 128 << 20;
constexpr uint64_t kMaxRegisterBytes = uint64_t{1} << 30;

void fillLanes(trace::Register& lanes, uint64_t value) { lanes.fill(value); }

const auto kFillLanes = widest<fillLanes>();

}  // namespace

Tracer::Tracer(const Experiment& experiment, const CompiledKernel& kernel, TraceObserver& observer)
    : launch_(experiment.launch),
      observer_(&observer),
      memory_(experiment, kernel),
      code_(std::make_shared<const trace::Code>(trace::decode(experiment, kernel, memory_))),
      barriers_(*code_, warps_, observer) {
  makeWarps();
}

Tracer::Tracer(const Tracer& first, TraceObserver& observer)
    : launch_(first.launch_),
      observer_(&observer),
      memory_(first.memory_.forAnotherThread()),
      code_(first.code_),
      barriers_(*code_, warps_, observer) {
  makeWarps();
}

void Tracer::makeWarps() {
  if (sizeof(trace::Register) * code_->slots * launch_.warpsPerBlock() > kMaxRegisterBytes)
    throw Untraceable(
        fmt::format("the kernel's registers are over the tracer's limit of {}", formatBytes(kMaxRegisterBytes)));
  entries_.resize(code_->ops.size() + 1);
  warps_.reserve(launch_.warpsPerBlock());
  for (unsigned index = 0; index < launch_.warpsPerBlock(); ++index) {
    trace::Warp& warp = warps_.emplace_back(*code_, index, memory_, *observer_, entries_).warp();
    warp[slotOf(Special::WarpId)].fill(index);
    for (unsigned lane = 0; lane < kWarpSize; ++lane) {
      const Dim3 thread = launch_.block.position(warp.thread(lane));
      for (unsigned axis = 0; axis < 3; ++axis) warp[slotOf(Special::TidX, axis)][lane] = thread[axis];
      warp[slotOf(Special::LaneId)][lane] = lane;
    }
    for (const Op& op : code_->prologue) op.run(op, warp, kAllLanes);
  }
}

void Tracer::startBlock(uint64_t block) {
  memory_.startBlock();
  observer_->beginBlock(block);
  const Dim3 position = launch_.grid.position(block);
  const bool steps = observer_->wantsSteps();
  const bool runs = observer_->takesRuns();
  for (unsigned axis = 0; axis < 3; ++axis) {
    const trace::Slot slot = slotOf(Special::CtaidX, axis);
    if (warps_.front().warp()[slot][0] == position[axis]) continue;
    for (WarpRunner& runner : warps_) kFillLanes(runner.warp()[slot], position[axis]);
  }
  for (WarpRunner& runner : warps_) {
    runner.warp().detailed = !runs;
    runner.start(firstLanes(launch_.block.count() - runner.warp().thread(0)), steps);
  }
  barriers_.startBlock();
}

bool Tracer::runBlock(uint64_t block, uint64_t budget, const std::stop_token& stop) {
  startBlock(block);
  const uint64_t mostBytes = memory_.residentBytes() + kMaxBytesForBlock;
  std::vector<const Op*> arrivals;
  for (uint64_t used = 0;;) {
    throwIfCancelled(stop);
    if (used >= budget || memory_.residentBytes() > mostBytes) return false;
    uint64_t round = 0;
    for (WarpRunner& runner : warps_) {
      round += runner.run(kSliceOps, arrivals);
      for (const Op* op : arrivals) barriers_.arrive(runner, *op);
      arrivals.clear();
    }
    used += round;
    instructions_ += round;
    if (std::ranges::all_of(warps_, &WarpRunner::finished)) return true;
    if (!barriers_.releaseFull() && round == 0) barriers_.breakDeadlock();
  }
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
