#include "engine/debug/thread_path.h"

#include "engine/trace/op.h"

namespace warpdial::debug {

ThreadPath::ThreadPath(const Stepper& stepper, std::optional<unsigned> thread) : timeline_(stepper.timeline()) {
  for (Moment step = 0; step < timeline_->end(); ++step) {
    if (!thread || stepper.runsIn(step, *thread)) add(step, stepper.code());
  }
}

/// Every branch of the decoded code goes forward, but for one at the end of each loop. So a step that starts no further
/// on than the last one is in a new pass.
void ThreadPath::add(Moment step, const trace::Code& code) {
  const auto positionOf = [&](uint32_t visit) { return timeline_->steps[visits_[visit].step].position; };
  const uint32_t position = timeline_->steps[step].position;
  Visit visit{.step = step};
  if (!visits_.empty()) {
    visit.earlier = static_cast<uint32_t>(visits_.size() - 1);
    visit.pass = visits_.back().pass;
  }
  const auto begin = [&](Pass pass) {
    visit.pass = static_cast<uint32_t>(passes_.size());
    passes_.push_back(pass);
  };

  uint32_t forgottenFrom = position;
  while (visit.pass != kNone && !code.loops[passes_[visit.pass].loop].holds(position)) {
    forgottenFrom = std::min(forgottenFrom, code.loops[passes_[visit.pass].loop].head);
    visit.pass = passes_[visit.pass].outer;
  }
  if (visit.pass != kNone && position <= positionOf(visit.earlier)) {
    const Pass last = passes_[visit.pass];
    forgottenFrom = std::min(forgottenFrom, code.loops[last.loop].head);
    begin({.loop = last.loop, .number = last.number + 1, .outer = last.outer});
  }
  // A loop comes before those that hold it.
  auto loop = static_cast<uint32_t>(code.loops.size());
  if (visit.pass != kNone) loop = passes_[visit.pass].loop;
  // Where a loop is all on one line, the step that starts it runs its first pass too.
  const BlockStep& own = timeline_->steps[step];
  const bool hasHadPass = own.startsLine && !visits_.empty() && timeline_->steps[visits_.back().step].line == own.line;
  while (loop-- > 0) {
    if (code.loops[loop].holds(position)) begin({.loop = loop, .number = hasHadPass ? 2U : 1U, .outer = visit.pass});
  }

  while (visit.earlier != kNone && positionOf(visit.earlier) >= forgottenFrom)
    visit.earlier = visits_[visit.earlier].earlier;
  visits_.push_back(visit);
}

uint32_t ThreadPath::nextVisit(Moment moment) const {
  return static_cast<uint32_t>(std::ranges::lower_bound(visits_, moment, {}, &Visit::step) - visits_.begin());
}

std::vector<uint32_t> ThreadPath::passesAt(Moment moment) const {
  std::vector<uint32_t> numbers;
  const uint32_t next = nextVisit(moment);
  if (next == visits_.size()) return numbers;
  for (uint32_t pass = visits_[next].pass; pass != kNone; pass = passes_[pass].outer)
    numbers.insert(numbers.begin(), passes_[pass].number);
  return numbers;
}

bool ThreadPath::leavesLoopIn(Moment step) const {
  const uint32_t own = nextVisit(step);
  if (own + 1 >= visits_.size() || visits_[own].step != step || visits_[own].pass == kNone) return false;
  for (uint32_t pass = visits_[own + 1].pass; pass != kNone; pass = passes_[pass].outer) {
    if (passes_[pass].loop == passes_[visits_[own].pass].loop) return false;
  }
  return true;
}

std::vector<Moment> ThreadPath::stepsLeadingTo(Moment moment, size_t most) const {
  std::vector<Moment> steps;
  if (visits_.empty()) return steps;
  uint8_t depth = UINT8_MAX;
  const uint32_t last = std::min(nextVisit(moment), static_cast<uint32_t>(visits_.size() - 1));
  for (uint32_t visit = last; visit != kNone && steps.size() < most; visit = visits_[visit].earlier) {
    const Moment step = visits_[visit].step;
    if (timeline_->steps[step].depth > depth) continue;
    depth = timeline_->steps[step].depth;
    if (step <= moment) steps.push_back(step);
  }
  std::ranges::reverse(steps);
  return steps;
}

}  // namespace warpdial::debug
