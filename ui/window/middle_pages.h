// The middle of the window: the plots or, once a program has been run, either of them and the run, under two tabs.
#pragma once

#include <QWidget>

#include "ui/files/run_page.h"

class QPushButton;
class QStackedWidget;
class QTabBar;

namespace warpdial::ui {

class MiddlePages : public QWidget {
 public:
  MiddlePages(ExperimentModel& experiment, ProgramModel& program, QWidget* plots);

  RunPage& runPage() const { return *run_; }
  QTabBar& tabs() const { return *tabs_; }

 private:
  void showState();
  QString runTitle() const;
  QString plotsTitle() const;

  ExperimentModel* experiment_;
  ProgramModel* program_;
  QWidget* top_;
  QTabBar* tabs_;
  QPushButton* madeUp_;
  QStackedWidget* pages_;
  RunPage* run_;
};

}  // namespace warpdial::ui
