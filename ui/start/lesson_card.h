// The kernel's lesson, one step at a time, and then what comes after it. It hides itself where there is no lesson.
#pragma once

#include <QAction>

#include "ui/model/models.h"
#include "ui/start/course_progress.h"
#include "ui/start/lesson_sheet.h"
#include "ui/views/view_table.h"

namespace warpdial::ui {

class LessonCard : public LessonSheet {
  Q_OBJECT

 public:
  /// It first shows itself, and emits its signals, once the event loop runs.
  LessonCard(Models& models, Preferences& preferences);

  /// A lesson's end offers those that follow it.
  void setExercises(Exercises exercises) { exercises_ = std::move(exercises); }
  /// Turns to that kernel, at the step where its lesson was left.
  void openLesson(const std::shared_ptr<const Manifest>& kernel);
  /// For a menu: checked while the card is open, and disabled where there is no lesson.
  QAction& openAction() { return open_; }
  /// Counted from 0. One past the last step is the lesson's end.
  size_t step() const { return step_; }
  /// Shows that step, if there is one, and leaves the controls as they are. An answer waits for its prediction.
  void showStep(size_t step);
  /// Notes the choice for the prediction in that step.
  void predict(size_t step, int guess);

 Q_SIGNALS:
  /// The axes that the present step is about. The other knobs can fold away. Empty while the card is hidden.
  void axesWanted(const std::vector<std::string>& axes);
  /// The step, or a link in it, is about the view of that name.
  void viewWanted(const std::string& view);
  /// The views that would give the open prediction away. Empty where none is open.
  void veilWanted(const std::vector<View>& views);
  /// The lesson, or what was predicted in it, may have changed. The kernel is null where there is no lesson.
  void lessonShown(const std::shared_ptr<const Manifest>& kernel, const Predictions& predictions);
  void exerciseWanted(const std::string& id);
  /// The user has left the lesson's end for the start page.
  void finished();

 private:
  const std::shared_ptr<const Manifest>& kernel() const;
  void followKernel();
  void recallPredictions();
  void resumeIfUntouched();
  void keepProgress();
  /// Shows the step, and sets what it needs.
  void enter(size_t step);
  void restoreSettingsOfStep();
  void askForView();
  void goOn();
  void choose(int index);

  bool isAtEnd() const { return step_ == steps_.size(); }
  bool awaitsPrediction(size_t step) const;
  /// The address of the last link that set the controls on the way to that step. Empty for the default settings.
  std::string entryBehind(size_t step) const;
  std::vector<View> viewsToVeil() const;
  Exercises offeredExercises() const;
  LessonPage pageOfStep() const;
  LessonPage pageOfEnd() const;
  void present();

  Models* models_;
  CourseProgress progress_;
  Exercises exercises_;
  std::vector<LessonStep> steps_;
  size_t step_ = 0;
  Predictions predictions_;
  bool isNewKernel_ = false;  ///< No control has been moved since it came.
  bool awaitsPlots_ = false;  ///< The step was shown before the kernel had a result.
  QAction open_;
};

}  // namespace warpdial::ui
