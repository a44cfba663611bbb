#include "ui/source/findings_page.h"

#include "ui/model/qt_text.h"
#include "ui/model/verdict_text.h"
#include "ui/shell/verdict_colours.h"
#include "ui/source/finding_text.h"

namespace warpdial::ui {
namespace {

constexpr size_t kMostFindings = 100;

/// "lines 3, 5 and 9"
QString placeOfFinding(const Finding& finding) {
  QStringList numbers;
  for (const int line : finding.lines()) {
    if (line > 0) numbers << QString::number(line);
  }
  if (numbers.isEmpty()) return {};
  const QString last = numbers.takeLast();
  if (numbers.isEmpty()) return "line " + last;
  return "lines " + numbers.join(", ") + " and " + last;
}

/// What is said after the last bank conflict, where there is no fix to show.
void remarkOnSearch(ExperimentModel& experiment, FindingsPage::Row& row) {
  const auto& fixes = experiment.results().fixes();
  const Manifest& manifest = *experiment.scene().result->plan.manifest;
  if (manifest.isRecordedRun()) return;
  if (!manifest.isFile()) {
    row.offersCopy = true;
    row.remark = "Paddings and swizzles are searched for in a file of your own.";
  } else if (!fixes) {
    row.remark = experiment.scene().stopped ? "The search for fixes was cancelled." : "Looking for fixes…";
  } else if (std::ranges::all_of(*fixes, [](const Fix& fix) { return fix.barriers > 0; })) {
    row.remark =
        "No padding or swizzle was found that saves wavefronts and keeps the output. An array gets none if it is in a "
        "struct or a header, or if another kernel shares the code that indexes it.";
  }
}

std::vector<FindingsPage::Row> rowsOfFindings(ExperimentModel& experiment) {
  const Scene& scene = experiment.scene();
  const std::vector<Finding>& all = scene.checked().findings;
  const auto shown = std::span(all).first(std::min(all.size(), kMostFindings));
  auto conflicts = std::ranges::count(shown, FindingKind::BankConflict, &Finding::kind);
  std::vector<FindingsPage::Row> rows;
  rows.reserve(shown.size());
  for (const Finding& finding : shown) {
    const FindingText text = wordFinding(finding, scene.result.get());
    rows.push_back({.index = rows.size(),
                    .title = text.title,
                    .kind = sentence(kSeverityNames[finding.severity()]),
                    .place = placeOfFinding(finding),
                    .message = qs(finding.message),
                    .tone = finding.severity() == Severity::Advice ? Tone::Plain : text.tone,
                    .remedies = remediesFor(finding, experiment)});
    if (finding.kind == FindingKind::BankConflict && --conflicts == 0) remarkOnSearch(experiment, rows.back());
  }
  return rows;
}

QStringList limitsOfCheck(const Scene& scene) {
  const TraceReport& checked = scene.checked();
  const TraceReport& traced = scene.result->trace;
  QStringList limits;
  if (!checked.unfollowed.empty()) {
    limits << "The trace stopped: " + qs(checked.unfollowed);
    limits << "Timing, occupancy, sweeps and the counters still work.";
  } else if (traced.truncated && !scene.awaitsLongerTrace && scene.result->plan.manifest->isFile()) {
    limits << "The trace was cut short by its instruction budget, so the counts are those of a part of the kernel. A "
              "loop may never end; otherwise make the launch's numbers smaller.";
  }
  return limits;
}

QStringList notesOnResult(const Scene& scene) {
  const TraceReport& checked = scene.checked();
  const Plan& plan = scene.result->plan;
  QStringList notes;
  if (checked.findings.size() > kMostFindings)
    notes << qformat("And {} more.", grouped(checked.findings.size() - kMostFindings));
  if (plan.manifest->isFile() && !plan.kernel->header.empty())
    notes << qformat("The kernel is in {}, and these are that file's lines.", plan.kernel->header);
  if (checked.tracedBlocks > scene.result->trace.tracedBlocks)
    notes << qformat("The pictures and their counts are still those of {}.",
                     counted(scene.result->trace.tracedBlocks, "block"));
  notes << qs(buildSentence(scene));
  if (plan.manifest->isFile()) {
    const OpenedFile& file = plan.manifest->file();
    if (checked.hasError() && std::ranges::count(file.proposals, Proposal::Basis::Guess, &Proposal::basis) > 0)
      notes << "Parts of the launch are guesses: see Launch.";
    for (const std::string& note : file.notes) notes << qs("Warpdial " + note + '.');
  }
  notes.removeAll({});
  return notes;
}

}  // namespace

FindingsPage describeFindings(ExperimentModel& experiment) {
  const Scene& scene = experiment.scene();
  if (!scene.result) return {.headline = "Nothing has been checked yet"};
  const VerdictText verdict = verdictText(scene);
  FindingsPage page{.headline = qs(verdict.label), .tone = toneOfVerdict(verdict)};
  if (page.headline.isEmpty()) page.headline = "There is no kernel to check";
  page.verdict << qs(verdict.sentences) << limitsOfCheck(scene);
  if (verdict.verdict && scene.checked().findings.empty() && !scene.result->trace.accesses.empty())
    page.verdict << "No bank conflict and no uncoalesced access was seen.";
  page.verdict.removeAll({});
  page.verdict.removeAll(page.headline + '.');
  page.rows = rowsOfFindings(experiment);
  page.notes = notesOnResult(scene);
  return page;
}

FindingsPage describeProblem(std::string_view problem) {
  constexpr size_t kLongest = 8000;
  FindingsPage page{.headline = "Not checked", .tone = Tone::Bad};
  // The compiler's copy of a line, with a caret under it, is left out: the editor shows that place.
  const auto lines = split(problem.substr(0, kLongest), '\n');
  for (size_t i = 0; i < lines.size(); ++i) {
    const bool quotes = lines[i] == "^" || (i + 1 < lines.size() && lines[i + 1] == "^");
    if (!quotes && !lines[i].empty()) page.verdict << qs(lines[i]);
  }
  return page;
}

}  // namespace warpdial::ui
