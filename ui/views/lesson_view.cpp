#include "ui/views/lesson_view.h"

#include "engine/base/error.h"
#include "engine/study/lesson_figures.h"
#include "ui/model/qt_text.h"
#include "ui/shell/dialogs.h"

namespace warpdial::ui {

LessonView::LessonView(ExperimentModel& experiment) {
  setObjectName("lesson");
  setAccessibleName("Lesson");
  setFrameShape(NoFrame);
  setOpenLinks(false);
  document()->setIndentWidth(18);
  document()->setDocumentMargin(8);
  connect(this, &QTextBrowser::anchorClicked, this, [this, &experiment](const QUrl& url) {
    // The lesson on screen may still be that of the last kernel.
    if (url.scheme() + ':' != qs(kLessonScheme) || manifest_ != experiment.settings().manifest()) return;
    attempt(this, "Not set", [&] {
      const LessonLink link = parseLessonLink(*manifest_, url.path().toStdString());
      experiment.settings().apply(link.settings, link.axis.knob.id);
    });
  });
  connect(&experiment.results(), &ResultModel::kernelChanged, this, [this, &experiment] {
    const auto& shown = experiment.scene().result->plan.manifest;
    if (std::exchange(manifest_, shown) != shown) write();
  });
}

/// A link keeps the colour that it was written in, so a new palette needs the text written again.
void LessonView::changeEvent(QEvent* event) {
  QTextBrowser::changeEvent(event);
  if (manifest_ && (event->type() == QEvent::PaletteChange || event->type() == QEvent::FontChange)) write();
}

void LessonView::write() {
  const auto render = [](const LessonLink& link) {
    return fmt::format("[{}]({}{})", link.text, kLessonScheme, link.target);
  };
  try {
    std::string text = "This kernel has no lesson.";
    if (!manifest_->lesson.empty()) text = lessonWithFigures(*manifest_, render);
    document()->setMarkdown(qs(text), QTextDocument::MarkdownFeatures(QTextDocument::MarkdownDialectGitHub) |
                                          QTextDocument::MarkdownNoHTML);
    moveCursor(QTextCursor::Start);
  } catch (const Error& error) {
    setPlainText(qformat("The lesson cannot be shown: {}.", error.what()));
  }
}

}  // namespace warpdial::ui
