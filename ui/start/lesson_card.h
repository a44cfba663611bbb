// The kernel's lesson, one step at a time. It hides itself where there is none.
#pragma once

#include <QAction>

#include "engine/experiment/lesson_steps.h"
#include "ui/model/models.h"
#include "ui/shell/preferences.h"
#include "ui/shell/widgets.h"

namespace warpdial::ui {

class LessonText;

class LessonCard : public Card {
  Q_OBJECT

 public:
  /// It first shows itself, and emits axesWanted, once the event loop runs.
  LessonCard(Models& models, Preferences& preferences);

  /// For a menu: checked while the card is open, and disabled where there is no lesson.
  QAction& openAction() { return open_; }
  /// Counted from 0.
  size_t step() const { return step_; }
  /// Shows that step, if there is one, and leaves the controls as they are.
  void showStep(size_t step);
  bool eventFilter(QObject* watched, QEvent* event) override;

 Q_SIGNALS:
  /// The axes that the present step is about. The other knobs can fold away. Empty while the card is hidden.
  void axesWanted(const std::vector<std::string>& axes);
  /// The step, or a link in it, is about the view of that name.
  void viewWanted(const std::string& view);
  /// Next was pressed on the last step.
  void finished();

 private:
  void followKernel();
  /// Shows the step, and sets what it needs.
  void enter(size_t step);
  void goOn();
  void present();
  void showOrigin();
  void fitText();

  Models* models_;
  Preferences* preferences_;
  std::vector<LessonStep> steps_;
  size_t step_ = 0;
  QAction open_;
  Label* heading_;
  Label* origin_;
  LessonText* text_;
  Label* counter_;
  QPushButton* back_;
  QPushButton* next_;
  QPushButton* close_;
};

/// How many of the kernel's steps the user has ever reached, or 0 if only the first.
size_t stepsReached(const Preferences& preferences, const std::string& kernel);

}  // namespace warpdial::ui
