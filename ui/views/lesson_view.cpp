#include "ui/views/lesson_view.h"

#include "ui/model/qt_text.h"
#include "ui/shell/widgets.h"

namespace warpdial::ui {

LessonView::LessonView(ExperimentModel& experiment, DebugModel* debug) : LessonText(experiment, debug) {
  setObjectName("lesson");
  setAccessibleName("Lesson");
  setEndsWithOrigin(true);
  document()->setDocumentMargin(kPadding);
  connect(&experiment.results(), &ResultModel::kernelChanged, this,
          [this, &experiment] { present(experiment.scene().result->plan.manifest); });
}

void LessonView::present(const std::shared_ptr<const Manifest>& shown) {
  if (shown == kernel()) return;
  setKernel(shown);
  std::string text = shown->lesson;
  if (text.empty()) text = "This kernel has no lesson.";
  write(text);
}

}  // namespace warpdial::ui
