// The .warpdial file that an experiment belongs to, whether it has unsaved changes, and their copy that outlasts a
// crash.
#pragma once

#include <QTimer>

#include "ui/model/program_model.h"
#include "ui/model/recovery.h"
#include "ui/model/undo_model.h"

namespace warpdial::ui {

class SavingModel : public QObject {
  Q_OBJECT

 public:
  /// With no `recoveryFolder`, nothing is kept against a crash.
  SavingModel(ExperimentModel& experiment, ProgramModel& program, UndoModel& undo,
              std::optional<std::filesystem::path> recoveryFolder);

  /// Whether the chosen kernel came from a saved experiment, or from recovered edits, or has been saved as one.
  bool isSavedExperiment() const { return file_ && file_->kernelId == experiment_->manifest().id; }
  /// The path of that experiment's file. Empty if it has none, or another kernel is chosen.
  std::string path() const {
    if (!isSavedExperiment()) return "";
    return file_.value().path;
  }
  /// Whether that file lacks something that has been changed or measured since.
  bool isOutOfDate() const { return !path().empty() && file_.value().changed; }
  bool hasUnsavedWork() const { return isOutOfDate() || experiment_->document().isModified(); }

  void open(SavedExperiment saved, const std::string& path);
  /// Whether `path` is the experiment's own file, and something else has changed it since it was opened or saved here.
  bool wouldOverwriteOthers(const std::string& path) const;
  /// Fails where the file cannot be written.
  void saveTo(const std::string& path);

  /// The newest edits that a window left behind when it did not close.
  std::optional<Recovery::Orphan> findOrphan() const { return recovery_.findOrphan(); }
  /// Opens the recovered edits, and takes them over from `orphan`.
  void recover(const SavedExperiment& edits, const Recovery::Orphan& orphan);
  /// The user has saved or discarded all, and the window is closing.
  void stopKeepingEdits();

 Q_SIGNALS:
  /// path() or hasUnsavedWork() may have changed.
  void changed();
  void editsNotKept(const std::string& reason);

 private:
  struct ExperimentFile {
    std::string path;  ///< Empty for recovered edits.
    std::string kernelId;
    std::string hash{};  ///< Of the bytes that it had when it was opened or last saved.
    bool changed = false;
  };

  void markChanged();
  void update();
  void keepEdits();

  ExperimentModel* experiment_;
  ProgramModel* program_;
  std::optional<ExperimentFile> file_;
  bool keepsEdits_;
  Recovery recovery_;
  QTimer recoveryPause_;
};

}  // namespace warpdial::ui
