#include "ui/model/undo_model.h"

namespace warpdial::ui {

UndoModel::UndoModel(ExperimentModel& experiment) : experiment_(&experiment) {
  connect(&experiment, &ExperimentModel::stepMade, this, &UndoModel::record);
  connect(&experiment, &ExperimentModel::fileStarted, this, [this] { history_.forgetFile(); });
  connect(&experiment, &ExperimentModel::fileRead, this, [this] {
    if (experiment_->openedFile().manifest) history_.amend(experiment_->settings().values());
  });
  record({});
}

void UndoModel::undo() {
  if (experiment_->document().isSettling()) record("typing");
  if (canUndo()) goTo(history_.undo());
}

void UndoModel::redo() {
  if (canRedo()) goTo(history_.redo());
}

void UndoModel::record(const std::string& kind) {
  const SettingsModel& settings = experiment_->settings();
  History::State state{.settings = settings.values(), .axis = settings.axis()};
  if (!settings.manifest()->isFile()) state.kernel = settings.manifest();
  // A script can be edited while one of its launches is the kernel.
  if (!state.kernel || experiment_->document().isActive())
    state.file = std::make_shared<const FileRequest>(experiment_->document().request().value());
  if (history_.record(std::move(state), kind)) Q_EMIT stepped();
}

void UndoModel::goTo(const History::State& state) {
  experiment_->goBackTo(state.kernel, state.file.get(), state.settings, state.axis);
  Q_EMIT stepped();
}

}  // namespace warpdial::ui
