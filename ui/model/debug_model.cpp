#include "ui/model/debug_model.h"

namespace warpdial::ui {

DebugModel::DebugModel(ExperimentModel& experiment) : experiment_(&experiment) {}

void DebugModel::setOn(bool on) {
  if (std::exchange(isOn_, on) != on) Q_EMIT modeChanged();
}

std::string DebugModel::headline() const { return "Block 0"; }
std::string DebugModel::detail() const { return experiment_->status(); }
int DebugModel::line() const { return 0; }
std::map<int, std::string> DebugModel::lineNotes() const { return {}; }
void DebugModel::toggleBreakpoint(int) {}
void DebugModel::chooseThread(unsigned) {}
void DebugModel::chooseArray(std::optional<int>) {}
void DebugModel::goToFinding(const Finding&) {}
void DebugModel::goToWrite(int, int64_t, uint32_t) {}
void DebugModel::goToWriter(const std::string&, uint64_t) {}

}  // namespace warpdial::ui
