#include "engine/debug/finding_place.h"

namespace warpdial::debug {
namespace {

/// A debug build may split a wide access, so any that has the example's byte will do.
bool isExample(const ThreadAccess& access, const ExampleAccess& example, int region) {
  return access.thread == example.thread && access.line == example.line &&
         (access.operation == Operation::Load) == (example.operation == Operation::Load) &&
         (region == kNoRegion || access.region == region) && access.offset <= example.offset &&
         example.offset < access.offset + access.bytes;
}

/// Gathers the accesses that could be either side of a race.
struct RaceObserver : ReplayListener {
  const Finding* race = nullptr;
  std::vector<ThreadAccess> firsts;
  std::vector<ThreadAccess> seconds;

  bool wantsOps() const override { return false; }
  void onAccess(const ThreadAccess& access) override {
    if (isExample(access, race->examples[0], race->region)) firsts.push_back(access);
    if (isExample(access, race->examples[1], race->region)) seconds.push_back(access);
  }

  /// The nearest two in the order that the finding gives them, or else in the other. Neither list may be empty.
  std::vector<ThreadAccess> pair() const {
    const Moment gap = race->missingBarrier && race->missingBarrier->nextPass ? 1 : 0;
    const auto second = std::ranges::lower_bound(seconds, firsts.front().step + gap, {}, &ThreadAccess::step);
    if (second == seconds.end() && seconds.back().step == firsts.front().step) return {firsts.front(), seconds.back()};
    if (second == seconds.end()) return {seconds.back(), firsts.front()};
    return {*std::prev(std::ranges::upper_bound(firsts, second->step - gap, {}, &ThreadAccess::step)), *second};
  }
};

/// The same two threads often meet at that element across a barrier too, which is no race.
std::vector<ThreadAccess> findRace(Stepper& stepper, const Finding& race) {
  const Timeline& timeline = *stepper.timeline();
  const auto runs = [&](const ExampleAccess& example, Moment from, Moment to) {
    for (Moment step = from; step < to; ++step) {
      if (timeline.steps[step].line == example.line && stepper.runsIn(step, example.thread)) return true;
    }
    return false;
  };
  const auto search = [&](Moment from, Moment to) -> std::vector<ThreadAccess> {
    if (!runs(race.examples[0], from, to) || !runs(race.examples[1], from, to)) return {};
    RaceObserver seen;
    seen.race = &race;
    stepper.replay(from, to, seen);
    if (seen.firsts.empty() || seen.seconds.empty()) return {};
    return seen.pair();
  };
  Moment from = 0;
  for (size_t next = 0; next <= timeline.barriers.size(); ++next) {
    const Moment to = next < timeline.barriers.size() ? timeline.barriers[next] + 1 : timeline.end();
    if (auto found = search(std::exchange(from, to), to); !found.empty()) return found;
  }
  // A barrier does not wait for a copy in flight, and some barriers are for only a part of the block.
  if (race.missingBarrier) return {};
  return search(0, timeline.end());
}

std::vector<ThreadAccess> findExamples(Stepper& stepper, const Finding& finding) {
  if (finding.examples.size() == 2 && !finding.otherBlock) return findRace(stepper, finding);
  const auto example = std::ranges::find(finding.examples, stepper.block(), &ExampleAccess::block);
  if (example == finding.examples.end()) return {};
  const auto access = stepper.findAccess(
      example->line, [&](const ThreadAccess& candidate) { return isExample(candidate, *example, finding.region); });
  if (!access) return {};
  return {*access};
}

std::optional<FindingPlace> findFaultOf(const Stepper& stepper, const Finding& finding) {
  for (const unsigned thread : finding.threads) {
    for (const int line : finding.lines()) {
      if (const auto moment = stepper.findFault(thread, line)) return FindingPlace{.moment = *moment, .thread = thread};
    }
  }
  return std::nullopt;
}

}  // namespace

bool hasMoment(const Finding& finding) { return finding.severity() != Severity::Advice && !finding.threads.empty(); }

std::optional<FindingPlace> locateFinding(Stepper& stepper, const Finding& finding) {
  const auto isAbsent = [&](unsigned thread) { return thread >= stepper.plan().launch().block.count(); };
  if (std::ranges::any_of(finding.threads, isAbsent)) return std::nullopt;
  const Timeline& timeline = *stepper.timeline();
  if (std::vector<ThreadAccess> accesses = findExamples(stepper, finding); !accesses.empty())
    return FindingPlace{.moment = accesses.back().step, .thread = accesses.back().thread, .accesses = accesses};
  if (hasMoment(finding) && finding.kind != FindingKind::Race) {
    if (auto place = findFaultOf(stepper, finding)) return place;
    const bool neverEnds = finding.kind == FindingKind::Hang || finding.kind == FindingKind::Incomplete;
    if (neverEnds && !timeline.whyCutShort.empty())
      return FindingPlace{.moment = timeline.end(), .thread = finding.threads.front()};
  }
  for (const unsigned thread : finding.threads) {
    if (const auto moment = stepper.findVisit(thread, finding.line, 1))
      return FindingPlace{.moment = *moment, .thread = thread, .isExact = !hasMoment(finding)};
  }
  const auto first = std::ranges::find(timeline.steps, finding.line, &BlockStep::line);
  if (first == timeline.steps.end()) return std::nullopt;
  FindingPlace place{.moment = static_cast<Moment>(first - timeline.steps.begin()), .isExact = !hasMoment(finding)};
  while (!stepper.runsIn(place.moment, place.thread) && !isAbsent(place.thread + 1)) ++place.thread;
  return place;
}

}  // namespace warpdial::debug
