// The user's file as a whole program: running it, what came of that, and which of its launches the experiment shows.
// Only `start` and `runAgainKeeping` run host code.
#pragma once

#include "ui/model/experiment_model.h"
#include "ui/model/program_runner.h"

namespace warpdial::ui {

class ProgramModel : public QObject {
  Q_OBJECT

 public:
  /// The run and the plots share the middle of the window.
  enum class Page : uint8_t { Run, Plots };

  /// A launch that was chosen, and cannot be shown.
  struct Unavailable {
    uint64_t index = 0;
    std::string reason{};
    bool canBeKept = false;  ///< runAgainKeeping would help.
  };

  ProgramModel(ExperimentModel& experiment, const ExperimentSetup& setup);

  /// Whether the file in front is a script or has a `main`. One from a saved experiment is never run.
  bool canRun() const;
  bool isRunning() const { return progress_ != nullptr; }
  /// Null unless it is running.
  const ProgramProgress* progress() const { return progress_.get(); }
  const std::string& arguments() const { return arguments_; }
  const std::string& input() const { return input_; }

  /// Whether there is a run to show beside the experiment in front, or one to wait for.
  bool hasRunPage() const;
  Page page() const { return hasRunPage() ? page_ : Page::Plots; }
  /// The latest run, as far as it has got. It stays until the next one has been built. Null before the first.
  const std::shared_ptr<const ProgramRun>& run() const { return run_; }
  bool isSavedRun() const { return run_ && !ran_; }
  /// "The source has been edited since this run." Empty if running again would be the same.
  std::string whyStale() const;
  /// Why the last attempt gave no run.
  const std::string& problem() const { return problem_; }
  const std::optional<Unavailable>& unavailable() const { return unavailable_; }

  // Both are of the editor's file, and are empty once an edit may have moved their lines.
  std::vector<Diagnostic> buildErrors() const;
  std::vector<Finding> hostFindings() const;
  /// Whether showPlace can show that file of the run.
  bool canShowFile(const std::string& file) const;

  /// Absent while the experiment has made-up data, or that of an earlier run.
  std::optional<uint64_t> shownLaunch() const;
  bool canUseMadeUpData() const;

  /// Split at spaces, but not inside double quotes.
  void setArguments(std::string text);
  void setInput(std::string text);
  /// Builds and runs the editor's present text.
  void start() { startKeeping(std::nullopt); }
  /// Runs again, keeps only that launch, and then shows it.
  void runAgainKeeping(uint64_t index) { startKeeping(index); }
  void stop() { runner_.stop(); }

  void showPage(Page page);
  /// Makes that launch the experiment, or else sets unavailable().
  void pick(uint64_t index);
  /// Picks that launch, and then asks for its finding.
  void showFinding(uint64_t launch, const Finding& finding) {
    pick(launch);
    if (shownLaunch() == launch) Q_EMIT findingWanted(finding);
  }
  /// Picks the next launch that was kept, in the program's order: after the shown one, or before it.
  void pickNeighbour(bool later);
  /// Turns to another kernel of the file. While a launch is shown, that is its first launch, if it has one.
  void chooseKernel(const std::string& name);
  void useMadeUpData();
  void showPlace(const SourcePlace& place);

  /// The experiment that has just been opened is that launch of this run.
  void adoptSavedRun(std::shared_ptr<const ProgramRun> run, uint64_t launch);
  /// The experiment's snapshot, with the run where it is one of its launches.
  SavedExperiment snapshot() const;

 Q_SIGNALS:
  /// Anything but the run itself may have changed.
  void changed();
  /// run(), progress() or problem() has changed. `changed` comes with it.
  void runChanged();
  void lineWanted(int line);
  void findingWanted(const Finding& finding);

 private:
  /// All that the user can change about a run.
  struct Inputs {
    std::string source{};
    std::vector<std::string> options{};
    std::string arguments{};
    std::string input{};
    std::optional<uint64_t> onlyKept{};
  };

  /// A launch that has been made an experiment. Undo can bring any of them back.
  struct Picked {
    std::weak_ptr<const Experiment> data;
    uint64_t index = 0;
  };

  void forgetRun();
  void followDocument();
  void compareHeaders();
  Inputs presentInputs() const;
  void startKeeping(std::optional<uint64_t> onlyKept);
  void takeRun(std::shared_ptr<const ProgramRun> run);
  void receiveProgress(const std::shared_ptr<const ProgramProgress>& progress);
  void receiveOutcome(const RunOutcome& outcome);

  // In program_model_launches.cpp.

  bool isEditedSinceRun() const;
  Unavailable whyNotKept(const LaunchRecord& launch) const;
  bool showLaunch(uint64_t index);
  void notePicked(uint64_t index);
  const LaunchRecord* launchToShowFirst() const;

  ExperimentModel* experiment_;
  const SourceDocument* document_;
  std::string python_;
  std::string arguments_;
  std::string input_;
  bool hasMain_ = false;
  Page page_ = Page::Plots;

  // The latest attempt.
  Inputs attempt_;
  std::shared_ptr<const ProgramProgress> progress_;
  bool attemptHasRun_ = false;
  std::string problem_;
  std::vector<Diagnostic> errors_;
  std::optional<uint64_t> shownBefore_;
  bool movedMeanwhile_ = false;  ///< The user has moved a control during the run, so its end leaves the plots alone.

  std::shared_ptr<const ProgramRun> run_;
  std::optional<Inputs> ran_;  ///< Absent for a saved run.
  std::string savedSource_;    ///< The text that a saved run had for the open file.
  std::map<std::string, std::string> ranHeaders_;
  bool headersChanged_ = false;
  bool runIsOfDocument_ = true;  ///< Not so for a saved run that was opened at a kernel with no source to edit.
  std::vector<Picked> picked_;
  bool picking_ = false;
  bool wantsMadeUpData_ = false;
  std::optional<Unavailable> unavailable_;

  ProgramRunner runner_;
};

}  // namespace warpdial::ui
