#include "ui/source/remedies.h"

#include "engine/fix/padding_knob.h"
#include "engine/plan/builds.h"
#include "ui/model/qt_text.h"

namespace warpdial::ui {
namespace {

bool isMendedBy(const Finding& finding, const Fix& fix, const TraceReport& trace) {
  const std::vector<int> lines = finding.lines();
  if (std::ranges::find_first_of(lines, fix.lines) == lines.end()) return false;
  if (fix.barriers > 0) return finding.kind == FindingKind::Race;
  return finding.kind == FindingKind::BankConflict && finding.region != kNoRegion &&
         trace.regions[finding.region].name == fix.array;
}

std::optional<Remedy> paddingRemedy(const Finding& finding, const Result& result) {
  if (finding.kind != FindingKind::BankConflict) return std::nullopt;
  const std::optional<PaddingChoice> choice = choosePadding(result, finding.region);
  if (!choice) return std::nullopt;
  const std::string& knob = result.plan.manifest->findKnob(choice->knob)->label;
  return Remedy{.label = qformat("Pad by {}", choice->to),
                .detail = qformat("Moves {} from {} to {}.", knob, choice->from, choice->to),
                .action = std::pair(choice->knob, choice->to)};
}

}  // namespace

std::vector<Remedy> remediesFor(const Finding& finding, ExperimentModel& experiment) {
  const Result& result = *experiment.scene().result;
  if (std::optional<Remedy> padding = paddingRemedy(finding, result)) return {std::move(*padding)};
  const auto& fixes = experiment.results().fixes();
  if (!fixes) return {};
  std::vector<Remedy> remedies;
  for (size_t index = 0; index < fixes->size(); ++index) {
    const Fix& fix = (*fixes)[index];
    if (!isMendedBy(finding, fix, result.trace)) continue;
    std::string detail = fix.summary();
    if (fix.plan.kernel->compiler != result.plan.kernel->compiler)
      detail += " That is by " + describeBuild(fix.plan) + '.';
    remedies.push_back({.label = qs(fix.action), .detail = qs(detail), .action = index});
  }
  return remedies;
}

void applyRemedy(const Remedy& remedy, ExperimentModel& experiment) {
  if (const auto* index = std::get_if<size_t>(&remedy.action)) {
    const auto& fixes = experiment.results().fixes();
    if (fixes && *index < fixes->size()) experiment.applyFix((*fixes)[*index]);
  } else if (experiment.results().shows(experiment.settings().manifest())) {
    const auto& [knob, value] = std::get<1>(remedy.action);
    experiment.settings().move(findAxis(experiment.manifest(), knob), value);
  }
}

std::map<int, QString> missingBarriers(const Finding& finding, ExperimentModel& experiment) {
  if (!finding.missingBarrier) return {};
  const Result& result = *experiment.scene().result;
  const std::string_view source = result.plan.program().source;
  std::map<int, QString> places;
  // Only a fix knows a place that is sure to do: the first access may be in a branch, or in an inner loop.
  if (const auto& fixes = experiment.results().fixes(); fixes && !fixes->empty()) {
    const Fix& fix = fixes->front();
    for (const auto& [offset, text] : fix.insertions) {
      const size_t call = text.find("__sync");
      if (call == std::string::npos || !isMendedBy(finding, fix, result.trace)) continue;
      const auto line = 1 + static_cast<int>(std::ranges::count(source.substr(0, offset - 1), '\n'));
      places[line] = qformat("{} is missing here", text.substr(call, text.find(';', call) - call));
    }
  }
  if (!places.empty()) return places;
  const MissingBarrier& missing = *finding.missingBarrier;
  if (missing.afterLine == missing.beforeLine && !missing.nextPass) return {};
  return {{missing.afterLine, qformat("no barrier from here to line {}{}", missing.beforeLine,
                                      missing.nextPass ? " of the next pass" : "")}};
}

}  // namespace warpdial::ui
