// What a button can do about a finding: a fix that was proved for a user's file, or a knob of a catalogue kernel.
#pragma once

#include "ui/model/experiment_model.h"

namespace warpdial::ui {

struct Remedy {
  QString label;  ///< "Pad by 1"
  QString detail;
  /// An index into ResultModel::fixes, or a knob's id with its new value.
  std::variant<size_t, std::pair<std::string, int64_t>> action;

  bool operator==(const Remedy&) const = default;
};

/// For a finding of the present result, the best first.
std::vector<Remedy> remediesFor(const Finding& finding, ExperimentModel& experiment);
void applyRemedy(const Remedy& remedy, ExperimentModel& experiment);

/// Where a race lacks a barrier: by the line above each such place, what to say there.
std::map<int, QString> missingBarriers(const Finding& finding, ExperimentModel& experiment);

}  // namespace warpdial::ui
