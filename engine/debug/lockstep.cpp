#include "engine/debug/lockstep.h"

#include "engine/base/error.h"
#include "engine/trace/cluster_turns.h"

namespace warpdial::debug {
namespace {

using trace::ClusterTurns;
using trace::WarpRunner;
using Path = WarpRunner::Path;

/// A loop of any kind lets the other threads go first after this many passes, since it too may wait for one of them.
constexpr uint32_t kPassesOfAnyLoop = 4096;
/// A longer line, which has a loop in another file's function, is cut into several steps.
constexpr uint64_t kInstructionsOfLongStep = 50'000;
/// The rest of the cluster runs for this long at most between two steps, and for the second where threads only spin.
constexpr uint64_t kInstructionsOfMates = 20'000'000;
constexpr uint64_t kInstructionsOfMatesInLoop = 100'000;

uint64_t hashOfBytes(uint64_t hash, const auto& values) {
  const auto bytes = std::as_bytes(std::span(values));
  const std::string_view text(reinterpret_cast<const char*>(bytes.data()), bytes.size());
  return mixBits(hash, std::hash<std::string_view>()(text));
}

uint64_t hashOfBlock(uint64_t sum, const trace::Block& block) {
  sum = hashOfBytes(hashOfBytes(sum, block.memory.shared), block.memory.local);
  for (const WarpRunner& runner : block.warps) {
    if (runner.finished()) continue;
    sum = hashOfBytes(sum, runner.warp().registers);
    for (const Path& path : runner.paths()) sum = mixBits(mixBits(sum, path.at), path.lanes);
    for (const auto& stack : runner.warp().stacks) sum = mixBits(sum, stack.size());
  }
  return sum;
}

}  // namespace

SteppedBlock::SteppedBlock(trace::Block started, const SteppingCode& code, const trace::Memory& memory)
    : block(std::move(started)),
      ran(code.segments() * block.warps.size()),
      localBytes(memory.localEnd() - trace::kFlatBase),
      sharedWritten(block.memory.shared.size()),
      localWritten(block.memory.local.size(), 1),
      yielding(block.warps.size()) {
  // The rest of local memory holds the arguments of calls, whose stores are not watched.
  for (const Region& region : memory.regions()) {
    if (region.space != Space::Local) continue;
    for (uint64_t start = region.base - trace::kFlatBase; start < localWritten.size(); start += localBytes)
      std::fill_n(&localWritten[start], region.bytes, 0);
  }
}

const Path* SteppedBlock::pathOf(unsigned thread) const {
  if (thread / kWarpSize >= block.warps.size()) return nullptr;
  for (const Path& path : block.warps[thread / kWarpSize].paths()) {
    if (hasLane(path.lanes, thread % kWarpSize)) return &path;
  }
  return nullptr;
}

bool SteppedBlock::hasRun(unsigned thread, uint32_t segment) const {
  return hasLane(ran[segment * block.warps.size() + thread / kWarpSize], thread % kWarpSize);
}

std::span<uint8_t> SteppedBlock::writtenMarks(trace::Location location, unsigned thread, uint64_t count) {
  std::span<uint8_t> marks;
  if (location.space == Space::Shared) marks = sharedWritten;
  if (location.space == Space::Local) marks = std::span(localWritten).subspan(thread * localBytes, localBytes);
  const uint64_t offset = location.address - trace::kFlatBase;
  if (offset > marks.size() || count > marks.size() - offset) return {};
  return marks.subspan(offset, count);
}

bool SteppedBlock::finished() const { return std::ranges::all_of(block.warps, &WarpRunner::finished); }

uint64_t SteppedBlock::bytes() const {
  uint64_t sum = sizeof *this + ran.size() * sizeof(LaneMask) + 2 * (sharedWritten.size() + localWritten.size());
  for (const WarpRunner& runner : block.warps) {
    sum += sizeof runner + runner.warp().registers.size() * sizeof(trace::Register);
    for (const auto& stack : runner.warp().stacks) {
      if (!stack.empty()) sum += stack.size() * (stack[0].locals.size() + stack[0].registers.size() * sizeof(uint64_t));
    }
  }
  return sum * (block.mates.size() + 1);
}

uint64_t SteppedBlock::hash() const {
  uint64_t sum = hashOfBlock(0, block);
  for (const trace::Block& mate : block.mates) sum = hashOfBlock(sum, mate);
  return sum;
}

void Lockstep::resume() {
  ClusterTurns(tracer_, state_.block).switchTo(state_.block);
  fronts_.resize(state_.block.warps.size());
  members_.resize(fronts_.size());
  for (size_t warp = 0; warp < fronts_.size(); ++warp) fronts_[warp] = frontOf(warp);
}

void Lockstep::begin() {
  resume();
  try {
    for (size_t warp = 0; warp < fronts_.size(); ++warp) runWarp(warp, kOnlyGlue);
    settle();
  } catch (const Untraceable& problem) {
    giveUp(problem.what());
  }
}

void Lockstep::giveUp(const std::string& why) {
  state_.whyUntraceable = why;
  ClusterTurns(tracer_, state_.block).switchTo(state_.block);
}

uint32_t Lockstep::frontOf(size_t warp) const {
  for (const Path& path : state_.block.warps[warp].paths()) {
    if (!path.waiting && (path.lanes & ~state_.yielding[warp]) != 0) return path.at;
  }
  return kNowhere;
}

const Path* Lockstep::readyPathAt(size_t warp, uint32_t position) const {
  if (fronts_[warp] != position) return nullptr;
  return &*std::ranges::find(state_.block.warps[warp].paths(), position, &Path::at);
}

/// Any lanes may run glue. The statement is run only by those that are furthest behind in their warp.
std::optional<size_t> Lockstep::choosePath(size_t warp, uint32_t statement) const {
  const std::vector<Path>& paths = state_.block.warps[warp].paths();
  bool isFirst = true;
  for (size_t index = 0; index < paths.size(); ++index) {
    const Path& path = paths[index];
    if (path.waiting) continue;
    const OpLine& line = code_[path.at];
    if (line.isGlue && !line.isLatch) return index;
    if ((path.lanes & ~state_.yielding[warp]) == 0) continue;
    if (isFirst && !line.isLatch && line.statement == statement && (path.lanes & members_[warp]) != 0) return index;
    isFirst = false;
  }
  return std::nullopt;
}

void Lockstep::runSegment(size_t warp, size_t path) {
  WarpRunner& runner = state_.block.warps[warp];
  const auto [at, lanes, waiting] = runner.paths()[path];
  const OpLine& line = code_[at];
  const trace::Op& first = code_.running()->ops[at];
  // The runner would drop the lanes, and they must stay where they are.
  if (first.flow == trace::Flow::Unknown && runner.warp().passingGuard(first, lanes) != 0)
    throw Untraceable(code_.running()->unknown[first.target]);
  if (!line.isGlue) {
    members_[warp] |= lanes;
    state_.yielding[warp] &= ~lanes;
  }
  state_.ran[line.segment * fronts_.size() + warp] |= lanes;
  runner.runUpTo(path, line.segmentEnd, arrivals_, beforeOp);
  outcome_.instructions += line.segmentEnd - at + std::exchange(runner.warp().extraWork, 0);
  if (arrivals_.empty()) return;
  state_.block.barriers.arrive(runner, *arrivals_.front());
  arrivals_.clear();
  barrierMayBeFull_ = true;
}

void Lockstep::runWarp(size_t warp, uint32_t statement) {
  WarpRunner& runner = state_.block.warps[warp];
  while (true) {
    if (const auto path = choosePath(warp, statement)) {
      runSegment(warp, *path);
    } else if (!std::ranges::all_of(runner.paths(), &Path::waiting)) {
      break;
    } else if (!runner.releaseCollectives()) {
      barrierMayBeFull_ = true;
      break;
    }
  }
  fronts_[warp] = frontOf(warp);
}

bool Lockstep::wakeAll() {
  state_.waits = false;
  bool any = false;
  for (size_t warp = 0; warp < fronts_.size(); ++warp) {
    if (std::exchange(state_.yielding[warp], 0) == 0) continue;
    fronts_[warp] = frontOf(warp);
    any = true;
  }
  return any;
}

void Lockstep::takeLatch(uint32_t latch) {
  const uint8_t patience = code_[latch].patience;
  const bool waits = patience != 0 && ++state_.vainPasses > patience;
  const bool yields = waits || ++state_.passes > kPassesOfAnyLoop;
  state_.waits |= waits;
  if (yields) state_.passes = state_.vainPasses = 0;
  for (size_t warp = 0; warp < fronts_.size(); ++warp) {
    const Path* path = readyPathAt(warp, latch);
    if (path == nullptr) continue;
    if (yields) state_.yielding[warp] |= path->lanes;
    runSegment(warp, static_cast<size_t>(path - state_.block.warps[warp].paths().data()));
    runWarp(warp, kOnlyGlue);
  }
}

/// False if no thread passes a barrier.
bool Lockstep::openBarriers() {
  if (!state_.block.barriers.releaseFull(state_.block.warps) &&
      !ClusterTurns(tracer_, state_.block).passBarrier(state_.block))
    return false;
  outcome_.passedBarrier = true;
  for (size_t warp = 0; warp < fronts_.size(); ++warp) runWarp(warp, kOnlyGlue);
  return true;
}

/// Runs the other blocks of the cluster. True as soon as they may have let a thread of this one go on.
bool Lockstep::waitForCluster() {
  if (!ClusterTurns::areNeeded(tracer_) || state_.finished()) return false;
  ClusterTurns cluster(tracer_, state_.block);
  const bool spins = std::ranges::any_of(state_.yielding, [](LaneMask lanes) { return lanes != 0; });
  while (!openBarriers() && !state_.signalled) {
    if (outcome_.instructions > kInstructionsOfMates)
      throw Untraceable("the other blocks of its cluster would take too long to run");
    const uint64_t before = tracer_.instructions();
    const bool areBusy = cluster.runMates();
    const bool stops = spins ? !areBusy || outcome_.instructions > kInstructionsOfMatesInLoop : cluster.areMatesStuck();
    outcome_.instructions += tracer_.instructions() - before;
    if (stops) return openBarriers() || state_.signalled;
  }
  return true;
}

/// Does all that lies between two lines: it opens full barriers, and sends threads back to the heads of their loops
/// once no other is behind them.
void Lockstep::settle() {
  while (true) {
    if (std::exchange(state_.signalled, false)) {
      state_.vainPasses = 0;
      wakeAll();
    }
    if (std::exchange(barrierMayBeFull_, false) && openBarriers()) continue;
    const uint32_t at = front();
    if (at == kNowhere) {
      if (waitForCluster()) continue;
      outcome_.waits = state_.waits;
      outcome_.stalled = wakeAll();
      return;
    }
    if (!code_[at].isLatch) return;
    takeLatch(at);
  }
}

bool Lockstep::continuesLine(uint32_t from, uint32_t next) const {
  if (next == kNowhere || outcome_.passedBarrier || outcome_.stalled || outcome_.instructions > kInstructionsOfLongStep)
    return false;
  if (code_[next].statement != code_[from].statement) return false;
  if (code_[next].startsVisit && (!code_[from].isIncrement || code_[next].isIncrement)) return false;
  for (size_t warp = 0; warp < fronts_.size(); ++warp) {
    const Path* path = readyPathAt(warp, next);
    if (path != nullptr && (path->lanes & ~members_[warp]) != 0) return false;
  }
  return true;
}

void Lockstep::runLine() {
  for (uint32_t at = outcome_.position;;) {
    for (size_t warp = 0; warp < fronts_.size(); ++warp) {
      if (fronts_[warp] == at) runWarp(warp, code_[at].statement);
    }
    settle();
    const uint32_t from = std::exchange(at, front());
    if (!continuesLine(from, at)) return;
  }
}

StepOutcome Lockstep::step() {
  outcome_ = {.position = front()};
  size_t recursions = 0;
  for (size_t warp = 0; warp < fronts_.size(); ++warp) {
    const Path* path = readyPathAt(warp, outcome_.position);
    members_[warp] = path == nullptr ? 0 : path->lanes;
    const auto& stacks = state_.block.warps[warp].warp().stacks;
    if (path != nullptr && !stacks.empty()) recursions = std::max(recursions, stacks[firstLane(path->lanes)].size());
  }
  outcome_.depth = code_[outcome_.position].depth + static_cast<unsigned>(recursions);
  try {
    runLine();
  } catch (const Untraceable& problem) {
    giveUp(problem.what());
  }
  return outcome_;
}

}  // namespace warpdial::debug
