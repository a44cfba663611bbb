// Undo and redo for one experiment.
#pragma once

#include "ui/model/experiment_model.h"
#include "ui/model/history.h"

namespace warpdial::ui {

class UndoModel : public QObject {
  Q_OBJECT

 public:
  explicit UndoModel(ExperimentModel& experiment);

  bool canUndo() const { return history_.canUndo(); }
  bool canRedo() const { return history_.canRedo(); }
  void undo();
  void redo();

 Q_SIGNALS:
  /// The experiment has come to another state: by a change, an undo or a redo.
  void stepped();

 private:
  void record(const std::string& kind);
  void goTo(const History::State& state);

  ExperimentModel* experiment_;
  History history_;
};

}  // namespace warpdial::ui
