#include "ui/views/findings_view.h"

#include "ui/model/qt_text.h"
#include "ui/shell/theme.h"

namespace warpdial::ui {
namespace {

constexpr size_t kMostFindings = 100;

QString asHtml(std::string_view text) { return qs(text).toHtmlEscaped(); }

}  // namespace

FindingsView::FindingsView(ExperimentModel& experiment) : experiment_(&experiment) {
  setFrameShape(NoFrame);
  setObjectName("findings");
  setAccessibleName("Findings");
  setOpenLinks(false);
  connect(this, &QTextBrowser::anchorClicked, this, &FindingsView::follow);
  connect(&experiment.results(), &ResultModel::sceneChanged, this, &FindingsView::showScene);
  connect(&experiment.results(), &ResultModel::fixesChanged, this, &FindingsView::rewrite);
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
}

void FindingsView::rewrite() {
  if (result_ && !showsProblem_) write();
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

QString FindingsView::fixesHtml() const {
  const auto& fixes = experiment_->results().fixes();
  if (result_->plan.manifest->isRecordedRun()) return {};
  if (!result_->plan.manifest->isFile()) return "<p><a href='copy:'>Edit a copy</a> to have fixes searched for it.</p>";
  if (!fixes && experiment_->scene().stopped) return "<p>The search for fixes was cancelled.</p>";
  if (!fixes) return "<p>Looking for fixes…</p>";
  if (fixes->empty())
    return "<p>No padding or swizzle was found that saves wavefronts and keeps the output. An array gets none if it is "
           "in a struct or a header, or if another kernel shares the code that indexes it.</p>";
  QString html;
  for (size_t i = 0; i < fixes->size(); ++i)
    html += qformat("<p><a href='fix:{}'><b>Apply</b></a> ", i) + asHtml((*fixes)[i].summary()) + "</p>";
  return html;
}

void FindingsView::write() {
  showsProblem_ = false;
  const TraceReport& trace = result_->trace;
  const auto shown = std::span(trace.findings).first(std::min(trace.findings.size(), kMostFindings));
  const auto conflicts = std::ranges::count(shown, FindingKind::BankConflict, &Finding::kind);
  QString html;
  ptrdiff_t seen = 0;
  for (const Finding& finding : shown) {
    QStringList links;
    for (const int line : finding.lines()) links << qformat("<a href='line:{0}'>{0}</a>", line);
    QString kind;
    if (finding.severity() != Severity::Advice)
      kind = "<b style='color:" + themeOf(*this).red.name() + "'>" + qs(kSeverityNames[finding.severity()]) + "</b> ";
    const QString noun = links.size() > 1 ? "Lines " : "Line ";
    html += "<p>" + noun + links.join(" and ") + ": " + kind + asHtml(finding.message) + "</p>";
    if (finding.kind == FindingKind::BankConflict && ++seen == conflicts) html += fixesHtml();
  }
  if (!trace.unfollowed.empty())
    html = "<p>Not traced: " + asHtml(trace.unfollowed) +
           "</p><p>Timing, occupancy, sweeps and the counters still work.</p>";
  if (trace.truncated && trace.unfollowed.empty() && result_->plan.manifest->isFile() && experiment_->results().fixes())
    html.prepend(
        "<p><b>The trace was cut short</b> by its instruction budget, so the counts are those of a part of the kernel. "
        "A loop may never end; otherwise make the launch's numbers smaller.</p>");
  if (html.isEmpty()) html = "<p>No error, no bank conflict and no uncoalesced access in the traced blocks.</p>";
  if (result_->plan.manifest->isFile()) {
    const OpenedFile& file = result_->plan.manifest->file();
    if (const std::string& header = result_->plan.kernel->header; !header.empty())
      html.prepend("<p>The kernel is in " + asHtml(header) + ", and these are that file's lines.</p>");
    if (trace.hasError() && std::ranges::count(file.proposals, Proposal::Basis::Guess, &Proposal::basis) > 0)
      html += "<p>Parts of the launch are guesses: see the Launch tab.</p>";
    for (const std::string& note : file.notes) html += "<p>Warpdial " + asHtml(note) + ".</p>";
  }
  setHtml(html);
}

}  // namespace warpdial::ui
