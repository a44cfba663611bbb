#include "ui/views/lesson_view.h"

#include "engine/explore/lesson_figures.h"
#include "ui/qt_text.h"

namespace warpdial::ui {

LessonView::LessonView() {
  setObjectName("lesson");
  setAccessibleName("Lesson");
  setFrameShape(NoFrame);
  setOpenLinks(false);
  document()->setIndentWidth(18);
  document()->setDocumentMargin(8);
  connect(this, &QTextBrowser::anchorClicked, this,
          [this](const QUrl& url) { onFollow(parseLessonLink(*manifest_, url.path().toStdString())); });
}

void LessonView::present(const std::shared_ptr<const Manifest>& manifest) {
  if (std::exchange(manifest_, manifest) == manifest) return;
  const auto render = [](const LessonLink& link) {
    return fmt::format("[{}]({}{})", link.text, kLessonScheme, link.target);
  };
  setMarkdown(manifest->lesson.empty() ? QString("This kernel has no lesson.")
                                       : qs(lessonWithFigures(*manifest, render)));
}

}  // namespace warpdial::ui
