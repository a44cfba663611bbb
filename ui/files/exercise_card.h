// The open exercise: its task, its hints, and how the answer in the editor stands. It hides itself where there is none.
#pragma once

#include "ui/files/mark_row.h"
#include "ui/model/practice_model.h"

class QTextBrowser;

namespace warpdial::ui {

class ExerciseCard : public Card {
  Q_OBJECT

 public:
  explicit ExerciseCard(PracticeModel& practice);

  /// The title of what the course has after this exercise. Empty at its end.
  void setNextTitle(const QString& title);
  bool eventFilter(QObject* watched, QEvent* event) override;

 Q_SIGNALS:
  void saveWanted();
  void nextWanted();

 private:
  void layOut();
  void present();
  void showWords();
  void showMarks();
  void showVerdict();
  void fit();

  PracticeModel* practice_;
  Label* heading_;
  Label* kind_;
  QPushButton* hint_;
  QPushButton* again_;
  QPushButton* save_;
  QTextBrowser* task_;
  QTextBrowser* hints_;
  MarkRow* marks_;
  Label* verdict_;
  QPushButton* show_;
  QPushButton* step_;
  QPushButton* next_;
  // What the words were written for.
  std::shared_ptr<const Exercise> written_;
  size_t writtenHints_ = 0;
};

}  // namespace warpdial::ui
