#include "engine/trace/warp_runner.h"

#include "engine/base/error.h"
#include "engine/trace/undefined_values.h"

namespace warpdial::trace {
namespace {

constexpr uint32_t kNowhere = ~uint32_t{0};

/// The lanes that every one of these masks names.
LaneMask namedByAll(const Register& masks) {
  uint64_t common = kAllLanes;
  acrossLanes([&](unsigned lane) { common &= masks[lane]; });
  return static_cast<LaneMask>(common);
}

const auto kNamedByAll = fastest<namedByAll>();

}  // namespace

WarpRunner::WarpRunner(const Code& code, unsigned index, Memory& memory, TraceObserver& observer,
                       std::span<int64_t> entries)
    : code_(&code), entries_(entries) {
  warp_.index = index;
  warp_.code = &code;
  warp_.memory = &memory;
  warp_.observer = &observer;
  warp_.reports = observer.wantsAccesses();
  if (code.merges && observer.wantsAccesses()) {
    warp_.accessedRuns.resize(AccessedRun::kRemembered);
    warp_.widenedRequests.resize(WidenedRequest::kRemembered);
  }
  warp_.registers.resize(code.slots);
  for (const auto& [slot, lanes] : code.constants) warp_[slot] = lanes;
}

void WarpRunner::start(LaneMask lanes, bool reportsSteps) {
  warp_.live = lanes;
  ++warp_.phase;
  if (code_->hasBarrier) acrossLanes([&](unsigned lane) { warp_.lastStores[lane] = 0; });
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

inline void WarpRunner::runSteps(uint32_t first, uint32_t end, LaneMask lanes) {
  const Step* steps = code_->steps.data();
  for (const Step *step = steps + first, *last = steps + end; step != last; ++step) step->run(*step->op, warp_, lanes);
}

/// For the observer that wants steps, and for undefined values.
void WarpRunner::runAndWatch(uint32_t start, uint32_t end, LaneMask lanes) {
  const bool followsValues = hasUndefinedValues(warp_);
  for (const Op& op : std::span(code_->ops).subspan(start, end - start)) {
    const LaneMask passing = warp_.passingGuard(op, lanes);
    noteStep(op, passing);
    if (passing == 0 || op.run == nullptr) continue;
    if (followsValues) followUndefinedValues(op, warp_, passing);
    op.run(op, warp_, passing);
  }
}

/// Whether a collective is of the usual kind, with nothing to wait for and no mask to find fault with.
bool WarpRunner::namesWholeWarp(const Op& op, LaneMask lanes) {
  return lanes == warp_.live && kNamedByAll(warp_[op.in[0]]) == kAllLanes;
}

/// The common case: runs a path for as long as its lanes all go the same way, and it meets or passes no other path.
/// False if what comes next needs more care.
bool WarpRunner::runUnbroken(std::vector<Path>::iterator path, uint64_t slice, uint64_t& used) {
  const LaneMask lanes = path->lanes;
  uint32_t lowest = 0;
  if (path != paths_.begin()) lowest = path[-1].at + 1;
  uint32_t meeting = kNowhere;
  if (path + 1 != paths_.end()) meeting = path[1].at;
  while (used < slice && !warp_.yields && !warp_.meetsIn) {
    const uint32_t start = path->at;
    const Stretch& stretch = code_->stretches[start];
    if (stretch.stop + 1 >= meeting) return false;
    runSteps(stretch.firstStep, stretch.endStep, lanes);
    const Op& op = code_->ops[stretch.stop];
    if (code_->polls) spinDetector_.note({&code_->ops[start], &op}, warp_, lanes);
    const LaneMask taking = warp_.passingGuard(op, lanes);
    const bool jumps = op.flow == Flow::Branch && lowest <= op.target && op.target < meeting;
    const bool simple =
        taking == 0 || (taking == lanes && (jumps || op.flow == Flow::Exit || op.flow == Flow::Barrier ||
                                            (op.flow == Flow::Collective && namesWholeWarp(op, lanes))));
    path->at = stretch.stop;
    if (simple) ++path->at;
    used += path->at - start + std::exchange(warp_.extraWork, 0);
    ++entries_[start];
    --entries_[path->at];
    if (!simple) return false;
    if (taking == 0) continue;
    if (jumps) {
      path->at = op.target;
    } else if (op.flow == Flow::Collective) {
      warp_.observer->onWarpSync(warp_.index, kAllLanes, op.count == kOrdersWrites);
      if (op.run != nullptr) op.run(op, warp_, lanes);
      if (!warp_.undefined.ofSlot.empty()) break;
    } else if (op.flow == Flow::Barrier) {
      *path = {.at = stretch.stop, .lanes = lanes, .waiting = true};
      break;
    } else {
      warp_.live &= ~lanes;
      paths_.erase(path);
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
      if (barrier() == nullptr && releaseCollectives()) continue;
      break;
    }
    const bool watches = reportsSteps_ || hasUndefinedValues(warp_);
    if (!watches && runUnbroken(first, slice, used)) {
      if (paths_.size() == 1 && barrier() != nullptr) break;
      continue;
    }
    Path path = *first;
    const auto next = paths_.erase(first);
    uint32_t meeting = kNowhere;  // Where the next path stands, if there is one.
    if (next != paths_.end()) meeting = next->at;
    const uint32_t start = path.at;
    path.at = std::min(meeting, code_->stretches[start].stop);
    if (watches) {
      runAndWatch(start, path.at, path.lanes);
    } else {
      runSteps(code_->stretches[start].firstStep, code_->stretches[path.at].firstStep, path.lanes);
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

void WarpRunner::runUpTo(size_t index, uint32_t end, std::vector<const Op*>& arrivals, const BeforeOp& beforeOp) {
  const uint32_t start = paths_[index].at;
  const Path path{.at = std::min(end, code_->stretches[start].stop), .lanes = paths_[index].lanes};
  const auto announce = [&](const Op& op) {
    const LaneMask passing = warp_.passingGuard(op, path.lanes);
    if (passing != 0 && (op.run != nullptr || op.flow != Flow::Next)) beforeOp(op, warp_, passing);
  };
  if (beforeOp) {
    for (uint32_t at = start; at < path.at; ++at) {
      announce(code_->ops[at]);
      runAndWatch(at, at + 1, path.lanes);
    }
  } else if (hasUndefinedValues(warp_)) {
    runAndWatch(start, path.at, path.lanes);
  } else {
    runSteps(code_->stretches[start].firstStep, code_->stretches[path.at].firstStep, path.lanes);
  }
  if (code_->readsClock)
    warp_[slotOf(Special::Clock)].fill(clock_ += uint64_t{end - start} << std::min(++slices_ / 256, 20U));
  const auto next = paths_.erase(paths_.begin() + static_cast<ptrdiff_t>(index));
  if (path.at == end || (next != paths_.end() && next->at == path.at)) {
    add(path);
    return;
  }
  if (beforeOp) announce(code_->ops[path.at]);
  follow(code_->ops[path.at], path, arrivals);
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

bool WarpRunner::leaveClusterBarrier(LaneMask held) {
  const auto leaves = [&](const Path& path) { return (path.lanes & held) == 0; };
  std::vector<Path> leaving;
  std::ranges::copy_if(paths_, std::back_inserter(leaving), leaves);
  std::erase_if(paths_, leaves);
  for (const Path& path : leaving) add({.at = path.at + 1, .lanes = path.lanes});
  ++warp_.phase;
  warp_.yields = false;
  turn_ = 0;
  return !leaving.empty();
}

void WarpRunner::leaveBarrier() {
  ++warp_.phase;
  turn_ = 0;
  for (Path& path : paths_) path = {.at = path.at + 1, .lanes = path.lanes, .waiting = false};
}

}  // namespace warpdial::trace
