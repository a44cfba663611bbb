// The first page: the course as cards, where to go on in it, the recent files, and "Open my code".
#pragma once

#include "ui/model/models.h"
#include "ui/shell/widgets.h"
#include "ui/start/course_progress.h"

class QBoxLayout;
class QScrollArea;

namespace warpdial::ui {

class CourseContents;
class CourseGrid;

/// It makes its cards when it is first shown, so it costs nothing where it is skipped.
class StartPage : public QWidget {
  Q_OBJECT

 public:
  StartPage(Models& models, Preferences& preferences);

  void setExercises(Exercises exercises);
  /// The window starts here, so until the user has left the page there is nothing to go back to.
  void markAsFirst() { isFirst_ = true; }

 Q_SIGNALS:
  void kernelWanted(const std::shared_ptr<const Manifest>& kernel);
  void exerciseWanted(const std::string& id);
  void fileWanted(const std::string& path);
  void openDialogWanted();
  /// Back to what is open.
  void dismissed();

 protected:
  void paintEvent(QPaintEvent* event) override;
  void showEvent(QShowEvent* event) override;
  void hideEvent(QHideEvent* event) override;
  void changeEvent(QEvent* event) override;
  void keyPressEvent(QKeyEvent* event) override;

 private:
  QWidget* makeSide();
  void fitSide();
  void fillCourse();
  void showProgress();
  void open(const CourseStop& stop);
  void fillRecent();

  SettingsModel* settings_;
  Preferences* preferences_;
  CourseProgress progress_;
  QScrollArea* side_;
  QScrollArea* scroller_;
  CourseContents* contents_;
  QPushButton* open_;
  QPushButton* back_;
  Label* noRecent_;
  QBoxLayout* intro_;    ///< What is above the contents.
  QBoxLayout* ownCode_;  ///< What is between those and the recent files.
  QBoxLayout* recent_;
  CourseGrid* course_ = nullptr;
  Exercises exercises_;
  // What the cards were made of.
  Catalogue shownKernels_;
  Exercises shownExercises_;
  std::vector<Chapter> chapters_;
  bool isFirst_ = false;
};

}  // namespace warpdial::ui
