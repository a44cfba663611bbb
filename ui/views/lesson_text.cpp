#include "ui/views/lesson_text.h"

#include <QScrollBar>
#include <QTextBlock>
#include <QTimer>

#include "engine/base/error.h"
#include "engine/experiment/lesson_steps.h"
#include "ui/model/lesson_figure_model.h"
#include "ui/model/qt_text.h"
#include "ui/shell/dialogs.h"
#include "ui/shell/theme.h"
#include "ui/views/view_table.h"

namespace warpdial::ui {
namespace {

/// Markdown has no colours, so a figure is written as a link to this, and then restyled.
constexpr const char* kFigureAddress = "figure:";
constexpr const char* kAwaitedFigure = "…";

std::vector<std::string> addressesInLesson(const Manifest& kernel) {
  std::vector<std::string> addresses;
  replaceLinks(kernel.lesson, [&](const WrittenLink& link) { return addresses.emplace_back(link.address()); });
  return addresses;
}

}  // namespace

LessonText::LessonText(ExperimentModel& experiment, DebugModel* debug) : experiment_(&experiment), debug_(debug) {
  setFrameShape(NoFrame);
  setOpenLinks(false);
  document()->setIndentWidth(18);
  connect(this, &QTextBrowser::anchorClicked, this,
          [this](const QUrl& url) { follow((url.scheme() + ':' + url.path()).toStdString()); });
  connect(&experiment.settings(), &SettingsModel::axesChanged, this, &LessonText::receiveFigures, Qt::QueuedConnection);
  connect(&experiment.device().lessonFigures(), &LessonFigureModel::changed, this, &LessonText::receiveFigures);
  connect(&experiment.results(), &ResultModel::sceneChanged, this, &LessonText::selectWantedArray,
          Qt::QueuedConnection);
}

void LessonText::setKernel(const std::shared_ptr<const Manifest>& kernel) {
  if (kernel == kernel_) return;
  const auto before = std::exchange(kernel_, kernel);
  figures_ = {};
  if (before && kernel && before->folderFiles() == kernel->folderFiles()) {
    followAgain(*before);
  } else {
    followed_.clear();
    wantedArray_.clear();
    hasSelected_ = false;
  }
}

void LessonText::followAgain(const Manifest& before) {
  const std::vector<std::string> old = addressesInLesson(before);
  const std::vector<std::string> fitted = addressesInLesson(*kernel_);
  const auto place = static_cast<size_t>(std::ranges::find(old, followed_) - old.begin());
  if (place == old.size() || old.size() != fitted.size() || fitted[place] == followed_) return;
  followed_ = fitted[place];
  // The models are in the middle of a change, which may yet move the controls elsewhere.
  QTimer::singleShot(0, this, [this] {
    if (experiment_->settings().values() == followedTo_) follow(std::string(followed_));
  });
}

void LessonText::write(std::string markdown) {
  markdown_ = std::move(markdown);
  layOut();
}

void LessonText::follow(const std::string& address) {
  // The lesson on screen may still be that of the last kernel.
  if (!isOfPresentKernel()) return;
  const std::string target = address.substr(address.find(':') + 1);
  if (const ViewTarget shown = parseViewTarget(target); address.starts_with(kViewScheme) && View::find(shown.view)) {
    showArray(shown.array);
    Q_EMIT viewWanted(shown.view);
  }
  if (!address.starts_with(kLessonScheme) && !address.starts_with(kStepScheme)) return;
  attempt(this, "Not set", [&] {
    const LessonLink link = parseLessonLink(*kernel_, target);
    const bool steps = address.starts_with(kStepScheme);
    followed_ = address;
    followedTo_ = link.settings;
    experiment_->followLesson(link.settings, link.axis.knob.id);
    if (steps) debug_->startAfresh();
  });
}

void LessonText::showArray(const std::string& name) {
  if (std::exchange(hasSelected_, false)) experiment_->results().select(experiment_->scene().selection.cleared());
  wantedArray_ = name;
  selectWantedArray();
}

void LessonText::selectWantedArray() {
  const Scene& scene = experiment_->scene();
  if (wantedArray_.empty() || !scene.result || !experiment_->isCurrent()) return;
  const std::vector<AccessSummary>& accesses = scene.result->trace.accesses;
  const auto access = std::ranges::find(accesses, wantedArray_, &AccessSummary::buffer);
  if (access == accesses.end() && scene.awaitsLongerTrace) return;
  wantedArray_.clear();
  if (access == accesses.end()) return;
  hasSelected_ = true;
  experiment_->results().select(scene.choosing(*access));
}

QString LessonText::origin() const { return qs(figures_.originWords(markdown_)); }

QString LessonText::originSentence() const { return qs(figures_.originSentence(markdown_)); }

/// A link keeps the colour that it was written in, so a new palette needs the text written again.
void LessonText::changeEvent(QEvent* event) {
  QTextBrowser::changeEvent(event);
  if (event->type() == QEvent::PaletteChange || event->type() == QEvent::FontChange) layOut();
}

void LessonText::showEvent(QShowEvent* event) {
  QTextBrowser::showEvent(event);
  receiveFigures();
}

void LessonText::receiveFigures() {
  if (markdownWithFigures() == laidOut_) return;
  const int scrolled = verticalScrollBar()->value();
  layOut();
  verticalScrollBar()->setValue(scrolled);
  Q_EMIT figuresChanged();
}

/// Also asks for the estimates that the text lacks, but only while it is in sight.
std::string LessonText::markdownWithFigures() {
  LessonFigureModel& model = experiment_->device().lessonFigures();
  const bool isPresent = isOfPresentKernel();
  if (isPresent) figures_ = model.figuresOf(kernel_);
  // An edited copy has a speed of its own, which the original's figures would contradict.
  const bool hasFigures = isPresent && !experiment_->manifest().isFile();
  if (!hasFigures) figures_.byTarget.clear();
  std::vector<std::string> awaited;
  std::string text = replaceLinks(markdown_, [&](const WrittenLink& link) {
    std::string written = fmt::format("[{}](<{}>)", link.text, link.address());
    if (link.scheme != kLessonScheme || !hasFigures) return written;
    std::string figure;
    if (const auto known = figures_.byTarget.find(link.target); known != figures_.byTarget.end()) {
      figure = known->second.text;
    } else if (model.awaits(link.target)) {
      figure = kAwaitedFigure;
      awaited.emplace_back(link.target);
    }
    if (figure.empty()) return written;
    return fmt::format("{} [({})]({})", written, replaceAll(figure, " ", "\u00a0"), kFigureAddress);
  });
  if (isVisible()) model.estimate(awaited);
  if (endsWithOrigin_) text += "\n\n" + figures_.originSentence(markdown_);
  return text;
}

void LessonText::layOut() {
  laidOut_ = markdownWithFigures();
  document()->setMarkdown(qs(laidOut_), QTextDocument::MarkdownFeatures(QTextDocument::MarkdownDialectGitHub) |
                                            QTextDocument::MarkdownNoHTML);
  colourLinks();
  moveCursor(QTextCursor::Start);
}

/// What sets the controls has the accent. A link that only shows a view is just underlined.
void LessonText::colourLinks() {
  const Theme& theme = themeOf(*this);
  std::vector<QTextLayout::FormatRange> links;
  for (QTextBlock block = document()->begin(); block.isValid(); block = block.next()) {
    for (QTextLayout::FormatRange range : block.textFormats()) {
      range.start += block.position();
      if (!range.format.anchorHref().isEmpty()) links.push_back(range);
    }
  }
  for (auto& [start, length, format] : links) {
    format.setForeground(theme.accent);
    format.setFontUnderline(false);
    format.setFontWeight(QFont::Medium);
    if (format.anchorHref() == kFigureAddress) {
      format = QTextCharFormat();
      format.setForeground(theme.muted);
    } else if (format.anchorHref().startsWith(qs(kViewScheme))) {
      format.setForeground(theme.ink);
      format.setFontWeight(QFont::Normal);
      format.setUnderlineStyle(QTextCharFormat::DotLine);
      format.setUnderlineColor(theme.muted);
    }
    QTextCursor cursor(document());
    cursor.setPosition(start);
    cursor.setPosition(start + length, QTextCursor::KeepAnchor);
    cursor.setCharFormat(format);
  }
}

}  // namespace warpdial::ui
