// The row above a ladder's source: why the general form runs, or what has changed since the rung before.
#pragma once

#include "ui/source/source_view.h"

namespace warpdial::ui {

class RungBar : public QWidget {
 public:
  RungBar(ExperimentModel& experiment, SourceView& source);

 private:
  void refresh();

  ExperimentModel* experiment_;
  SourceView* source_;
  Label* reason_;
  Label* change_;
  QPushButton* removed_;
};

}  // namespace warpdial::ui
