#include "engine/trace/warp_runner.h"

#include "engine/base/error.h"

namespace warpdial::trace {

WarpRunner::WarpRunner(const Code& code, Warp warp) : code_(&code), warp_(std::move(warp)) {
  warp_.registers.resize(code.slots);
  for (const auto& [slot, lanes] : code.constants) warp_[slot] = lanes;
}

void WarpRunner::start(LaneMask lanes) {
  warp_.live = lanes;
  reportsSteps_ = warp_.observer->wantsSteps();
  paths_.assign(1, {0, lanes});
}

LaneMask WarpRunner::guarded(const Op& op, LaneMask lanes) const {
  if (op.guard == kNoSlot) return lanes;
  const LaneMask set = warp_.lanesWhere(op.guard);
  return lanes & (op.guardNegated ? ~set : set);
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
    *place = {path.at, place->lanes | path.lanes, false};
  } else {
    paths_.insert(place, path);
  }
}

uint64_t WarpRunner::run(uint64_t slice, std::vector<const Op*>& arrivals) {
  const Op* ops = code_->ops.data();
  uint64_t used = 0;
  while (used < slice) {
    const auto first = std::ranges::find(paths_, false, &Path::waiting);
    if (first == paths_.end()) {
      if (releaseCollectives()) continue;
      break;
    }
    Path path = *first;
    const auto next = paths_.erase(first);
    const uint32_t meeting = next == paths_.end() ? ~uint32_t{0} : next->at;
    const uint32_t start = path.at;
    for (; path.at != meeting && ops[path.at].flow == Flow::Next; ++path.at) {
      const Op& op = ops[path.at];
      const LaneMask lanes = guarded(op, path.lanes);
      noteStep(op, lanes);
      if (lanes != 0) op.run(op, warp_, lanes);
    }
    used += path.at - start + 1;
    if (path.at == meeting) {
      add(path);
    } else {
      follow(ops[path.at], path, arrivals);
    }
  }
  // Clocks count ops. They only need to advance, so that a loop that waits for one ends.
  warp_[slotOf(Special::Clock)].fill(clock_ += used);
  return used;
}

void WarpRunner::follow(const Op& op, Path path, std::vector<const Op*>& arrivals) {
  const LaneMask lanes = guarded(op, path.lanes);
  noteStep(op, path.lanes);  // Lanes that do not take a branch still decide on it.
  add({path.at + 1, path.lanes & ~lanes});
  if (lanes == 0) return;
  switch (op.flow) {
    case Flow::Branch: add({op.target, lanes}); break;
    case Flow::Trap:
      warp_.observer->onFault({Fault::Kind::Trap, {.line = op.line}, warp_.thread(firstLane(lanes))});
      [[fallthrough]];
    case Flow::Exit: warp_.live &= ~lanes; break;
    case Flow::Collective:
      if ((members(op, lanes) & ~path.lanes) != 0) {
        add({path.at, lanes, true});
        break;
      }
      if (op.run != nullptr) op.run(op, warp_, lanes);
      add({path.at + 1, lanes});
      break;
    case Flow::Barrier: add({path.at, lanes, true}); break;
    case Flow::Arrive:
      arrivals.push_back(&op);
      add({path.at + 1, lanes});
      break;
    case Flow::Unknown: throw Error(code_->unknown[op.target]);
    case Flow::Next: break;
  }
}

/// Nothing else can run, so the lanes that a collective waits for have exited, or wait at another instruction.
bool WarpRunner::releaseCollectives() {
  const auto isCollective = [&](const Path& path) { return code_->ops[path.at].flow == Flow::Collective; };
  if (std::ranges::none_of(paths_, isCollective)) return false;
  LaneMask exchanging = 0;
  for (const Path& path : std::exchange(paths_, {})) {
    if (!isCollective(path)) {
      add(path);
      continue;
    }
    const Op& op = code_->ops[path.at];
    if (op.run != nullptr) {
      if ((members(op, path.lanes) & exchanging) != 0) {
        fail("line {}: the tracer cannot follow a shuffle or vote whose lanes are in different branches", op.line);
      }
      exchanging |= path.lanes;
      op.run(op, warp_, path.lanes);
    }
    add({path.at + 1, path.lanes});
  }
  return true;
}

const Op* WarpRunner::barrier() const {
  const auto atBarrier = [&](const Path& path) { return path.waiting && code_->ops[path.at].flow == Flow::Barrier; };
  return !finished() && std::ranges::all_of(paths_, atBarrier) ? &code_->ops[paths_.front().at] : nullptr;
}

void WarpRunner::leaveBarrier() {
  for (Path& path : paths_) path = {path.at + 1, path.lanes, false};
}

}  // namespace warpdial::trace
