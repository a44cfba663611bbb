#include "ui/views/lesson_view.h"

#include <QScrollBar>
#include <QTextBlock>

#include "ui/model/qt_text.h"
#include "ui/shell/fonts.h"
#include "ui/shell/widgets.h"

namespace warpdial::ui {
namespace {

/// Of a choice's link, which goes on with the step and the guess: "predict:2/1".
constexpr std::string_view kPredictScheme = "predict";

std::string linksToChoices(const LessonStep& prediction, size_t step) {
  const auto link = [step](std::string_view text, int guess) {
    return fmt::format("[{}]({}:{}/{})", escapeMarkdown(text), kPredictScheme, step, guess);
  };
  std::string links = "Your prediction: ";
  for (int guess = 0; guess < std::ssize(prediction.choices); ++guess)
    links += link(prediction.choices[guess].text, guess) + " \u00a0·\u00a0 ";
  return links + link("just show the answer", kSkippedGuess);
}

std::string markdownOfLesson(const Manifest& kernel, const Predictions& made) {
  const std::vector<LessonStep> steps = lessonSteps(kernel);
  if (steps.empty()) return "This kernel has no lesson.";
  if (std::ranges::none_of(steps, &LessonStep::isPrediction)) return kernel.lesson;
  std::vector<std::string> paragraphs;
  std::string heading;
  for (size_t index = 0; index < steps.size(); ++index) {
    const LessonStep& step = steps[index];
    if (std::exchange(heading, step.heading) != step.heading)
      paragraphs.push_back(fmt::format("**{}**", escapeMarkdown(heading)));
    paragraphs.push_back(step.text);
    if (!step.isPrediction()) continue;
    if (made.contains(index)) {
      paragraphs.push_back(escapeMarkdown(replyToGuess(step, made.at(index))));
    } else {
      paragraphs.push_back(linksToChoices(step, index));
      ++index;
    }
  }
  return join(paragraphs, "\n\n");
}

/// Qt leaves no room between paragraphs whose font is sized in pixels.
void spaceLessonParagraphs(QTextDocument& document) {
  for (QTextBlock block = document.begin().next(); block.isValid(); block = block.next()) {
    QTextBlockFormat format = block.blockFormat();
    const auto runs = block.textFormats();
    const bool isHeading =
        format.headingLevel() > 0 || (runs.size() == 1 && runs[0].format.fontWeight() >= QFont::Bold);
    const int room = zoomed(isHeading ? kPadding : kGap / 2);
    if (format.hasProperty(QTextFormat::BlockCodeLanguage) || qRound(format.topMargin()) == room) continue;
    format.setTopMargin(room);
    QTextCursor(block).setBlockFormat(format);
  }
}

}  // namespace

LessonView::LessonView(ExperimentModel& experiment, DebugModel* debug) : LessonText(experiment, debug) {
  setObjectName("lesson");
  setAccessibleName("Lesson");
  setEndsWithOrigin(true);
  document()->setDocumentMargin(kPadding);
  connect(
      this, &QTextBrowser::textChanged, this, [this] { spaceLessonParagraphs(*document()); }, Qt::QueuedConnection);
  connect(this, &QTextBrowser::anchorClicked, this, [this](const QUrl& url) {
    if (url.scheme() != qs(kPredictScheme)) return;
    Q_EMIT predicted(url.path().section('/', 0, 0).toUInt(), url.path().section('/', 1).toInt());
  });
}

void LessonView::present(const std::shared_ptr<const Manifest>& shown, const Predictions& predictions) {
  const bool isSame = shown == kernel();
  if (isSame && predictions == predictions_) return;
  predictions_ = predictions;
  const int scrolled = verticalScrollBar()->value();
  if (!isSame) setKernel(shown);
  write(shown ? markdownOfLesson(*shown, predictions) : "");
  if (isSame) verticalScrollBar()->setValue(scrolled);
}

}  // namespace warpdial::ui
