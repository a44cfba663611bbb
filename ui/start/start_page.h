// The first page: the course as cards, the recent files, and "Open my code".
#pragma once

#include "ui/model/models.h"
#include "ui/shell/preferences.h"
#include "ui/shell/widgets.h"

class QBoxLayout;
class QScrollArea;

namespace warpdial::ui {

class CourseGrid;

/// It makes its cards when it is first shown, so it costs nothing where it is skipped.
class StartPage : public QWidget {
  Q_OBJECT

 public:
  StartPage(Models& models, Preferences& preferences);

  /// The window starts here, so until the user has left the page there is nothing to go back to.
  void markAsFirst() { isFirst_ = true; }

 Q_SIGNALS:
  /// Another kernel than the open one, whose card only dismisses the page.
  void kernelWanted(const std::shared_ptr<const Manifest>& kernel);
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
  void fillRecent();

  SettingsModel* settings_;
  Preferences* preferences_;
  QScrollArea* side_;
  QScrollArea* scroller_;
  QPushButton* open_;
  QPushButton* back_;
  Label* noRecent_;
  QBoxLayout* intro_;  ///< All of the side that is above the recent files.
  QBoxLayout* recent_;
  CourseGrid* course_ = nullptr;
  Catalogue shown_;  ///< What the cards were made of.
  bool isFirst_ = false;
};

}  // namespace warpdial::ui
