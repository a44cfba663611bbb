// The window's part in keeping work: saved experiments, edits that outlast a crash, and undo.
#include "engine/base/error.h"
#include "engine/base/files.h"
#include "engine/saved/file_format.h"
#include "engine/source/headers.h"
#include "ui/controls/control_panel.h"
#include "ui/controls/readout.h"
#include "ui/dialogs.h"
#include "ui/files/document.h"
#include "ui/main_window.h"
#include "ui/qt_text.h"
#include "ui/shell/banners.h"
#include "ui/shell/recent_files.h"

namespace warpdial::ui {
namespace {

constexpr int kRecoveryPauseMilliseconds = 200;

const std::string& kernelOf(const SavedExperiment& saved) {
  return saved.file ? saved.file->program.fileName : saved.kernel->id;
}

QString nameOf(const std::string& path) { return qs(decodeText(std::filesystem::path(path).filename().string())); }

}  // namespace

/// With no path, it is one that was recovered.
void MainWindow::openExperiment(SavedExperiment saved, const std::string& path) {
  adopt(saved, controls_->catalogue(), explorer_.logbook());
  holdGpu(saved.profile);
  abandonRequests();
  opening_ = 0;
  refusal_.clear();
  scene_ = {};
  if (saved.file) {
    startFile(*saved.file, path.empty());
    if (!path.empty()) document_->noteKeptElsewhere();
    startingSettings_ = saved.settings;
  } else {
    controls_->turnTo(saved.kernel, saved.settings, saved.view.axis, saved.view.secondAxis);
    showKind();
    recordStep({});
  }
  kept_ = {path, kernelOf(saved), path.empty()};
  restoring_ = {saved.pin, saved.view};
  sweep_ = saved.sweep;
  shownBlock_ = saved.view.shownBlock;
  if (!path.empty()) recent_->add(path);
  plots_->present(scene_);
  readout_->present(scene_, {});
  request();
  noteUnsaved();
}

void MainWindow::finishRestoring(const Restoring& restoring) {
  scene_.selection = restoring.view.selection;
  if (restoring.pin) scene_.pin = std::make_shared<const Pin>(*restoring.pin);
  const SavedView& view = restoring.view;
  plots_->arrange(view.plots.empty() ? controls_->manifest()->views : view.plots, kViewNames.find(view.alone));
}

/// It holds what the controls and the editor say, even where that has given no result.
SavedExperiment MainWindow::snapshot() {
  const auto& manifest = controls_->manifest();
  SavedExperiment saved = capture(manifest, startingSettings_.value_or(controls_->settings()), profile_,
                                  explorer_.logbook(), controls_->catalogue());
  if (const auto& file = manifest->file; file && (!fileProblem_.empty() || !isCurrent())) {
    FileRequest request = document_->request().value();
    if (request.program.kernel.empty()) request.program.kernel = file->request.program.kernel;
    if (manifest->program.fileName.empty() || !areAlike(request, file->request)) {
      Program whole = request.program;
      if (!whole.sealed && whole.language == Language::Cuda) source::loadHeaders(whole);
      saved.file = sealed(request, whole);
      saved.measurements.clear();
    }
  }
  saved.sweep = sweep_;
  if (restoring_) {
    std::tie(saved.pin, saved.view) = std::tie(restoring_->pin, restoring_->view);
    return saved;
  }
  const bool isShown = scene_.result && scene_.result->plan.manifest->id == manifest->id;
  if (isShown && scene_.pin) saved.pin = pinToSave(*scene_.pin, *manifest);
  const Axis second = controls_->secondAxis();
  const auto alone = plots_->alone();
  saved.view = {{},
                std::string(alone ? kViewNames[*alone] : ""),
                controls_->axis(),
                second.knob.id,
                shownBlock_,
                scene_.selection};
  for (const View view : plots_->places()) saved.view.plots.emplace_back(kViewNames[view]);
  if (plots_->shows(View::Sweep)) {
    saved.sweep.clear();
    for (const Axis& axis : {findAxis(*manifest, controls_->axis()), second})
      saved.sweep.push_back({axis.knob.id, withSweptValues(axis, sweep_).knob.stops});
  }
  return saved;
}

bool MainWindow::saveExperiment(const std::string& path) {
  if (!attempt(this, "Not saved", [&] { writeFile(path, serialise(snapshot())); })) return false;
  kept_ = {path, controls_->manifest()->id};
  if (document_->isShown()) document_->noteKeptElsewhere();
  recent_->add(path);
  statusBar()->showMessage("Saved " + qs(path), 5000);
  noteUnsaved();
  return true;
}

bool MainWindow::showsKept() const { return kept_ && kept_->kernel == controls_->manifest()->id; }

bool MainWindow::saveExperimentAs() {
  const std::string name = showsKept() && !kept_.value().path.empty()
                               ? kept_.value().path
                               : std::filesystem::path(controls_->manifest()->id).stem().string();
  const std::string path = askForNewFile(this, "Save the experiment", {"Warpdial experiment (*.warpdial)"}, qs(name));
  return !path.empty() && saveExperiment(isSavedExperiment(path) ? path : path + std::string(kSavedExtension));
}

/// A source that has a file is saved to it, and an experiment that has one likewise.
void MainWindow::save() {
  const bool hasSource = document_->isShown() && !document_->request().value().path.empty();
  if (hasSource && !document_->save()) return;
  if (showsKept() && !kept_.value().path.empty()) {
    saveExperiment(std::string(kept_.value().path));
  } else if (!hasSource) {
    document_->isShown() && !showsKept() ? document_->saveAs() : saveExperimentAs();
  }
}

bool MainWindow::mayBeLeft() {
  const auto resolves = [this](const QString& question, const std::function<bool()>& save) {
    const auto answer =
        ask(this, "Unsaved work", question, QMessageBox::Save | QMessageBox::Discard | QMessageBox::Cancel);
    return answer == QMessageBox::Discard || (answer == QMessageBox::Save && save());
  };
  const std::string path = showsKept() && kept_.value().changed ? kept_.value().path : "";
  const auto& request = document_->request();
  const bool coveredByExperiment = !path.empty() && document_->isShown() && request && request->path.empty();
  if (request && document_->isModified() && !coveredByExperiment &&
      !resolves(qformat("Save your edits to {}?", request->program.fileName), [this] { return document_->save(); }))
    return false;
  return path.empty() || resolves("Save your changes to " + nameOf(path) + '?', [&] { return saveExperiment(path); });
}

void MainWindow::closeEvent(QCloseEvent* event) {
  event->setAccepted(mayBeLeft());
  if (!event->isAccepted()) return;
  rememberLayout();
  recoveryTimer_.disconnect();
  recovery_.clear();
}

void MainWindow::noteChanged() {
  if (!showsKept() || kept_.value().changed) return;
  kept_.value().changed = true;
  noteUnsaved();
}

void MainWindow::noteUnsaved() {
  const bool named = showsKept() && !kept_.value().path.empty();
  const bool unsaved = document_->isModified() || (named && kept_.value().changed);
  setWindowTitle(named ? nameOf(kept_.value().path).replace("[*]", "[*][*]") + "[*] — Warpdial" : "Warpdial");
  setWindowModified(named && unsaved);
  if (!unsaved) {
    recoveryTimer_.stop();
    recovery_.clear();
  } else if (!recoveryTimer_.isActive() && preferences_.remembers()) {
    recoveryTimer_.start(kRecoveryPauseMilliseconds);
  }
}

void MainWindow::keepEdits() {
  const bool isFile = document_->isShown() || document_->isModified();
  SavedExperiment edits{isFile ? nullptr : controls_->manifest(), isFile ? document_->request() : std::nullopt,
                        controls_->settings(), profile_};
  if (isFile && !document_->isShown()) edits.settings = {{}, {}, {}, {}, true};
  edits.view.axis = controls_->axis();
  try {
    recovery_.keep(edits);
  } catch (const Error& error) {
    statusBar()->showMessage(qformat("Your edits would not outlast a crash: {}", error.what()), 10'000);
  }
}

void MainWindow::offerRecovery() {
  banners_->withdraw("recovery");
  const auto orphan = recovery_.findOrphan();
  if (!orphan) return;
  const auto discard = [this, orphan] {
    orphan->discard();
    offerRecovery();
  };
  try {
    const SavedExperiment edits = loadSaved(orphan->path, Trust::Own);
    const auto restore = [this, edits, discard] {
      if (!mayBeLeft()) return;
      openExperiment(edits, {});
      keepEdits();
      discard();
    };
    banners_->post("recovery",
                   qformat("Warpdial did not close properly, and has kept your unsaved edits to {}.", kernelOf(edits)),
                   {{"restore", "Restore them", restore}, {"discard", "Discard", discard}});
  } catch (const Error& error) {
    banners_->post("recovery", qformat("Unsaved edits were kept, but cannot be restored: {}", error.what()),
                   {{"discard", "Discard", discard}});
  }
}

void MainWindow::recordStep(const std::string& kind) {
  const bool isFile = controls_->manifest()->file.has_value();
  History::State state{isFile ? nullptr : controls_->manifest(),
                       isFile ? std::make_shared<const FileRequest>(document_->request().value()) : nullptr,
                       controls_->settings(), controls_->axis()};
  if (history_.record(std::move(state), kind) && showsKept()) kept_.value().changed = true;
  undo_->setEnabled(history_.canUndo());
  redo_->setEnabled(history_.canRedo());
  noteUnsaved();
}

void MainWindow::goTo(const History::State& state) {
  controls_->turnTo(state.kernel, state.settings, state.axis);
  startingSettings_.reset();
  noteControls();
  if (state.file && !areAlike(*state.file, document_->request().value())) {
    startingSettings_ = state.settings;
    document_->change(*state.file);
  }
  noteChanged();
  recordStep({});
}

}  // namespace warpdial::ui
