// `inspect`: the values at a line, or the writes to an element.
#include "app/commands.h"
#include "app/inspect_output.h"
#include "app/session.h"
#include "engine/base/error.h"
#include "engine/debug/debug_plan.h"
#include "engine/plan/shown_source.h"

namespace warpdial::app {
namespace {

/// A script can wait for the blocks that come before its own longer than the window can.
constexpr debug::StepLimits kInspectionLimits{.otherBlocks = 2'000'000'000, .unseenBlocks = 20'000'000};
/// Above this, the writers are looked for in the usual build, which runs several times faster than the debug build.
constexpr uint64_t kMostWarpsOfDebugBuild = 1 << 12;

uint64_t inspectedBlockOf(const Options& options, Dim3 grid) {
  if (!options.inspectedBlock) return 0;
  const std::string& text = *options.inspectedBlock;
  const auto parts = split(text, ',');
  Dim3 position{0, 0, 0};
  for (unsigned axis = 0; axis < parts.size(); ++axis) {
    const auto number = parseInteger(parts[axis]);
    if (axis >= kAxisNames.size() || !number || *number < 0)
      fail("--show-block needs X[,Y[,Z]], each from 0, not '{}'", text);
    // As for `plot`, one number counts along x, then y, then z.
    if (parts.size() == 1 && std::cmp_less(*number, grid.count())) return *number;
    if (std::cmp_greater_equal(*number, grid[axis]))
      fail("there is no block {}: the grid is {}", text, formatExtent(grid));
    position[axis] = static_cast<uint32_t>(*number);
  }
  return grid.index(position);
}

/// Commas inside brackets, as in `min(a, b)`, part nothing.
std::vector<std::string> expressionsOf(const std::vector<std::string>& lists) {
  std::vector<std::string> expressions;
  for (const std::string& list : lists) {
    int depth = 0;
    for (size_t start = 0, at = 0; at <= list.size(); ++at) {
      if (list[at] == '(' || list[at] == '[') ++depth;
      if (list[at] == ')' || list[at] == ']') --depth;
      if (at < list.size() && (list[at] != ',' || depth > 0)) continue;
      const std::string expression(trim(std::string_view(list).substr(start, at - start)));
      if (expression.empty()) fail("--print needs NAME[,NAME…], not '{}'", list);
      if (std::ranges::count(expressions, expression) == 0) expressions.push_back(expression);
      start = at + 1;
    }
  }
  return expressions;
}

void inspectValues(const Options& options, const debug::DebugPlan& built, uint64_t block) {
  const LineVisit visit = parseLineVisit(options.at);
  const std::vector<std::string> expressions = expressionsOf(options.printed);
  debug::Stepper stepper(built.plan, block, {}, kInspectionLimits);
  ValuesReport report{.plan = built.plan, .block = block, .visit = visit};
  try {
    report.inspection = debug::inspectLine(stepper, visit.line, visit.nth, expressions);
  } catch (const Error& error) {
    if (built.whyNoVariables.empty()) throw;
    fail("{}. {}", error.what(), built.whyNoVariables);
  }
  if (std::ranges::count(report.inspection.arrives, false) > 0) report.whyIncomplete = stepper.timeline()->whyCutShort;
  report.caveat = stepper.timeline()->caveat;
  printValues(report, options.json);
}

debug::WriteHistory writersInLaunch(const Plan& usual, const Plan& debugged, const debug::NamedElement& element) {
  const Launch& launch = usual.launch();
  // Only the experiment's buffers are sure to be the same regions in both builds.
  const bool isBuffer = std::cmp_less(element.place.region, usual.experiment.buffers.size());
  if (!isBuffer || launch.grid.count() * launch.warpsPerBlock() <= kMostWarpsOfDebugBuild)
    return debug::findWriters(debugged, element.place);
  debug::WriteHistory history = debug::findWriters(usual, element.place);
  if (history.writes.empty() || !history.whyIncomplete.empty()) return history;
  const uint64_t block = history.writes.front().block;
  if (std::ranges::any_of(history.writes, [&](const debug::ElementWrite& write) { return write.block != block; }))
    return history;
  // The optimiser drops a write that another overwrites, so the one block is run again as its source has it.
  debug::Stepper stepper(debugged, block, {}, kInspectionLimits);
  const debug::Timeline& timeline = *stepper.timeline();
  if (!timeline.whyCutShort.empty() || !timeline.caveat.empty()) return history;
  debug::WriteHistory asWritten = debug::findWritersInBlock(stepper, element.place);
  return asWritten.writes.empty() ? history : asWritten;
}

void inspectWriters(const Options& options, const Plan& usual, const Plan& debugged, uint64_t block) {
  WritesReport report{.plan = debugged, .name = std::string(trim(options.who))};
  report.element = debug::findElement(debug::Stepper(debugged, 0, {}, {.steps = 1, .otherBlocks = 0}), options.who);
  if (report.element.space == Space::Global) {
    report.history = writersInLaunch(usual, debugged, report.element);
    if (options.inspectedBlock) report.block = block;
    std::erase_if(report.history.writes,
                  [&](const debug::ElementWrite& write) { return report.block && write.block != block; });
  } else {
    debug::Stepper stepper(debugged, block, {}, kInspectionLimits);
    report.block = block;
    report.history = debug::findWritersInBlock(stepper, report.element.place);
    report.caveat = stepper.timeline()->caveat;
  }
  printWrites(report, options.json);
}

}  // namespace

int inspectCommand(const Options& options) {
  if (options.at.empty() && options.who.empty())
    fail("inspect needs --at LINE[:N] with --print NAME, or else --who 'out[5]'");
  Session session(options, Session::Gpu::Untouched);
  const Plan plan = session.plan();
  if (runsGeneralForm(plan))
    fmt::print(stderr, "warpdial: {} The lines are those of {}\n", describeGeneralForm(plan), sourceName(plan));
  const uint64_t block = inspectedBlockOf(options, plan.launch().grid);
  const debug::DebugPlan built = debug::makeDebugPlan(plan, session.compiler);
  if (options.who.empty()) {
    inspectValues(options, built, block);
  } else {
    inspectWriters(options, plan, built.plan, block);
  }
  return kDone;
}

}  // namespace warpdial::app
