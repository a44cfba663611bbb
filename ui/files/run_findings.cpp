#include "ui/files/run_findings.h"

#include <QEvent>
#include <QScrollBar>
#include <ranges>

#include "engine/debug/finding_place.h"
#include "ui/model/qt_text.h"
#include "ui/model/run_text.h"
#include "ui/shell/theme.h"

namespace warpdial::ui {
namespace {

constexpr size_t kMostRunFindings = 100;

QString escapedText(std::string_view text) { return qs(text).toHtmlEscaped(); }
QString runParagraph(const QString& html) { return "<p style='margin:3px'>" + html + "</p>"; }

QString andMore(size_t count) {
  if (count <= kMostRunFindings) return {};
  return runParagraph(qformat("And {} more.", grouped(count - kMostRunFindings)));
}

/// A finding, with the launches that have one of its kind on its line.
struct RepeatedFinding {
  const Finding* finding = nullptr;
  const LaunchRecord* first = nullptr;  ///< The first that was kept, if any was.
  uint64_t launches = 0;
};

/// Errors come first. Advice is left to each launch's own experiment.
std::vector<RepeatedFinding> gatherFindings(const ProgramRun& run) {
  std::vector<RepeatedFinding> all;
  std::map<std::tuple<std::string_view, FindingKind, int, int>, size_t> places;
  for (const auto& launch : run.launches) {
    for (const Finding& finding : launch->findings) {
      if (finding.severity() == Severity::Advice) continue;
      const auto [place, isNew] =
          places.try_emplace({launch->kernel, finding.kind, finding.line, finding.region}, all.size());
      if (isNew) all.push_back({.finding = &finding, .first = launch.get()});
      RepeatedFinding& repeated = all[place->second];
      if (!repeated.first->kept && launch->kept)
        std::tie(repeated.finding, repeated.first) = std::pair(&finding, launch.get());
      ++repeated.launches;
    }
  }
  std::ranges::stable_sort(all, {}, [](const RepeatedFinding& repeated) { return repeated.finding->severity(); });
  return all;
}

}  // namespace

RunFindings::RunFindings(ProgramModel& program) : program_(&program) {
  setObjectName("run-findings");
  setAccessibleName("The program's findings");
  setOpenLinks(false);
  connect(this, &QTextBrowser::anchorClicked, this, [this](const QUrl& link) {
    const uint64_t number = link.path().toULongLong();
    if (link.scheme() == "moment" && number < moments_.size()) {
      const auto [launch, finding] = moments_[number];
      program_->showFinding(launch, finding);
    }
    if (link.scheme() == "launch") program_->pick(number);
    if (link.scheme() == "place" && number < places_.size()) program_->showPlace(SourcePlace(places_[number]));
  });
}

/// "Line 12: " as a link, or "util.h:12: " for a file that is not in the editor.
QString RunFindings::linkTo(const SourcePlace& place) {
  if (place.line <= 0) return {};
  if (!program_->canShowFile(place.file)) {
    const std::string name = std::filesystem::path(place.file).filename().string();
    return escapedText(fmt::format("{}{}: ", name.empty() ? "Line " : name + ':', place.line));
  }
  places_.push_back(place);
  return qformat("<a href='place:{}'>Line {}</a>: ", places_.size() - 1, place.line);
}

QString RunFindings::findingHtml(const Finding& finding, const std::string& file) {
  const QColor colour = finding.isError() ? themeOf(*this).bad : themeOf(*this).selected;
  QString message = escapedText(finding.message);
  if (!message.endsWith('.')) message += '.';
  return linkTo({.file = file, .line = finding.line}) + "<b style='color:" + colour.name() + "'>" +
         qs(kSeverityNames[finding.severity()]) + "</b> " + message;
}

QString RunFindings::problemHtml() {
  constexpr size_t kLongest = 8000;
  const std::string& problem = program_->problem();
  if (problem.empty()) return {};
  QString html;
  for (const Diagnostic& error : program_->buildErrors() | std::views::take(kMostRunFindings))
    html += runParagraph(linkTo({.file = error.file, .line = error.line}) + escapedText(error.message));
  return html + "<pre style='white-space:pre-wrap; margin:3px'>" + escapedText(problem.substr(0, kLongest)) + "</pre>";
}

QString RunFindings::hostHtml(const ProgramRun& run) {
  QString html;
  for (const HostFinding& host : run.findings | std::views::take(kMostRunFindings)) {
    Finding finding = host.finding;
    if (!host.call.empty()) finding.message = fmt::format("in {}. {}", host.call, finding.message);
    QString text = findingHtml(finding, host.file);
    if (host.count > 1) text += qformat(" ({} times)", grouped(host.count));
    html += runParagraph(text);
  }
  return html + andMore(run.findings.size());
}

QString RunFindings::launchesHtml(const ProgramRun& run) {
  const std::vector<RepeatedFinding> all = gatherFindings(run);
  QString html;
  for (const RepeatedFinding& repeated : all | std::views::take(kMostRunFindings)) {
    const LaunchRecord& launch = *repeated.first;
    QString text = findingHtml(*repeated.finding, launch.file) +
                   qformat(" In <a href='launch:{0}'>launch {0}</a> of ", launch.index) +
                   escapedText(shortKernelName(launch.kernel));
    if (repeated.launches > 1) text += qformat(", and {} more", grouped(repeated.launches - 1));
    text += '.';
    if (launch.kept && debug::hasMoment(*repeated.finding)) {
      text += qformat(" <a href='moment:{}'>Step to it</a>", moments_.size());
      moments_.emplace_back(launch.index, *repeated.finding);
    }
    html += runParagraph(text);
  }
  return html + andMore(all.size());
}

void RunFindings::showRun() {
  places_.clear();
  moments_.clear();
  QString html = problemHtml();
  if (const auto& run = program_->run(); run && html.isEmpty()) {
    html = hostHtml(*run);
    html += launchesHtml(*run);
    for (const std::string& note : run->notes | std::views::take(kMostRunFindings)) {
      QString text = sentence(note);
      if (!text.endsWith('.')) text += '.';
      html +=
          runParagraph("<span style='color:" + themeOf(*this).muted.name() + "'>" + text.toHtmlEscaped() + "</span>");
    }
  }
  if (std::exchange(html_, html) == html) return;
  // The text must not move under someone who is reading it.
  const int place = verticalScrollBar()->value();
  setHtml(html);
  verticalScrollBar()->setValue(place);
}

int RunFindings::wholeHeight(int width) const {
  const std::unique_ptr<QTextDocument> copy(document()->clone());
  // A scroll bar narrows the text, which could then be too long ever to lose it.
  copy->setTextWidth(width - 2 * frameWidth() - verticalScrollBar()->sizeHint().width());
  return static_cast<int>(copy->size().height()) + 2 * frameWidth() + 2;
}

/// A link keeps the colour that it was written in, so a new palette needs the text written again.
void RunFindings::changeEvent(QEvent* event) {
  QTextBrowser::changeEvent(event);
  if (event->type() != QEvent::PaletteChange) return;
  html_.clear();
  showRun();
}

}  // namespace warpdial::ui
