// The tabs under the source: findings, the lesson, a file's launch, the output and the counters.
#pragma once

#include <QTabWidget>

#include "ui/files/launch_view.h"
#include "ui/files/output_view.h"
#include "ui/source/findings_view.h"

namespace warpdial::ui {

class NotesTabs : public QTabWidget {
 public:
  NotesTabs(ExperimentModel& experiment, DebugModel& debug);

  FindingsView& findings() const { return *findings_; }
  LaunchView& launch() const { return *launch_; }
  OutputView& output() const { return *output_; }

 private:
  FindingsView* findings_;
  LaunchView* launch_;
  OutputView* output_;
};

}  // namespace warpdial::ui
