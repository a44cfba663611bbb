// The whole of a lesson. A prediction's answer is left out until a choice has been made.
#pragma once

#include "engine/experiment/predictions.h"
#include "ui/views/lesson_text.h"

namespace warpdial::ui {

class LessonView : public LessonText {
  Q_OBJECT

 public:
  LessonView(ExperimentModel& experiment, DebugModel* debug);

  void present(const std::shared_ptr<const Manifest>& shown, const Predictions& predictions);

 Q_SIGNALS:
  void predicted(size_t step, int guess);

 private:
  Predictions predictions_;
};

}  // namespace warpdial::ui
