#include "ui/views/lesson_view.h"

#include "engine/base/error.h"
#include "engine/explore/lesson_figures.h"
#include "ui/dialogs.h"
#include "ui/qt_text.h"

namespace warpdial::ui {

LessonView::LessonView() {
  setObjectName("lesson");
  setAccessibleName("Lesson");
  setFrameShape(NoFrame);
  setOpenLinks(false);
  document()->setIndentWidth(18);
  document()->setDocumentMargin(8);
  connect(this, &QTextBrowser::anchorClicked, this, [this](const QUrl& url) {
    if (url.scheme() + ':' != qs(kLessonScheme)) return;
    attempt(this, "Not set", [&] { onFollow(parseLessonLink(*manifest_, url.path().toStdString())); });
  });
}

void LessonView::present(const std::shared_ptr<const Manifest>& manifest) {
  if (std::exchange(manifest_, manifest) != manifest) write();
}

/// Links keep the colour that they were written in.
void LessonView::changeEvent(QEvent* event) {
  QTextBrowser::changeEvent(event);
  if (manifest_ && (event->type() == QEvent::PaletteChange || event->type() == QEvent::FontChange)) write();
}

void LessonView::write() {
  const auto render = [](const LessonLink& link) {
    return fmt::format("[{}]({}{})", link.text, kLessonScheme, link.target);
  };
  try {
    const std::string text =
        manifest_->lesson.empty() ? "This kernel has no lesson." : lessonWithFigures(*manifest_, render);
    document()->setMarkdown(qs(text), QTextDocument::MarkdownFeatures(QTextDocument::MarkdownDialectGitHub) |
                                          QTextDocument::MarkdownNoHTML);
    moveCursor(QTextCursor::Start);
  } catch (const Error& error) {
    setPlainText(qformat("The lesson cannot be shown: {}.", error.what()));
  }
}

}  // namespace warpdial::ui
