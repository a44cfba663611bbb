// The part of ExperimentModel that opens a user's file or a saved experiment, and takes a snapshot for saving.
#include "engine/base/error.h"
#include "engine/propose/catalogue_copy.h"
#include "engine/propose/open_file.h"
#include "engine/saved/saved_ptx.h"
#include "engine/source/headers.h"
#include "ui/model/experiment_model.h"
#include "ui/model/history.h"

namespace warpdial::ui {

void ExperimentModel::openFile(FileRequest request, std::vector<std::string> knobs) {
  if (std::filesystem::path(request.program.fileName).extension() == ".py") request.program.language = Language::Python;
  document_.start(std::move(request));
  startFile(document_.request().value());
  waitingKnobs_ = std::move(knobs);
}

bool ExperimentModel::canOpenCopy() const {
  if (!scene().result) return false;
  const Manifest& shown = *scene().result->plan.manifest;
  return !shown.isUsersCode() && shown.launchesKernel();
}

void ExperimentModel::openCopy() {
  if (!canOpenCopy()) return;
  const std::shared_ptr<const Result> shown = scene().result;
  openFile(copyOf(shown->plan));
  const Settings& values = shown->plan.settings;
  if (values.grid || values.sharedBytes)
    waitingSettings_ = {
        .block = values.block, .grid = values.grid, .sharedBytes = values.sharedBytes, .blockFollows = true};
}

/// Until the file has compiled, a manifest with nothing in it stands for it in the list of kernels.
void ExperimentModel::startFile(const FileRequest& request, bool hasSource) {
  hasNoSource_ = !hasSource;
  restored_.reset();
  waitingSettings_.reset();
  shownBlock_.reset();
  openedFile_ = {};
  scriptHasLaunches_ = false;
  const auto unread = std::make_shared<Manifest>();
  unread->id = unread->title = request.program.fileName;
  unread->opensOn = "block.x";
  unread->origin = OpenedFile{.request = request};
  settings_.startFile(unread);
  Q_EMIT fileStarted();
  Q_EMIT stepMade({});
  readFile();
}

void ExperimentModel::readFile() {
  const auto& request = document_.request();
  if (!request) return;
  // A script's kernels are known only from running it.
  if (document_.isScript() || hasNoSource_) {
    requests_.abandonOpening();
    if (!awaitsLaunch()) return;
    abandonRequests();
    requests_.stopMeasuring();
    if (!results_.awaitsRun()) results_.awaitRun();
    return;
  }
  if (results_.awaitsRun()) results_.clear();
  requests_.openFile(*request);
  Q_EMIT workStarted();
  Q_EMIT statusChanged();
}

void ExperimentModel::receiveFile(const Opened& opened) {
  openedFile_ = opened;
  if (!manifest().isFile()) return;
  if (opened.manifest) {
    std::vector<std::string> headers;
    for (const auto& [path, text] : opened.manifest->program.headers) headers.push_back(path);
    document_.watchHeaders(headers);
    settings_.updateFile(opened.manifest);
    applyWaitingSettings();
    Q_EMIT fileRead();
    request();
    return;
  }
  abandonRequests();
  requests_.stopMeasuring();
  if (scene().result && scene().result->plan.manifest->id != document_.request().value().program.fileName)
    results_.clear();
  results_.refuse(opened.problem.substr(0, opened.problem.find(":\n")));
  Q_EMIT fileRead();
  Q_EMIT statusChanged();
}

void ExperimentModel::applyWaitingSettings() {
  SavedView view{};
  if (restored_ && restored_->awaitsResult) view = restored_->view;
  try {
    if (const auto values = std::exchange(waitingSettings_, std::nullopt))
      settings_.restore(nullptr, checkedSettings(manifest(), *values), view.axis, view.secondAxis);
    for (const std::string& assignment : std::exchange(waitingKnobs_, {})) settings_.assign(assignment);
  } catch (const Error& error) {
    Q_EMIT knobRefused(error.what());
  }
}

void ExperimentModel::applyFix(const Fix& fix) {
  const auto& request = document_.request();
  // The fix applies to the text that was traced, and the user may have typed more since.
  if (!request || !document_.isActive() || !scene().result ||
      scene().result->plan.program().source != request->program.source)
    return;
  FileRequest fixed = withFix(*request, fix);
  results_.expectFix(fix);
  document_.change(std::move(fixed));
}

void ExperimentModel::changeLaunch(FileRequest request) {
  request.program.source = document_.request().value().program.source;
  settings_.releaseLaunch();
  document_.change(std::move(request));
}

void ExperimentModel::goBackTo(const std::shared_ptr<const Manifest>& kernel, const FileRequest* file,
                               const Settings& values, const std::string& axis) {
  settings_.restore(kernel, values, axis);
  waitingSettings_.reset();
  followSettings();
  if (file == nullptr || areAlike(*file, document_.request().value())) return;
  if (!kernel) waitingSettings_ = values;
  document_.change(*file);
}

void ExperimentModel::openSaved(SavedExperiment saved, Source source) {
  adopt(saved, settings_.catalogue(), requests_.store());
  device_.hold(saved.profile);
  abandonRequests();
  requests_.abandonOpening();
  results_.clear();
  scriptHasLaunches_ = false;
  if (saved.file) {
    if (source == Source::Recovered) {
      document_.recover(*saved.file);
    } else {
      document_.start(*saved.file);
      document_.noteSavedInExperiment();
    }
    startFile(*saved.file);
    waitingSettings_ = saved.settings;
  } else {
    settings_.restore(saved.kernel, saved.settings, saved.view.axis, saved.view.secondAxis);
    document_.setActive(false);
    Q_EMIT stepMade({});
  }
  restored_ = {.kernelId = saved.kernelId(), .sweep = saved.sweep, .view = saved.view, .pin = saved.pin};
  shownBlock_ = saved.view.shownBlock;
  request();
}

/// The manifest is of the text that last compiled. Where the editor has moved on, its text is what must be saved.
void ExperimentModel::captureUnreadEdits(SavedExperiment& saved) const {
  const FileRequest& read = manifest().file().request;
  FileRequest request = document_.request().value();
  if (request.program.kernel.empty()) request.program.kernel = read.program.kernel;
  if (!manifest().program.fileName.empty() && areAlike(request, read)) return;
  Program whole = request.program;
  if (!whole.isolated && whole.language == Language::Cuda) source::loadHeaders(whole);
  saved.file = isolatedCopy(request, whole);
  saved.measurements.clear();
}

SavedExperiment ExperimentModel::snapshot() {
  // The result's manifest says which compiler the counts on screen are of.
  auto built = settings_.manifest();
  if (results_.shows(built)) built = scene().result->plan.manifest;
  SavedExperiment saved = capture(built, waitingSettings_.value_or(settings_.values()), device_.profile(),
                                  requests_.store(), settings_.catalogue());
  addPtx(saved, *built, requests_.builds());
  if (manifest().isFile() && (!openedFile_.problem.empty() || !isCurrent())) captureUnreadEdits(saved);
  if (saved.file && built->file().request.program.isolated) saved.file->program.compiler = wantedCompiler();
  saved.sweep = savedSweep();
  if (restored_ && restored_->awaitsResult) {
    saved.pin = restored_->pin;
    saved.view = restored_->view;
    return saved;
  }
  const bool isShown = scene().result && scene().result->plan.manifest->id == manifest().id;
  if (isShown && scene().pin) saved.pin = pinToSave(*scene().pin, *built);
  const Axis second = settings_.secondAxis();
  saved.view = {.plots = plots_.places,
                .alone = plots_.alone,
                .axis = settings_.axis(),
                .secondAxis = second.knob.id,
                .shownBlock = shownBlock_,
                .selection = scene().selection};
  if (shownStudies_.contains(Study::Sweep)) {
    saved.sweep.clear();
    for (const Axis& axis : {findAxis(manifest(), settings_.axis()), second})
      saved.sweep.push_back({.id = axis.knob.id, .values = withSweptValues(axis, savedSweep()).knob.stops});
  }
  return saved;
}

SavedExperiment ExperimentModel::snapshotOfResult() {
  const Plan& plan = scene().result->plan;
  SavedExperiment saved = capture(plan.manifest, plan.settings, plan.profile, requests_.store(), {});
  addPtx(saved, *plan.manifest, requests_.builds());
  return saved;
}

}  // namespace warpdial::ui
