// Where the user was, kept for the next start: the kernel or file, its controls, the lesson's step, and Explore or
// Step.
#pragma once

#include <QTimer>

#include "ui/start/lesson_card.h"
#include "ui/start/start_page.h"

namespace warpdial::ui {

class LastPlace : public QObject {
 public:
  LastPlace(Models& models, Preferences& preferences, LessonCard& lesson, StartPage& startPage);

  /// Goes back there. False where the start page is to be shown: on a first start, if that is where the user was, or if
  /// the kernel or file has gone. A file is only opened: its program is not run.
  bool restore();
  /// For a window that is closing. The place is also kept whenever the controls have rested.
  void remember();

 private:
  QVariantMap capture() const;
  /// Fails where the place cannot be had.
  void goTo(const QVariantMap& place);

  Models* models_;
  Preferences* preferences_;
  LessonCard* lesson_;
  StartPage* startPage_;
  QTimer rest_;
};

}  // namespace warpdial::ui
