// The pages that are no plots: findings, a file's launch, the output, the whole lesson and the counters. A chip puts
// one in the large place.
#pragma once

#include <QTabWidget>

#include "ui/files/launch_view.h"
#include "ui/files/output_view.h"
#include "ui/shell/widgets.h"
#include "ui/source/findings_view.h"
#include "ui/views/lesson_view.h"

namespace warpdial::ui {

class NotesTabs : public Card {
  Q_OBJECT

 public:
  NotesTabs(ExperimentModel& experiment, DebugModel& debug);

  /// Its own bar of tabs is hidden. A tab that the kernel does not have is not visible.
  QTabWidget& tabs() const { return *tabs_; }
  FindingsView& findings() const { return *findings_; }
  LaunchView& launch() const { return *launch_; }
  OutputView& output() const { return *output_; }
  LessonView& lesson() const { return *lesson_; }

  void open(QWidget& page);

 Q_SIGNALS:
  void opened();
  /// A tab has come or gone, or has another title.
  void tabsChanged();

 protected:
  void showEvent(QShowEvent* event) override;
  void hideEvent(QHideEvent* event) override;

 private:
  void showTabsOfKernel();
  void countFindings();
  void askForOutput();

  ExperimentModel* experiment_;
  QTabWidget* tabs_;
  FindingsView* findings_;
  LaunchView* launch_;
  OutputView* output_;
  LessonView* lesson_;
  bool wantsOutput_ = false;
};

}  // namespace warpdial::ui
