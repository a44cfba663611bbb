// All the state of one open experiment, with no widget. A window only shows these and sends to them, and a program may
// have any number of them.
#pragma once

#include "ui/model/debug_model.h"
#include "ui/model/saving_model.h"

namespace warpdial::ui {

class CopyChecker;
class PracticeModel;

struct Models {
  /// It does not open the setup's file or saved experiment, so that widgets can connect first: see openStart.
  explicit Models(const ExperimentSetup& setup);
  ~Models();

  void openStart(const ExperimentSetup& setup);

  ExperimentModel experiment;
  ProgramModel program;
  DebugModel debug;
  UndoModel undo;
  SavingModel saving;
  std::unique_ptr<PracticeModel> practice;
  std::unique_ptr<CopyChecker> copyChecker;
};

}  // namespace warpdial::ui
