// The window. It holds one experiment's models and the panes that show them, and has no state of its own.
#pragma once

#include <QMainWindow>

#include "ui/start/last_place.h"
#include "ui/start/start_page.h"
#include "ui/window/device_notices.h"
#include "ui/window/file_actions.h"
#include "ui/window/share_actions.h"
#include "ui/window/window_layout.h"

namespace warpdial::ui {

class MainWindow : public QMainWindow {
 public:
  explicit MainWindow(const ExperimentSetup& setup);
  MainWindow(const MainWindow&) = delete;
  MainWindow& operator=(const MainWindow&) = delete;
  ~MainWindow() override;

  ExperimentModel& experiment() { return models_.experiment; }
  DebugModel& debug() { return models_.debug; }
  ProgramModel& program() { return models_.program; }
  PracticeModel& practice() const { return *models_.practice; }
  CopyChecker& copyChecker() const { return *models_.copyChecker; }
  const Panes& panes() const { return workspace_->panes(); }
  FileActions& files() { return files_; }
  ShareActions& sharing() { return sharing_; }

  /// For a start with no target: goes back to where the user was, or else shows the start page.
  void resume();
  void showStartPage(bool shown);

 protected:
  void dragEnterEvent(QDragEnterEvent* event) override;
  void dropEvent(QDropEvent* event) override;
  void closeEvent(QCloseEvent* event) override;

 private:
  void connectPanes();
  void connectStartPage();
  void connectPractice();  // In main_window_practice.cpp.
  void openSecondWindow();

  // In main_window_menus.cpp.
  void buildMenus();
  void fillFileMenu(QMenu& menu);
  void fillEditMenu(QMenu& menu);
  void fillViewMenu(QMenu& menu);
  void fillLookMenu(QMenu& menu);
  void fillStepMenu(QMenu& menu);
  void fillProgramMenu(QMenu& menu);
  void fillHelpMenu(QMenu& menu);

  ExperimentSetup setupOfSecondWindow_;
  Preferences preferences_;
  Models models_;
  Workspace* workspace_;
  StartPage* start_;
  QStackedWidget* pages_;
  Banners* banners_;
  WindowLayout layout_;
  FileActions files_;
  ShareActions sharing_;
  DeviceNotices notices_;
  LastPlace lastPlace_;
};

/// What every program that shows the window does once, after making its QApplication.
void setUpApplication();

}  // namespace warpdial::ui
