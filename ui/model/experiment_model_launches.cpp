// The part of ExperimentModel that turns to one launch of a program.
#include "ui/model/experiment_model.h"

namespace warpdial::ui {

std::shared_ptr<const Experiment> ExperimentModel::recordedLaunch() const {
  if (manifest().isRecordedRun()) return std::get<RecordedRun>(manifest().origin).experiment;
  if (manifest().isFile()) return document_.request().value().recorded;
  return nullptr;
}

/// Only Triton compiles a script's kernel, so its launch is a recorded run. The script stays in the editor all the
/// same.
bool ExperimentModel::showsLaunchOfScript() const {
  return scriptHasLaunches_ && manifest().isRecordedRun() && document_.isNamed(manifest().program.fileName);
}

void ExperimentModel::showFile() {
  if (!document_.request() || document_.isActive()) return;
  goBackTo(nullptr, nullptr, {.blockFollows = true}, {});
  Q_EMIT stepMade({});
}

void ExperimentModel::openNothing(const std::string& name, const Profile& profile) {
  device_.hold(profile);
  FileRequest request;
  request.program.fileName = name;
  request.program.isolated = true;
  document_.start(request);
  document_.noteSavedInExperiment();
  startFile(request, false);
}

void ExperimentModel::showLaunch(SavedExperiment launch, FileOfLaunch file) {
  adopt(launch, settings_.catalogue(), requests_.store());
  restored_.reset();
  shownBlock_.reset();
  if (!launch.file) {
    scriptHasLaunches_ = file == FileOfLaunch::TheOpenOne && document_.isScript();
    goBackTo(launch.kernel, nullptr, launch.settings, {});
    Q_EMIT stepMade({});
  } else if (file == FileOfLaunch::Another) {
    document_.start(*launch.file);
    document_.noteSavedInExperiment();
    startFile(*launch.file);
    waitingSettings_ = launch.settings;
  } else {
    if (!manifest().isFile()) settings_.restore(nullptr, launch.settings, {});
    document_.setActive(true);
    waitingSettings_ = launch.settings;
    document_.change(std::move(*launch.file));
  }
}

}  // namespace warpdial::ui
