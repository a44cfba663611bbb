// The whole of the shown kernel's lesson.
#pragma once

#include "ui/views/lesson_text.h"

namespace warpdial::ui {

class LessonView : public LessonText {
 public:
  LessonView(ExperimentModel& experiment, DebugModel* debug);

 private:
  void present(const std::shared_ptr<const Manifest>& shown);
};

}  // namespace warpdial::ui
