// Checks each result of an edited copy of a catalogue kernel against its original, off the window's thread.
#pragma once

#include "ui/model/experiment_model.h"
#include "ui/model/verdict_summary.h"

namespace warpdial::ui {

/// What it finds goes into Scene::answer.
class CopyChecker : public QObject {
 public:
  explicit CopyChecker(ExperimentModel& experiment);

  bool isChecking() const { return subject_ && !verdict_; }

 private:
  /// A result that differs in none of these has the same output.
  struct Subject {
    std::shared_ptr<const Manifest> manifest;
    Settings settings;
    std::string profile;

    bool operator==(const Subject&) const = default;
  };

  void followResult();
  void receive(const Subject& subject, const VerdictSummary& verdict);

  ExperimentModel* experiment_;
  std::optional<Subject> subject_;
  std::shared_ptr<const VerdictSummary> verdict_;
  LatestWorker checking_;
};

}  // namespace warpdial::ui
