// The whole of the shown kernel's lesson.
#pragma once

#include "ui/views/lesson_text.h"

namespace warpdial::ui {

class LessonView : public LessonText {
 public:
  explicit LessonView(ExperimentModel& experiment, DebugModel* debug = nullptr);

 private:
  void present(const std::shared_ptr<const Manifest>& shown);
};

}  // namespace warpdial::ui
