// Stepping through one block of the shown launch: where it stands, its breakpoints and its watched expressions.
#pragma once

#include "ui/model/experiment_model.h"

namespace warpdial::ui {

class DebugModel : public QObject {
  Q_OBJECT

 public:
  explicit DebugModel(ExperimentModel& experiment);

  /// Whether the window is in Step, and not in Explore. Nothing is built or run for it until then.
  bool isOn() const { return isOn_; }
  void setOn(bool on);

  /// "Block 0"
  std::string headline() const;
  /// "16 threads · pass 2 of the loop", or what it is waiting for.
  std::string detail() const;

  /// The line that is about to run, or 0.
  int line() const;
  /// What stands at the ends of lines for the chosen thread, such as "gap = 4".
  std::map<int, std::string> lineNotes() const;
  const std::set<int>& breakpoints() const { return breakpoints_; }
  void toggleBreakpoint(int line);
  void chooseThread(unsigned thread);
  /// Absent: the array that the present step is about.
  void chooseArray(std::optional<int> region);

  /// Takes all views to the finding's block, thread and line. For a fault, it also turns Step on, at that moment.
  void goToFinding(const Finding& finding);
  /// Goes to the step of this block that last wrote a byte of one of the stepper's regions, before a moment.
  void goToWrite(int region, int64_t offset, uint32_t before);
  /// Turns Step on, and goes to whichever block, thread and step last wrote that byte of one of the launch's buffers.
  void goToWriter(const std::string& buffer, uint64_t offset);

 Q_SIGNALS:
  void modeChanged();
  /// Anything above may have changed.
  void changed();

 private:
  ExperimentModel* experiment_;
  bool isOn_ = false;
  std::set<int> breakpoints_;
};

}  // namespace warpdial::ui
