// The kernel's lesson, one step at a time. It hides itself where there is none.
#pragma once

#include "ui/model/models.h"
#include "ui/shell/preferences.h"
#include "ui/shell/widgets.h"

namespace warpdial::ui {

class LessonCard : public Card {
  Q_OBJECT

 public:
  LessonCard(Models& models, Preferences& preferences);

 Q_SIGNALS:
  /// The axes that the present step is about. The other knobs can fold away. Empty where there is no lesson.
  void axesWanted(const std::vector<std::string>& axes);
};

}  // namespace warpdial::ui
