#include "ui/model/saving_model.h"

#include "engine/base/error.h"
#include "engine/platform/files.h"
#include "engine/saved/file_format.h"
#include "engine/saved/program_launch.h"

namespace warpdial::ui {
namespace {

/// Absent where the file is gone, or is nothing that saving would replace.
std::optional<std::string> hashOnDisk(const std::string& path) {
  std::error_code ignored;
  if (!std::filesystem::is_regular_file(path, ignored)) return std::nullopt;
  try {
    return contentHash(readFile(path, kMaxSavedBytes));
  } catch (const Error&) {
    return "unreadable";
  }
}

}  // namespace

SavingModel::SavingModel(ExperimentModel& experiment, ProgramModel& program, UndoModel& undo,
                         std::optional<std::filesystem::path> recoveryFolder)
    : experiment_(&experiment),
      program_(&program),
      keepsEdits_(recoveryFolder.has_value()),
      recovery_(std::move(recoveryFolder)) {
  recoveryPause_.setSingleShot(true);
  connect(&recoveryPause_, &QTimer::timeout, this, &SavingModel::keepEdits);
  connect(&undo, &UndoModel::stepped, this, &SavingModel::markChanged);
  connect(&experiment.results(), &ResultModel::pinChanged, this, &SavingModel::markChanged);
  connect(&experiment.results(), &ResultModel::timingsChanged, this, [this] {
    const bool hasNewMeasurements = experiment_->device().isLive() && isSavedExperiment();
    if (hasNewMeasurements && !file_.value().changed) markChanged();
  });
  connect(&experiment.document(), &SourceDocument::stateChanged, this, &SavingModel::update);
  connect(&experiment, &ExperimentModel::fileStarted, this, [this] {
    file_.reset();
    update();
  });
}

void SavingModel::open(SavedExperiment saved, const std::string& path) {
  const auto run = saved.program;
  const uint64_t launch = saved.launch;
  if (hasExperiment(saved)) {
    experiment_->openSaved(std::move(saved));
  } else {
    experiment_->openNothing(run->name, saved.profile);
  }
  if (run) program_->adoptSavedRun(run, launch);
  const std::string hash = hashOnDisk(path).value_or("");
  file_ = {.path = path, .kernelId = experiment_->manifest().id, .hash = hash};
  update();
}

bool SavingModel::wouldOverwriteOthers(const std::string& path) const {
  std::error_code ignored;
  if (!file_ || !std::filesystem::equivalent(path, file_->path, ignored)) return false;
  const auto hash = hashOnDisk(path);
  return hash && *hash != file_->hash;
}

void SavingModel::saveTo(const std::string& path) {
  const std::string bytes = serialise(program_->snapshot());
  writeFile(path, bytes);
  file_ = {.path = path, .kernelId = experiment_->manifest().id, .hash = contentHash(bytes)};
  if (experiment_->document().isActive()) experiment_->document().noteSavedInExperiment();
  update();
}

void SavingModel::recover(const SavedExperiment& edits, const Recovery::Orphan& orphan) {
  experiment_->openSaved(edits, ExperimentModel::Source::Recovered);
  file_ = {.kernelId = edits.kernelId(), .changed = true};
  update();
  keepEdits();
  orphan.discard();
}

void SavingModel::stopKeepingEdits() {
  keepsEdits_ = false;
  recoveryPause_.stop();
  recovery_.clear();
}

void SavingModel::markChanged() {
  if (isSavedExperiment()) file_.value().changed = true;
  update();
}

void SavingModel::update() {
  constexpr int kRecoveryPauseMilliseconds = 200;
  if (!hasUnsavedWork()) {
    recoveryPause_.stop();
    recovery_.clear();
  } else if (keepsEdits_ && !recoveryPause_.isActive()) {
    recoveryPause_.start(kRecoveryPauseMilliseconds);
  }
  Q_EMIT changed();
}

/// Edits to a file come first, even while a catalogue kernel is in front.
void SavingModel::keepEdits() {
  const SourceDocument& document = experiment_->document();
  const SettingsModel& settings = experiment_->settings();
  SavedExperiment edits{.kernel = settings.manifest(),
                        .settings = settings.values(),
                        .profile = experiment_->device().profile(),
                        .view = {.axis = settings.axis()}};
  if (document.isActive() || document.isModified()) {
    edits.kernel = nullptr;
    edits.file = document.request();
    // A program's data may be hundreds of megabytes, and running it again brings that back.
    const bool hadProgramsData = std::exchange(edits.file.value().recorded, nullptr) != nullptr;
    if (hadProgramsData || !settings.manifest()->isFile()) edits.settings = {.blockFollows = true};
  }
  try {
    recovery_.keep(edits);
  } catch (const Error& error) {
    Q_EMIT editsNotKept(error.what());
  }
}

}  // namespace warpdial::ui
