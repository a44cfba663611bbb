#include "ui/source/findings_view.h"

#include "engine/plan/builds.h"
#include "ui/model/qt_text.h"
#include "ui/model/verdict_text.h"
#include "ui/shell/theme.h"

#include <QEvent>
#include <QScrollBar>

namespace warpdial::ui {
namespace {

constexpr size_t kMostFindings = 100;

QString asHtml(std::string_view text) { return qs(text).toHtmlEscaped(); }

QString paragraph(std::string_view text) {
  if (text.empty()) return {};
  return "<p>" + asHtml(text) + "</p>";
}

/// "Lines 3, 5 and 9"
QString linksToLines(const Finding& finding) {
  QStringList links;
  for (const int line : finding.lines()) links << qformat("<a href='line:{0}'>{0}</a>", line);
  const QString last = links.takeLast();
  if (links.isEmpty()) return "Line " + last;
  return "Lines " + links.join(", ") + " and " + last;
}

bool savesWavefronts(const Fix& fix) { return fix.wavefrontsAfter < fix.wavefrontsBefore; }

/// The index of the finding that a fix is shown under: the last of those that it mends, or else the last of all.
size_t placeOfFix(const Fix& fix, std::span<const Finding> findings) {
  const FindingKind mended = savesWavefronts(fix) ? FindingKind::BankConflict : FindingKind::Race;
  for (size_t i = findings.size(); i-- > 0;) {
    const Finding& finding = findings[i];

    const auto lines = finding.lines();
    if (finding.kind == mended && std::ranges::find_first_of(lines, fix.lines) != lines.end()) return i;
  }
  return findings.size() - 1;
}

}  // namespace

FindingsView::FindingsView(ExperimentModel& experiment, DebugModel& /*debug*/) : experiment_(&experiment) {
  setFrameShape(NoFrame);
  setObjectName("findings");
  setAccessibleName("Findings");
  setOpenLinks(false);
  connect(this, &QTextBrowser::anchorClicked, this, &FindingsView::follow);
  connect(&experiment.results(), &ResultModel::sceneChanged, this, &FindingsView::showScene);
  connect(&experiment.results(), &ResultModel::fixesChanged, this, &FindingsView::rewrite);
  connect(&experiment.results(), &ResultModel::checkChanged, this, [this] {
    if (!experiment_->scene().check.isRunning()) rewrite();
  });
  connect(&experiment.results(), &ResultModel::stopped, this, &FindingsView::rewrite);
  connect(&experiment, &ExperimentModel::fileRead, this, [this] {
    if (!experiment_->openedFile().manifest) showProblem(experiment_->openedFile().problem);
  });
}

void FindingsView::follow(const QUrl& link) {
  const int number = link.path().toInt();
  const Scene& scene = experiment_->scene();
  const auto& fixes = experiment_->results().fixes();
  if (link.scheme() == "copy") Q_EMIT copyWanted();
  if (link.scheme() == "fix" && fixes && number < std::ssize(*fixes)) experiment_->applyFix((*fixes)[number]);
  if (link.scheme() != "line" || !scene.result) return;
  const AccessSummary* worst = worstOnLine(scene.result->trace, number);
  Selection selection = scene.selection;
  if (worst != nullptr) selection = scene.choosing(*worst);
  selection.line = number;
  experiment_->results().select(selection);
}

void FindingsView::showScene() {
  const auto& result = experiment_->scene().result;
  if (result && std::exchange(result_, result) != result) write();
  if (experiment_->results().awaitsRun()) {
    result_ = nullptr;
    clear();
  }
}

void FindingsView::rewrite() {
  if (!result_ || result_ != experiment_->scene().result || showsProblem_) return;
  // The text must not move under someone who is reading it.
  const int place = verticalScrollBar()->value();
  write();
  verticalScrollBar()->setValue(place);
}

/// A link keeps the colour that it was written in, so a new palette needs the text written again.
void FindingsView::changeEvent(QEvent* event) {
  QTextBrowser::changeEvent(event);
  if (event->type() == QEvent::PaletteChange) rewrite();
}

void FindingsView::showProblem(const std::string& problem) {
  showsProblem_ = true;
  constexpr size_t kLongest = 8000;
  // The compiler's copy of a line, with a caret under it, is left out: the editor shows that place.
  const auto lines = split(std::string_view(problem).substr(0, kLongest), '\n');
  QString html;
  for (size_t i = 0; i < lines.size(); ++i) {
    const bool quotes = lines[i] == "^" || (i + 1 < lines.size() && lines[i + 1] == "^");
    if (!quotes && !lines[i].empty()) html += "<p>" + asHtml(lines[i]) + "</p>";
  }
  setHtml(html);
}

QString FindingsView::fixesHtml(std::span<const Finding> findings, size_t index) const {
  const auto& fixes = experiment_->results().fixes();
  if (!fixes) return {};
  QString html;
  for (size_t i = 0; i < fixes->size(); ++i) {
    const Fix& fix = (*fixes)[i];
    if (placeOfFix(fix, findings) != index) continue;
    html += qformat("<p style='margin-left:14px'><a href='fix:{}'><b>Apply</b></a> ", i) + asHtml(fix.summary());
    if (fix.plan.kernel->compiler != result_->plan.kernel->compiler)
      html += " That is by " + asHtml(describeBuild(fix.plan)) + '.';
    html += "</p>";
  }
  return html;
}

/// What is said after the last bank conflict, where there is no fix to show.
QString FindingsView::searchHtml() const {
  const auto& fixes = experiment_->results().fixes();
  if (result_->plan.manifest->isRecordedRun()) return {};
  if (!result_->plan.manifest->isFile()) return "<p><a href='copy:'>Edit a copy</a> to have fixes searched for it.</p>";
  if (!fixes && experiment_->scene().stopped) return "<p>The search for fixes was cancelled.</p>";
  if (!fixes) return "<p>Looking for fixes…</p>";
  if (std::ranges::any_of(*fixes, savesWavefronts)) return {};
  return "<p>No padding or swizzle was found that saves wavefronts and keeps the output. An array gets none if it is "
         "in a struct or a header, or if another kernel shares the code that indexes it.</p>";
}

QString FindingsView::findingsHtml() const {
  const auto& all = experiment_->scene().checked().findings;
  const auto shown = std::span(all).first(std::min(all.size(), kMostFindings));
  auto conflicts = std::ranges::count(shown, FindingKind::BankConflict, &Finding::kind);
  QString html;
  for (size_t i = 0; i < shown.size(); ++i) {
    const Finding& finding = shown[i];
    QString kind;
    if (finding.severity() != Severity::Advice) {
      const QColor colour = finding.isError() ? themeOf(*this).bad : themeOf(*this).selected;
      kind = "<b style='color:" + colour.name() + "'>" + qs(kSeverityNames[finding.severity()]) + "</b> ";
    }
    html += "<p>" + linksToLines(finding) + ": " + kind + asHtml(finding.message) + "</p>" + fixesHtml(shown, i);
    if (finding.kind == FindingKind::BankConflict && --conflicts == 0) html += searchHtml();
  }
  if (shown.size() < all.size()) html += qformat("<p>And {} more.</p>", grouped(all.size() - shown.size()));
  return html;
}

void FindingsView::write() {
  showsProblem_ = false;
  const Scene& scene = experiment_->scene();
  const TraceReport& checked = scene.checked();
  const Plan& plan = result_->plan;
  QString html;
  if (!checked.unfollowed.empty()) html += "<p><b>The trace stopped:</b> " + asHtml(checked.unfollowed) + "</p>";
  if (plan.manifest->isFile() && !plan.kernel->header.empty())
    html += "<p>The kernel is in " + asHtml(plan.kernel->header) + ", and these are that file's lines.</p>";
  html += findingsHtml() + paragraph(verdictText(scene).sentences);
  if (verdictText(scene).verdict && checked.findings.empty() && !result_->trace.accesses.empty())
    html += "<p>No bank conflict and no uncoalesced access was seen.</p>";
  if (!checked.unfollowed.empty()) html += "<p>Timing, occupancy, sweeps and the counters still work.</p>";
  if (result_->trace.truncated && !scene.awaitsLongerTrace && checked.unfollowed.empty() && plan.manifest->isFile())
    html +=
        "<p><b>The trace was cut short</b> by its instruction budget, so the counts are those of a part of the kernel. "
        "A loop may never end; otherwise make the launch's numbers smaller.</p>";
  if (checked.tracedBlocks > result_->trace.tracedBlocks)
    html += paragraph(fmt::format("The pictures and their counts are still those of {}.",
                                  counted(result_->trace.tracedBlocks, "block")));
  html += paragraph(buildSentence(scene));
  if (plan.manifest->isFile()) {
    const OpenedFile& file = plan.manifest->file();
    if (checked.hasError() && std::ranges::count(file.proposals, Proposal::Basis::Guess, &Proposal::basis) > 0)
      html += "<p>Parts of the launch are guesses: see the Launch tab.</p>";
    for (const std::string& note : file.notes) html += paragraph("Warpdial " + note + '.');
  }
  setHtml(html);
}

}  // namespace warpdial::ui
