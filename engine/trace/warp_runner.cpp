#include "engine/trace/warp_runner.h"

#include "engine/base/error.h"
#include "engine/trace/undefined_values.h"

namespace warpdial::trace {

WarpRunner::WarpRunner(const Code& code, unsigned index, Memory& memory, TraceObserver& observer,
                       std::span<int64_t> entries)
    : code_(&code), entries_(entries) {
  warp_.index = index;
  warp_.code = &code;
  warp_.memory = &memory;
  warp_.observer = &observer;
  if (code.merges) {
    warp_.accessedRuns.resize(AccessedRun::kRemembered);
    warp_.widenedRequests.resize(WidenedRequest::kRemembered);
  }
  warp_.registers.resize(code.slots);
  for (const auto& [slot, lanes] : code.constants) warp_[slot] = lanes;
}

void WarpRunner::start(LaneMask lanes, bool reportsSteps) {
  warp_.live = lanes;
  ++warp_.phase;
  if (code_->hasBarrier) warp_.lastStores.fill(nullptr);
  warp_.stacks.clear();
  warp_.arrivedAt = 0;
  warp_.undefined.ofSlot.clear();
  if (code_->polls) spinDetector_ = {};
  turn_ = othersTurns_ = slices_ = 0;
  reportsSteps_ = reportsSteps;
  paths_.clear();
  paths_.push_back({.at = 0, .lanes = lanes});
}

LaneMask WarpRunner::members(const Op& op, LaneMask lanes) {
  LaneMask all = 0;
  forEachLane(lanes, [&](unsigned lane) { all |= static_cast<LaneMask>(warp_[op.in[0]][lane]); });
  return all & warp_.live;
}

void WarpRunner::noteStep(const Op& op, LaneMask lanes) {
  if (reportsSteps_ && op.starts != nullptr)
    reportsSteps_ = warp_.observer->onStep(warp_.index, *op.starts, op.line, lanes);
}

/// Lanes that reach a place where others stand join them: this is reconvergence.
void WarpRunner::add(Path path) {
  if (path.lanes == 0) return;
  const auto place = std::ranges::lower_bound(paths_, path.at, {}, &Path::at);
  if (place != paths_.end() && place->at == path.at) {
    *place = {.at = path.at, .lanes = place->lanes | path.lanes, .waiting = false};
  } else {
    paths_.insert(place, path);
  }
}

/// The common case, of one path, for as long as its lanes all go the same way. False if the next op needs more care.
bool WarpRunner::runWhole(uint64_t slice, uint64_t& used) {
  const Op* ops = code_->ops.data();
  Path& path = paths_.front();
  while (used < slice && !warp_.yields && !warp_.meetsIn) {
    const Op* op = ops + path.at;
    for (; op->flow == Flow::Next; op += op->onward) {
      if (op->run == nullptr) continue;
      if (const LaneMask lanes = warp_.passingGuard(*op, path.lanes)) op->run(*op, warp_, lanes);
    }
    if (code_->polls) spinDetector_.note({ops + path.at, op}, warp_, path.lanes);
    const auto at = static_cast<uint32_t>(op - ops);
    const LaneMask taking = warp_.passingGuard(*op, path.lanes);
    const bool simple = taking == 0 || (taking == path.lanes && (op->flow == Flow::Branch || op->flow == Flow::Exit));
    uint32_t end = at;
    if (simple) ++end;
    used += end - path.at + std::exchange(warp_.extraWork, 0);
    ++entries_[path.at];
    --entries_[end];
    path.at = end;
    if (simple && taking != 0) path.at = op->target;
    if (!simple) return false;
    if (taking != 0 && op->flow == Flow::Exit) {
      warp_.live &= ~taking;
      paths_.clear();
      break;
    }
  }
  return true;
}

uint64_t WarpRunner::run(uint64_t slice, std::vector<const Op*>& arrivals) {
  // Lanes may spin until others of their own warp have moved on. So, in a warp that has long been split, the other
  // paths get a turn now and then, one after another.
  constexpr uint32_t kPatience = 256;
  size_t rank = 0;
  if (code_->spins && paths_.size() > 1) {
    ++turn_;
    const auto ready = static_cast<size_t>(std::ranges::count(paths_, false, &Path::waiting));
    const bool othersTurn = turn_ % kPatience == 0 || (warp_.yields && turn_ % 2 == 0);
    if (othersTurn && ready > 1) rank = 1 + othersTurns_++ % (ready - 1);
  }
  return runPath(rank, slice, arrivals);
}

/// The path that is `rank` after the first, of those that do not wait. If there are fewer, it is the last of them, and
/// `rank` becomes its own.
std::vector<WarpRunner::Path>::iterator WarpRunner::readyPath(size_t& rank) {
  auto chosen = std::ranges::find(paths_, false, &Path::waiting);
  for (size_t passed = 0; passed < rank && chosen != paths_.end(); ++passed) {
    const auto next = std::ranges::find(chosen + 1, paths_.end(), false, &Path::waiting);
    if (next == paths_.end()) {
      rank = passed;
    } else {
      chosen = next;
    }
  }
  return chosen;
}

uint64_t WarpRunner::runPath(size_t rank, uint64_t slice, std::vector<const Op*>& arrivals) {
  const Op* ops = code_->ops.data();
  uint64_t used = 0;
  warp_.yields = false;
  warp_.meetsIn.reset();
  while (used < slice && !warp_.yields && !warp_.meetsIn && !paths_.empty()) {
    const auto first = readyPath(rank);
    if (first == paths_.end()) {
      if (releaseCollectives()) continue;
      break;
    }
    const bool followsValues = hasUndefinedValues(warp_);
    if (paths_.size() == 1 && !reportsSteps_ && !followsValues && runWhole(slice, used)) continue;
    Path path = *first;
    const auto next = paths_.erase(first);
    uint32_t meeting = ~uint32_t{0};  // Where the next path stands, if there is one.
    if (next != paths_.end()) meeting = next->at;
    const uint32_t start = path.at;
    for (; path.at != meeting && ops[path.at].flow == Flow::Next; ++path.at) {
      const Op& op = ops[path.at];
      const LaneMask lanes = warp_.passingGuard(op, path.lanes);
      noteStep(op, lanes);
      if (lanes == 0 || op.run == nullptr) continue;
      if (followsValues) followUndefinedValues(op, warp_, lanes);
      op.run(op, warp_, lanes);
    }
    if (code_->polls) spinDetector_.note({ops + start, ops + path.at}, warp_, path.lanes);
    used += path.at - start + 1 + std::exchange(warp_.extraWork, 0);
    ++entries_[start];
    if (path.at == meeting) {
      --entries_[path.at];
      add(path);
    } else {
      --entries_[path.at + 1];
      follow(ops[path.at], path, arrivals);
    }
  }
  // Clocks count ops, and run fast in a warp that goes on for long, so that a loop that waits for seconds ends.
  if (code_->readsClock) warp_[slotOf(Special::Clock)].fill(clock_ += used << std::min(++slices_ / 16, 16U));
  return used;
}

void WarpRunner::follow(const Op& op, Path path, std::vector<const Op*>& arrivals) {
  const LaneMask lanes = warp_.passingGuard(op, path.lanes);
  noteStep(op, path.lanes);  // Lanes that do not take a branch still decide on it.
  add({.at = path.at + 1, .lanes = path.lanes & ~lanes});
  if (lanes == 0) return;
  switch (op.flow) {
    case Flow::Branch: add({.at = op.target, .lanes = lanes}); break;
    case Flow::Trap:
      warp_.observer->onFault({.kind = op.in[0] == 0 ? Fault::Kind::Trap : Fault::Kind::BadCall,
                               .site = {.line = op.line},
                               .position = op.position,
                               .thread = warp_.thread(firstLane(lanes))});
      [[fallthrough]];
    case Flow::Exit: warp_.live &= ~lanes; break;
    case Flow::Collective:
      if ((members(op, lanes) & ~path.lanes) != 0) {
        add({.at = path.at, .lanes = lanes, .waiting = true});
        break;
      }
      noteSync(op, lanes);
      if (op.run != nullptr) op.run(op, warp_, lanes);
      add({.at = path.at + 1, .lanes = lanes});
      break;
    case Flow::Barrier: add({.at = path.at, .lanes = lanes, .waiting = true}); break;
    case Flow::Arrive:
      warp_.observer->onArrive(warp_[op.in[0]][firstLane(lanes)] % 16, warp_.index);
      arrivals.push_back(&op);
      add({.at = path.at + 1, .lanes = lanes});
      break;
    case Flow::Unknown:
      warp_.observer->onFault({.kind = Fault::Kind::UnknownInstruction,
                               .site = {.line = op.line},
                               .position = op.position,
                               .thread = warp_.thread(firstLane(lanes))});
      throw Untraceable(code_->unknown[op.target]);
    case Flow::Next: break;
  }
}

/// Each lane must be in its own mask, and all the lanes of a mask must give that same mask.
void WarpRunner::checkMasks(const Op& op, LaneMask lanes) {
  const Register& masks = warp_[op.in[0]];
  const auto maskOf = [&](unsigned lane) { return static_cast<LaneMask>(masks[lane]); };
  const auto report = [&](Fault::Kind kind, unsigned lane, std::optional<unsigned> otherThread) {
    warp_.observer->onFault({.kind = kind,
                             .site = {.line = op.line},
                             .position = op.position,
                             .thread = warp_.thread(lane),
                             .otherThread = otherThread,
                             .mask = maskOf(lane)});
  };
  for (LaneMask left = lanes; left != 0;) {
    const unsigned lane = firstLane(left);
    const LaneMask group = maskOf(lane) & lanes;
    if (!hasLane(group, lane)) {
      report(Fault::Kind::OutsideMask, lane, std::nullopt);
      return;
    }
    LaneMask differing = 0;
    for (unsigned other = 0; other < kWarpSize; ++other)
      differing |= LaneMask{(maskOf(other) & lanes) != group} << other;
    if ((differing & group) != 0) {
      report(Fault::Kind::UnequalMasks, lane, warp_.thread(firstLane(differing & group)));
      return;
    }
    left &= ~group;
  }
}

void WarpRunner::reportAbsentLane(const Path& leader, LaneMask absent) {
  const Op& op = code_->ops[leader.at];
  const Path& other = *std::ranges::find_if(paths_, [&](const Path& path) { return (path.lanes & absent) != 0; });
  warp_.observer->onFault({.kind = Fault::Kind::AbsentLane,
                           .site = {.line = op.line},
                           .position = op.position,
                           .thread = warp_.thread(firstLane(leader.lanes)),
                           .otherThread = warp_.thread(firstLane(other.lanes & absent)),
                           .otherLine = code_->ops[other.at].line,
                           .mask = static_cast<LaneMask>(warp_[op.in[0]][firstLane(leader.lanes)])});
}

/// Each lane names its own group: a warp may be split into tiles.
void WarpRunner::noteSync(const Op& op, LaneMask lanes) {
  checkMasks(op, lanes);
  for (LaneMask left = lanes; left != 0;) {
    const LaneMask group =
        (static_cast<LaneMask>(warp_[op.in[0]][firstLane(left)]) & (lanes | ~warp_.live)) | (left & -left);
    warp_.observer->onWarpSync(warp_.index, group, op.count == kOrdersWrites);
    left &= ~group;
  }
}

/// Lanes at different copies of one instruction exchange values as if they were at the same.
void WarpRunner::runTogether(std::span<const Path> paths) {
  constexpr unsigned kInputs = 4;
  Op joint = code_->ops[paths.front().at];
  for (unsigned i = 0; i < kInputs; ++i) joint.in[i] = slotOf(Special::Exchange, i);
  joint.out = {slotOf(Special::Exchange, kInputs), slotOf(Special::Exchange, kInputs + 1)};
  LaneMask all = 0;
  for (const Path& path : paths) {
    all |= path.lanes;
    for (unsigned i = 0; i < kInputs; ++i) copyLanes(warp_, joint.in[i], code_->ops[path.at].in[i], path.lanes);
  }
  noteSync(joint, all);
  if (joint.run != nullptr) joint.run(joint, warp_, all);
  for (const Path& path : paths) {
    for (unsigned i = 0; i < 2 && joint.run != nullptr; ++i)
      copyLanes(warp_, code_->ops[path.at].out[i], joint.out[i], path.lanes);
  }
}

/// Nothing else can run, so the lanes that a collective waits for have exited, or wait at another instruction. Those of
/// the first kind go on; where one kind has all of its members, that kind does.
bool WarpRunner::releaseCollectives() {
  std::vector<Path> chosen;
  LaneMask absent = 0;
  for (const Path& leader : paths_) {
    const Op& op = code_->ops[leader.at];
    if (op.flow != Flow::Collective) continue;
    std::vector<Path> alike;
    LaneMask lanes = 0;
    const LaneMask wanted = members(op, leader.lanes);
    for (const Path& path : paths_) {
      const Op& other = code_->ops[path.at];
      if (other.flow != op.flow || other.run != op.run || other.variant != op.variant ||
          (path.at != leader.at && (path.lanes & wanted) == 0))
        continue;
      alike.push_back(path);
      lanes |= path.lanes;
    }
    const bool complete = (wanted & ~lanes) == 0;
    if (complete || chosen.empty()) std::tie(chosen, absent) = std::pair(alike, wanted & ~lanes);
    if (complete) break;
  }
  if (chosen.empty()) return false;
  if (absent != 0) reportAbsentLane(chosen.front(), absent);
  runTogether(chosen);
  std::erase_if(paths_, [&](const Path& path) { return std::ranges::count(chosen, path.at, &Path::at) > 0; });
  for (const Path& path : chosen) add({.at = path.at + 1, .lanes = path.lanes});
  return true;
}

const Op* WarpRunner::barrier() const {
  const auto atBarrier = [&](const Path& path) { return path.waiting && code_->ops[path.at].flow == Flow::Barrier; };
  if (finished() || !std::ranges::all_of(paths_, atBarrier)) return nullptr;
  return &code_->ops[paths_.front().at];
}

void WarpRunner::leaveBarrier() {
  ++warp_.phase;
  turn_ = 0;
  for (Path& path : paths_) path = {.at = path.at + 1, .lanes = path.lanes, .waiting = false};
}

}  // namespace warpdial::trace
