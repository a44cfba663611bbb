#include "ui/model/scene.h"

#include "engine/analysis/banks.h"
#include "engine/base/error.h"
#include "engine/debug/step_frame.h"
#include "engine/plan/shown_source.h"
#include "engine/study/pin.h"

namespace warpdial::ui {
namespace {

/// The sort key that picks the access to show. Where costs tie, shared memory and loads come first, so that an access
/// stays on screen after its bank conflict has been fixed.
auto rank(const AccessSummary& access, int favouredLine = -1) {
  const Space space = access.site.space;
  const double ratio = access.isCostly() ? access.worst.ratio() : 0;
  return std::tuple(!access.kept.empty(), access.worst.ideal > 0, ratio, access.site.line == favouredLine,
                    space != Space::Constant, space == Space::Shared, access.site.operation == Operation::Load,
                    access.worst.actual);
}

template <typename Rank>
const AccessSummary* best(const TraceReport& trace, bool (*accepts)(Space), Rank rankOf) {
  const AccessSummary* found = nullptr;
  for (const AccessSummary& access : trace.accesses) {
    if (accepts(access.site.space) && (found == nullptr || rankOf(access) > rankOf(*found))) found = &access;
  }
  return found;
}

bool anySpace(Space /*space*/) { return true; }

std::optional<int> lineOf(const Selection& chosen) {
  if (chosen.line) return chosen.line;
  if (chosen.access) return chosen.access->line;
  return std::nullopt;
}

Focus focusOn(const Scene& scene, const Selection& chosen, bool (*accepts)(Space)) {
  const std::optional<int> line = lineOf(chosen);
  // With no line chosen, the source shows that of the costliest access of all. A tie within one kind goes to it.
  const AccessSummary* costliest =
      best(scene.result->trace, anySpace, [](const AccessSummary& access) { return rank(access); });
  const int favouredLine = !line && costliest != nullptr ? costliest->site.line : -1;
  Focus focus;
  focus.access = best(scene.result->trace, accepts, [&](const AccessSummary& access) {
    return std::tuple(line == access.site.line, chosen.access == AccessKey::of(access), rank(access, favouredLine));
  });
  const bool warpChosen = chosen.warp.has_value();
  focus.warp = std::min(chosen.warp.value_or(0), scene.launch().warpsPerBlock() - 1);
  if (focus.access == nullptr) return focus;

  // With no iteration chosen, the costliest request wins. With one chosen, the latest request up to it wins, so a warp
  // that never reached that iteration shows its last one.
  const auto isPreferred = [&](const KeptRequest& one, const KeptRequest& other) {
    if (chosen.iteration && one.iteration != other.iteration) return one.iteration > other.iteration;
    return one.cost.worseThan(other.cost);
  };
  for (const KeptRequest& kept : focus.access->kept) {
    if ((warpChosen && kept.request.warp != focus.warp) || (chosen.iteration && kept.iteration > *chosen.iteration))
      continue;
    if (focus.kept == nullptr || isPreferred(kept, *focus.kept)) focus.kept = &kept;
  }
  if (focus.kept != nullptr) focus.warp = focus.kept->request.warp;
  return focus;
}

/// The selection, moved to where the stepped block is, or to the chosen PTX instruction unless an access is chosen too.
Selection followingSteps(const Scene& scene) {
  Selection chosen = scene.selection;
  if (const auto& frame = scene.step) {
    chosen = {.warp = frame->thread / kWarpSize};
    if (frame->moment < frame->timeline->end()) chosen.line = frame->timeline->steps[frame->moment].line;
    return chosen;
  }
  if (!chosen.step || chosen.access) return chosen;
  const TraceReport& trace = scene.result->trace;
  const unsigned warp = focusOn(scene, chosen, anySpace).warp;
  const std::vector<WarpStep>& steps = trace.steps[warp];
  if (steps.empty()) return chosen;
  const auto step = steps.begin() + static_cast<ptrdiff_t>(std::min(*chosen.step, steps.size() - 1));
  chosen.warp = warp;
  chosen.line = step->line;
  if (!step->access) return chosen;
  const Site& site = step->access->site;
  const auto access = std::ranges::find(trace.accesses, site, &AccessSummary::site);
  if (access == trace.accesses.end()) return chosen;
  chosen.access = AccessKey::of(*access);
  if (chosen.iteration) return chosen;
  chosen.iteration = std::count_if(
      steps.begin(), step, [&](const WarpStep& earlier) { return earlier.access && earlier.access->site == site; });
  return chosen;
}

}  // namespace

const KeptRequest* Focus::ofWarp(unsigned other) const {
  if (access == nullptr) return nullptr;
  for (const KeptRequest& request : access->kept) {
    if (request.request.warp == other && request.iteration == iteration()) return &request;
  }
  return nullptr;
}

std::string Focus::describe() const {
  return fmt::format("Line {}, {}, warp {}, iteration {}", access->site.line, access->describe(), warp, iteration());
}

std::optional<int> Scene::chosenLine() const { return lineOf(followingSteps(*this)); }

Focus Scene::focus() const { return focusOn(*this, followingSteps(*this), anySpace); }
Focus Scene::sharedFocus() const { return focusOn(*this, followingSteps(*this), costsWavefronts); }
Focus Scene::globalFocus() const { return focusOn(*this, followingSteps(*this), costsSectors); }

size_t Scene::stepIndex() const {
  const Focus at = focus();
  const auto& all = steps();
  if (all.empty()) return 0;
  if (selection.step) return std::min(*selection.step, all.size() - 1);
  if (const auto line = chosenLine(); line && (at.access == nullptr || at.access->site.line != *line)) {
    if (const auto first = std::ranges::find(all, *line, &WarpStep::line); first != all.end())
      return first - all.begin();
  }
  uint64_t skipped = 0;
  for (size_t index = 0; index < all.size() && at.access != nullptr; ++index) {
    if (all[index].access && all[index].access->site == at.access->site && skipped++ == at.iteration()) return index;
  }
  return 0;
}

Selection Scene::choosing(const AccessSummary& access) const {
  Selection chosen = selection.cleared();
  chosen.access = AccessKey::of(access);
  return chosen;
}

Selection Scene::pinnedTo(const Focus& focus) const {
  Selection pinned = selection.cleared();
  if (focus.access != nullptr) pinned.access = AccessKey::of(*focus.access);
  pinned.warp = focus.warp;
  pinned.iteration = focus.iteration();

  return pinned;
}

LaneMask Scene::litLanes(unsigned warp) const {
  if (!selection.lane && !selection.bank) return 0;
  if (warp != focus().warp) return 0;
  LaneMask lit = 0;
  if (selection.lane) lit = LaneMask{1} << *selection.lane;
  const Focus shared = sharedFocus();
  if (selection.bank && shared.kept != nullptr) {
    forEachLane(shared.kept->request.lanes, [&](unsigned lane) {
      if (wordInBank(shared.kept->request.addresses[lane], shared.access->site.bytes, *selection.bank))
        lit |= LaneMask{1} << lane;
    });
  }
  return lit;
}

std::string Scene::threadName(unsigned warp, unsigned lane) const {
  return formatPosition(launch().block.position(warp * kWarpSize + lane), launch().block);
}

std::string Scene::describePin() const {
  if (!pin) return {};
  return pin->describeAgainst(result->plan, curve.presentMeasurement().timing);
}

std::string Scene::describeExperiment(std::string_view except) const {
  const Plan& plan = result->plan;
  std::string knobs = describeKnobs(*plan.manifest, plan.settings, except);
  if (!plan.manifest->launchesKernel()) return fmt::format("{}: {}", plan.manifest->id, knobs);
  if (!knobs.empty()) knobs += ", ";
  std::string name = plan.kernel->name;
  if (runsGeneralForm(plan)) name += " (general form)";
  std::string grid = formatExtent(launch().grid);
  if (launch().cluster.count() > 1) grid += " in clusters of " + formatExtent(launch().cluster);
  return fmt::format("{}: {}block {}, grid {}", name, knobs, formatExtent(launch().block), grid);
}

const AccessSummary* worstOnLine(const TraceReport& trace, int line) {
  const AccessSummary* found = best(
      trace, anySpace, [&](const AccessSummary& access) { return std::pair(access.site.line == line, rank(access)); });
  if (found == nullptr || found->site.line != line) return nullptr;
  return found;
}

}  // namespace warpdial::ui
