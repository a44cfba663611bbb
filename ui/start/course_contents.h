// Beside the cards: the button that starts or continues the course, its chapters, and the way to start afresh.
#pragma once

#include "ui/shell/widgets.h"
#include "ui/start/tiles.h"

class QBoxLayout;

namespace warpdial::ui {

class CourseContents : public QWidget {
  Q_OBJECT

 public:
  CourseContents();

  void setChapters(const std::vector<Chapter>& chapters);
  /// `next` is empty once all is done.
  void showProgress(const CourseProgress& progress, const CourseStop& next);

 Q_SIGNALS:
  void continued();
  void chapterWanted(size_t chapter);
  /// The user has confirmed it.
  void resetWanted();

 protected:
  void changeEvent(QEvent* event) override;

 private:
  void fitMargins();

  QPushButton* continue_;
  Label* next_;
  Label* total_;
  QPushButton* reset_;
  QBoxLayout* top_;
  QBoxLayout* list_;
  QBoxLayout* bottom_;
  std::vector<Chapter> chapters_;
  std::vector<ChapterRow*> rows_;
};

}  // namespace warpdial::ui
