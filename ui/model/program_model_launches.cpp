// The part of ProgramModel that makes a launch the experiment, and keeps a run with a saved one.
#include "engine/base/error.h"
#include "engine/propose/open_file.h"
#include "engine/saved/program_launch.h"
#include "ui/model/program_model.h"
#include "ui/model/run_text.h"

#include <QScopedValueRollback>

namespace warpdial::ui {

std::optional<uint64_t> ProgramModel::shownLaunch() const {
  if (picked_.empty()) return std::nullopt;
  const auto shown = experiment_->recordedLaunch();
  const auto found = std::ranges::find(picked_, shown, [](const Picked& picked) { return picked.data.lock(); });
  if (!shown || found == picked_.end()) return std::nullopt;
  return found->index;
}

bool ProgramModel::isEditedSinceRun() const {
  if (!run_ || !runIsOfDocument_ || !document_->request()) return false;
  return document_->request().value().program.source != (ran_ ? ran_->source : savedSource_);
}

std::vector<Finding> ProgramModel::hostFindings() const {
  std::vector<Finding> own;
  if (!run_ || run_->findings.empty() || !document_->isActive() || !runIsOfDocument_ || isEditedSinceRun()) return own;
  for (const HostFinding& host : run_->findings) {
    if (document_->isNamed(host.file)) own.push_back(host.finding);
  }
  return own;
}

bool ProgramModel::canShowFile(const std::string& file) const {
  if (runIsOfDocument_) return document_->isNamed(file) && !document_->request().value().program.source.empty();
  return std::filesystem::path(file).filename() == experiment_->manifest().program.fileName;
}

void ProgramModel::showPlace(const SourcePlace& place) {
  if (!canShowFile(place.file)) return;
  if (runIsOfDocument_) experiment_->showFile();
  Q_EMIT lineWanted(place.line);
}

ProgramModel::Unavailable ProgramModel::whyNotKept(const LaunchRecord& launch) const {
  const bool keptOne = ran_ && ran_->onlyKept;
  const bool wasChosen = ran_ && ran_->onlyKept == launch.index;
  std::string why = fmt::format("a run keeps the first launches of each kernel, and at most {} of data",
                                formatBytes(kMostKeptLaunchBytes));
  if (keptOne) why = fmt::format("this run was to keep only launch {}", ran_.value().onlyKept.value());
  if (wasChosen) why = "its data is too large to keep";
  if (!launch.whyUnchecked.empty() && (!keptOne || wasChosen)) why = launch.whyUnchecked;
  Unavailable unavailable{.index = launch.index, .canBeKept = ran_ && !wasChosen};
  unavailable.reason = fmt::format("Launch {} cannot be opened, as its data was not kept: {}.", launch.index, why);
  if (!ran_)
    unavailable.reason += fmt::format(" To keep it, run the program with warpdial exec --launch {}.", launch.index);
  return unavailable;
}

void ProgramModel::notePicked(uint64_t index) {
  const auto data = experiment_->recordedLaunch();
  std::erase_if(picked_, [&](const Picked& old) { return old.data.expired() || old.data.lock() == data; });
  picked_.push_back({.data = data, .index = index});
}

bool ProgramModel::showLaunch(uint64_t index) {
  using FileOfLaunch = ExperimentModel::FileOfLaunch;
  const LaunchRecord* record = run_ ? run_->findLaunch(index) : nullptr;
  unavailable_.reset();
  if (record == nullptr) return false;
  if (!record->kept) {
    unavailable_ = whyNotKept(*record);
    return false;
  }
  try {
    SavedExperiment launch = experimentOfLaunch(run_, index);
    std::optional<FileRequest> own;
    if (runIsOfDocument_) own = withLaunch(document_->request().value(), launch);
    // Another file of a saved run may take the editor, but not from a file on disk or from edits.
    const bool takesEditor =
        !own && launch.file && isSavedRun() && !document_->hasPath() && !document_->isModified() && !isEditedSinceRun();
    if (own) {
      launch.file = std::move(own);
    } else if (!takesEditor) {
      Manifest manifest = manifestOfRun(run_->name, *record->kept);
      manifest.title = fmt::format("{}, launch {}", shortKernelName(record->kernel), index);
      launch.file.reset();
      launch.settings = initialSettings(manifest);
      launch.kernel = std::make_shared<const Manifest>(std::move(manifest));
    }
    if (takesEditor) savedSource_ = launch.file.value().program.source;
    const QScopedValueRollback picking(picking_, true);
    experiment_->showLaunch(std::move(launch),
                            runIsOfDocument_ && !takesEditor ? FileOfLaunch::TheOpenOne : FileOfLaunch::Another);
    if (takesEditor) runIsOfDocument_ = true;
  } catch (const Error& error) {
    unavailable_ = {.index = index, .reason = fmt::format("Launch {} cannot be opened: {}.", index, error.what())};
    return false;
  }
  notePicked(index);
  return true;
}

void ProgramModel::pick(uint64_t index) {
  // A second click leads back to the launch as the user has left it.
  if (shownLaunch() == index || showLaunch(index)) {
    unavailable_.reset();
    wantsMadeUpData_ = false;
    movedMeanwhile_ = true;
    page_ = Page::Plots;
  } else {
    page_ = Page::Run;
  }
  Q_EMIT changed();
}

void ProgramModel::chooseKernel(const std::string& name) {
  const auto isOfKernel = [&](const auto& launch) {
    return launch->kept && std::string_view(launch->kernel).substr(0, launch->kernel.find('<')) == name &&
           document_->isNamed(launch->kept.value().experiment->shownModule().fileName);
  };
  if (shownLaunch()) {
    const auto found = std::ranges::find_if(run_->launches, isOfKernel);
    if (found != run_->launches.end()) {
      pick((*found)->index);
      return;
    }
  }
  experiment_->changeLaunch(withKernel(document_->request().value(), name));
  showPage(Page::Plots);
}

void ProgramModel::pickNeighbour(bool later) {
  if (!run_ || !hasRunPage()) return;
  const auto shown = shownLaunch();
  std::optional<uint64_t> nearest;
  for (const auto& launch : run_->launches) {
    if (!launch->kept || launch->index == shown) continue;
    const bool isLater = !shown || launch->index > *shown;
    if (later && isLater && !nearest) nearest = launch->index;
    if (!later && (!isLater || !shown)) nearest = launch->index;
  }
  if (nearest) pick(*nearest);
}

/// When a run ends, the plots turn to its data: to the launch that was shown before, or else to the first with an
/// error, or else to the first of the slowest kernel. A library's kernel is passed over, as it would hide the user's
/// file.
const LaunchRecord* ProgramModel::launchToShowFirst() const {
  if (wantsMadeUpData_) return nullptr;
  const auto rank = [this](const LaunchRecord& launch) {
    const auto totals = std::ranges::find(run_->kernels, launch.kernel, &KernelTotals::kernel);
    return std::tuple(launch.index == shownBefore_, launch.verdict == LaunchVerdict::Errors,
                      run_->kernels.end() - totals);
  };
  const LaunchRecord* best = nullptr;
  for (const auto& launch : run_->launches) {
    if (!launch->kept || !document_->isNamed(launch->kept.value().experiment->shownModule().fileName)) continue;
    if (best == nullptr || rank(*launch) > rank(*best)) best = launch.get();
  }
  return best;
}

bool ProgramModel::canUseMadeUpData() const {
  return experiment_->manifest().isFile() && experiment_->recordedLaunch();
}

void ProgramModel::useMadeUpData() {
  if (!canUseMadeUpData()) return;
  FileRequest request;
  request.program = document_->request().value().program;
  experiment_->changeLaunch(std::move(request));
  wantsMadeUpData_ = true;
  showPage(Page::Plots);
}

void ProgramModel::adoptSavedRun(std::shared_ptr<const ProgramRun> run, uint64_t launch) {
  forgetRun();
  run_ = std::move(run);
  runIsOfDocument_ = experiment_->manifest().isFile();
  savedSource_.clear();
  if (const auto recorded = experiment_->recordedLaunch()) {
    savedSource_ = recorded->shownModule().source;
    notePicked(launch);
  }
  page_ = Page::Run;
  Q_EMIT runChanged();
}

SavedExperiment ProgramModel::snapshot() const {
  if (isSavedRun() && runIsOfDocument_ && experiment_->awaitsLaunch()) return experimentOfRun(run_);
  SavedExperiment saved = experiment_->snapshot();
  if (const auto launch = shownLaunch()) {
    saved.program = run_;
    saved.launch = *launch;
  }
  return saved;
}

}  // namespace warpdial::ui
