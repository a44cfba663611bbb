#include "ui/views/findings_view.h"

#include "ui/qt_text.h"
#include "ui/theme.h"

namespace warpdial::ui {
namespace {

constexpr size_t kMostFindings = 100;

QString asHtml(std::string_view text) { return qs(text).toHtmlEscaped(); }

}  // namespace

FindingsView::FindingsView() {
  setFrameShape(NoFrame);
  setObjectName("findings");
  setAccessibleName("Findings");
  setOpenLinks(false);
  connect(this, &QTextBrowser::anchorClicked, this, [this](const QUrl& link) { follow(link); });
}

void FindingsView::follow(const QUrl& link) {
  const int number = link.path().toInt();
  if (link.scheme() == "copy") onCopy();
  if (link.scheme() == "fix" && fixes_ && number < std::ssize(*fixes_)) onApply(Fix((*fixes_)[number]));
  if (link.scheme() != "line") return;
  const AccessSummary* worst = worstOnLine(scene_.result->trace, number);
  Selection selection = worst != nullptr ? scene_.choosing(*worst) : scene_.selection;
  selection.line = number;
  onSelect(selection);
}

void FindingsView::present(const Scene& scene) {
  if (std::exchange(scene_, scene).result == scene.result) return;
  fixes_.reset();
  write();
}

void FindingsView::showFixes(std::vector<Fix> fixes) {
  fixes_ = std::move(fixes);
  write();
}

void FindingsView::stopLooking() {
  scene_.stopped = true;
  if (scene_.result && !showsProblem_) write();
}

/// Links keep the colour that they were written in.
void FindingsView::changeEvent(QEvent* event) {
  QTextBrowser::changeEvent(event);
  if (event->type() == QEvent::PaletteChange && scene_.result && !showsProblem_) write();
}

void FindingsView::showProblem(const std::string& problem) {
  showsProblem_ = true;
  constexpr size_t kLongest = 8000;
  fixes_.reset();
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
  if (!scene_.result->plan.manifest->file)
    return "<p><a href='copy:'>Edit a copy</a> to have fixes searched for it.</p>";
  if (!fixes_) return scene_.stopped ? "<p>The search for fixes was cancelled.</p>" : "<p>Looking for fixes…</p>";
  if (fixes_->empty())
    return "<p>No padding or swizzle was found that saves wavefronts and keeps the output. An array gets none if it is "
           "in a struct or a header, or if another kernel shares the code that indexes it.</p>";
  QString html;
  for (size_t i = 0; i < fixes_->size(); ++i)
    html += qformat("<p><a href='fix:{}'><b>Apply</b></a> ", i) + asHtml((*fixes_)[i].summary()) + "</p>";
  return html;
}

void FindingsView::write() {
  showsProblem_ = false;
  const TraceReport& trace = scene_.result->trace;
  const auto shown = std::span(trace.findings).first(std::min(trace.findings.size(), kMostFindings));
  const auto conflicts = std::ranges::count(shown, FindingKind::BankConflict, &Finding::kind);
  QString html;
  ptrdiff_t seen = 0;
  for (const Finding& finding : shown) {
    QStringList links;
    for (const int line : finding.lines()) links << qformat("<a href='line:{0}'>{0}</a>", line);
    const QString kind = finding.severity() == "advice"
                             ? ""
                             : "<b style='color:" + themeOf(*this).red.name() + "'>" + qs(finding.severity()) + "</b> ";
    html += "<p>" + QString(links.size() > 1 ? "Lines " : "Line ") + links.join(" and ") + ": " + kind +
            asHtml(finding.message) + "</p>";
    if (finding.kind == FindingKind::BankConflict && ++seen == conflicts) html += fixesHtml();
  }
  if (!trace.unfollowed.empty())
    html = "<p>Not traced: " + asHtml(trace.unfollowed) +
           "</p><p>Timing, occupancy, sweeps and the counters still work.</p>";
  if (trace.truncated && trace.unfollowed.empty() && scene_.result->plan.manifest->file && fixes_)
    html.prepend(
        "<p><b>The trace was cut short</b> by its instruction budget, so the counts are those of a part of the kernel. "
        "A loop may never end; otherwise make the launch's numbers smaller.</p>");
  if (html.isEmpty()) html = "<p>No error, no bank conflict and no uncoalesced access in the traced blocks.</p>";
  if (const auto& file = scene_.result->plan.manifest->file) {
    if (const std::string& header = scene_.result->plan.kernel->header; !header.empty())
      html.prepend("<p>The kernel is in " + asHtml(header) + ", and these are that file's lines.</p>");
    if (trace.hasError() && std::ranges::count(file->proposals, Proposal::Basis::Guess, &Proposal::basis) > 0)
      html += "<p>Parts of the launch are guesses: see the Launch tab.</p>";
    for (const std::string& note : file->notes) html += "<p>Warpdial " + asHtml(note) + ".</p>";
  }
  setHtml(html);
}

}  // namespace warpdial::ui
