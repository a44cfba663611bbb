// The window's requests to the explorer, and what it does with the answers.
#include "ui/main_window.h"

#include "engine/platform/system.h"
#include "ui/controls/control_panel.h"
#include "ui/controls/device_menu.h"
#include "ui/controls/readout.h"
#include "ui/controls/selection_bar.h"
#include "ui/files/document.h"
#include "ui/files/launch_view.h"
#include "ui/files/output_view.h"
#include "ui/qt_text.h"
#include "ui/share/export_dialog.h"
#include "ui/shell/activity.h"

#include "ui/shell/banners.h"
#include "ui/shell/recent_files.h"
#include "ui/views/bandwidth_view.h"
#include "ui/views/counters_view.h"
#include "ui/views/findings_view.h"
#include "ui/views/lesson_view.h"
#include "ui/views/source_view.h"
#include "ui/views/warp_view.h"

namespace warpdial::ui {
namespace {

QLabel* makeStatus(const char* name) {
  auto* label = new QLabel;
  label->setObjectName(name);
  label->setTextFormat(Qt::PlainText);
  return label;
}

std::optional<std::filesystem::path> recoveryFolder(bool remembers) {
  const auto data = remembers ? dataDirectory() : std::nullopt;
  return data ? std::optional(*data / "recovery") : std::nullopt;
}

bool isPending(const Curve::Point& point) { return point.measurement.status == Status::Pending; }

}  // namespace

void setUpApplication() {
  useNeutralNumbers();
  QLocale::setDefault(QLocale(QLocale::English));
  QApplication::setApplicationName("Warpdial");
  QApplication::setOrganizationName("warpdial");
  QApplication::setDesktopFileName("org.warpdial.Warpdial");
  QApplication::setStyle("Fusion");
}

MainWindow::MainWindow(const WindowSetup& setup)
    : openDevice_(setup.openDevice),
      startingKnobs_(setup.file ? setup.fileKnobs : std::vector<std::string>()),
      preferences_(setup.remembers),
      recovery_(recoveryFolder(setup.remembers)),
      controls_(new ControlPanel(setup.catalogue, setup.manifest, setup.settings)),
      readout_(new Readout),
      selectionBar_(new SelectionBar),
      pinButton_(new QPushButton("&Pin")),
      bestButton_(new QPushButton("Find bes&t")),
      plots_(new PlotGrid(*this)),
      pane_(new SourcePane),
      document_(new Document(*pane_, this)),
      launch_(new LaunchView),
      output_(new OutputView),
      counters_(new CountersView),
      devices_(new DeviceMenu(setup.device, this)),
      findings_(new FindingsView),
      lesson_(new LessonView),
      notes_(new QTabWidget),
      banners_(new Banners),
      activity_(new Activity),
      recent_(new RecentFiles(preferences_, this)),
      deviceStatus_(makeStatus("device")),
      traceStatus_(makeStatus("trace")),
      explorer_([this](const Update& update) {
        QMetaObject::invokeMethod(
            this, [this, update] { receive(update); }, Qt::QueuedConnection);
      }) {
  recoveryTimer_.setSingleShot(true);
  connect(&recoveryTimer_, &QTimer::timeout, this, [this] { keepEdits(); });
  if (!setup.runner.empty()) devices_->connectRunner(setup.runner);
  if (!setup.saved) openDevice();
  if (!setup.file && !setup.saved) request();  // The kernel compiles while the window is built.
  buildLayout();
  buildMenus();
  connectViews();
  connectDevices();
  connectFile();
  showKind();
  restoreLayout();
  for (const QString& folder : preferences_.get(Preference::KernelFolders).toStringList())
    addKernels(QFile::encodeName(folder).toStdString(), false);
  if (setup.saved) {
    openExperiment(*setup.saved, setup.savedPath);
  } else if (setup.file) {
    startFile(*setup.file);
  } else {
    recordStep({});
  }
  offerRecovery();
  noteUnsaved();
}

SourceView& MainWindow::source() const { return pane_->source(); }

bool MainWindow::isCurrent() const { return answered_ == requested_ && opening_ == 0 && !document_->isSettling(); }

void MainWindow::connectFigures() {
  for (const View view : allViews()) figure(view).onSelect = selectionBar_->onSelect;
  static_cast<WarpView&>(figure(View::Warps)).onShowBlock = selectionBar_->onShowBlock;
  static_cast<BandwidthView&>(figure(View::Bandwidth)).onPick = [this](int64_t value) {
    if (scene_.result && scene_.result->plan.manifest == controls_->manifest())
      controls_->move(scene_.curve.axis, value);
  };
}

void MainWindow::connectViews() {
  source().onSelect = findings_->onSelect = selectionBar_->onSelect = [this](const Selection& selection) {
    scene_.selection = selection;
    presentAll();
  };
  selectionBar_->onShowBlock = [this](uint64_t block) {
    shownBlock_ = block;
    request();
  };
  connectFigures();
  plots_->onRemade = [this] { connectFigures(); };
  plots_->onExport = [this](View view) { exportDialog().showFor(view); };
  plots_->onCopy = [this](View view) { copyPicture(view); };
  plots_->onRearranged = [this] {
    selectionBar_->showControlsFor([this](View view) { return plots_->shows(view); });
    plots_->present(scene_);
    if (std::ranges::any_of(allViews(), [this](View view) { return isStudied(view) && plots_->shows(view); }))
      request();
  };
  lesson_->onFollow = [this](const LessonLink& link) {
    if (scene_.result && scene_.result->plan.manifest == controls_->manifest())
      controls_->apply(link.settings, link.axis.knob.id);
  };
  connect(pinButton_, &QPushButton::clicked, this, [this](bool pinned) { setPinned(pinned); });
  connect(bestButton_, &QPushButton::clicked, this,
          [this](bool start) { start ? request(Extra::FindBest) : endSearch(); });
  counters_->onRead = [this] { request(Extra::Validate); };
  output_->onCompare = [this] { request(); };
  connect(notes_, &QTabWidget::currentChanged, this, [this] {
    if (notes_->currentWidget() == output_) request();
  });
  controls_->onChange = [this] {
    startingSettings_.reset();
    noteControls();
    recordStep(QApplication::mouseButtons().testFlag(Qt::LeftButton) ? controls_->axis() : "");
  };
  activity_->isBusy = [this] { return isBusy(); };
  activity_->progress = [this] { return progress(); };
  activity_->onCancel = [this] { cancel(); };
}

void MainWindow::noteControls() {
  const bool isFile = controls_->manifest()->file.has_value();
  if (scene_.result && scene_.result->plan.manifest != controls_->manifest()) shownBlock_.reset();
  if (!showsKept()) sweep_.clear();
  if (!isFile) opening_ = 0;
  if (isFile != document_->isShown() || !isFile) showKind();
  const bool unopened = isFile && (!fileProblem_.empty() || !scene_.result || !scene_.result->plan.manifest->file);
  unopened ? reopen() : request();
}

void MainWindow::request(Extra extra) {
  const Manifest& manifest = *controls_->manifest();
  if (manifest.file && (manifest.program.fileName.empty() || !fileProblem_.empty())) return;
  const bool findBest = extra == Extra::FindBest;
  search_ = findBest ? std::optional(Best()) : std::nullopt;
  bestButton_->setChecked(findBest);
  const auto isWanted = [this](View view) {
    return (plots_->shows(view) || std::ranges::count(gathering_, view) > 0) &&
           (view != View::Roofline || !scene_.studies.roofline);
  };
  requested_ = explorer_.request(
      {controls_->manifest(), controls_->settings(), controls_->axis(), shownBlock_,
       studiesFor(isWanted, withSweptValues(controls_->secondAxis(), sweep_), controls_->catalogue()), findBest,
       extra == Extra::Validate,
       notes_->currentWidget() == output_ ? std::optional(output_->yardstick()) : std::nullopt, sweep_});
  traceStatus_->setText("Updating…");
  activity_->begin();
}

void MainWindow::abandonRequests() {
  answered_ = requested_;
  oldest_ = requested_ + 1;
  shown_ = 0;
  search_.reset();
  bestButton_->setChecked(false);
}

void MainWindow::cancel() {
  if (search_) {
    endSearch();
    return;
  }
  if (!isBusy()) return;
  if (opening_ != 0) fileProblem_ = "it was cancelled";
  if (answered_ != requested_ || opening_ != 0) refusal_ = "it was cancelled. Move a control to start again";
  connecting_ != 0 ? holdGpu(profile_) : explorer_.cancel();
  opening_ = 0;
  abandonRequests();
  scene_.stopped = true;
  for (Curve::Point& point : scene_.curve.points) {
    if (isPending(point)) point.measurement = untimed(Status::NotTimed, "cancelled");
  }
  findings_->stopLooking();
  output_->stopWaiting();
  presentBandwidth();
  traceStatus_->setText(scene_.result ? qs(describeTrace(*scene_.result)) : QString());
}

std::pair<int, int> MainWindow::progress() const {
  std::vector<const Curve*> curves{&scene_.curve};
  if (const auto& sweep = scene_.studies.sweep) {
    for (const Curve& curve : sweep->curves) curves.push_back(&curve);
  }
  int pending = 0;
  int total = 0;
  for (const Curve* curve : curves) {
    pending += static_cast<int>(std::ranges::count_if(curve->points, isPending));
    total += static_cast<int>(curve->points.size());
  }
  return isCurrent() && !search_ && pending > 0 && pending < total ? std::pair(total - pending, total)
                                                                   : std::pair(0, 0);
}

void MainWindow::showSearch(const Best& best) {
  search_ = best;
  const auto& timing = best.measurement.timing;
  const std::string speed =
      timing ? fmt::format("{} {}", describeSpeed(*controls_->manifest(), *timing), kOriginNames[timing->origin])
             : "none timed";
  statusBar()->showMessage(
      qformat("{} of {}: {}", best.finished ? "Best" : "Searching… best", counted(best.tried, "setting"), speed), 8000);
  if (best.finished) endSearch();
}

void MainWindow::endSearch() {
  const bool found = search_ && search_->measurement.timing;
  controls_->apply(Settings(found ? search_->settings : controls_->settings()), std::string(controls_->axis()));
}

void MainWindow::setPinned(bool pinned) {
  scene_.pin = nullptr;
  if (const auto timing = scene_.result ? scene_.curve.presentMeasurement().timing : std::nullopt; pinned && timing)
    scene_.pin = std::make_shared<const Pin>(Pin::of(scene_.result->plan, scene_.curve, *timing));
  noteChanged();
  presentBandwidth();
}

/// What follows the pictures.
void MainWindow::receiveDetail(const Update& update) {
  if (const auto* curve = std::get_if<Curve>(&update.content)) {
    scene_.curve = *curve;
    if (live_ && showsKept()) noteChanged();
    presentBandwidth();
  } else if (const auto* studies = std::get_if<Studies>(&update.content)) {
    const Studies old = std::exchange(scene_.studies, *studies);
    if (!studies->roofline) scene_.studies.roofline = old.roofline;
    presentBandwidth();
  } else if (const auto* fixes = std::get_if<std::vector<Fix>>(&update.content)) {
    findings_->showFixes(*fixes);
  } else if (const auto* validation = std::get_if<Validation>(&update.content)) {
    counters_->present(*validation);
  } else if (const auto* computed = std::get_if<Computed>(&update.content)) {
    output_->present(*computed);
  }
}

void MainWindow::receive(const Update& update) {
  if (const auto* device = std::get_if<DeviceUpdate>(&update.content)) {
    if (update.generation == connecting_) receiveDevice(*device);
  } else if (const auto* opened = std::get_if<Opened>(&update.content)) {
    if (update.generation == opening_) receiveFile(*opened);
    return;
  } else if (const auto* calibration = std::get_if<Calibrating>(&update.content)) {
    if (update.generation == requested_) devices_->showCalibration(*calibration);
  } else if (const auto* best = std::get_if<Best>(&update.content)) {
    if (update.generation == requested_ && search_) showSearch(*best);
  } else if (const auto* refusal = std::get_if<Refusal>(&update.content)) {
    if (update.generation != requested_ || update.generation < oldest_) return;
    search_.reset();
    bestButton_->setChecked(false);
    answered_ = update.generation;
    refusal_ = refusal->message;
    readout_->present(scene_, refusal_);
  } else if (!std::holds_alternative<Pictures>(update.content)) {
    if (update.generation == shown_) receiveDetail(update);
  } else if (update.generation >= oldest_) {
    // A result that a newer request has overtaken is still shown, so that pictures keep up with a fast drag. The status
    // bar says "Updating…" until the newest has come.
    const auto& pictures = std::get<Pictures>(update.content);
    answered_ = std::max(answered_, update.generation);
    if (std::exchange(shown_, update.generation) == update.generation) {
      scene_.result = pictures.result;  // A longer trace of the same launch.
    } else {
      showResult(pictures);
    }
    presentAll();
  }
  if (isCurrent()) traceStatus_->setText(scene_.result ? qs(describeTrace(*scene_.result)) : QString());
}

void MainWindow::showResult(const Pictures& pictures) {
  const Plan& plan = pictures.result->plan;
  const Manifest& manifest = *plan.manifest;
  Curve curve = emptyCurve(plan, pictures.axis);
  if (const Manifest* old = scene_.result ? scene_.result->plan.manifest.get() : nullptr;
      old == nullptr || old->id != manifest.id || old->files != manifest.files) {
    scene_ = {nullptr, {}, scene_.selection.cleared(), nullptr};
    if (const auto restoring = std::exchange(restoring_, std::nullopt); restoring && showsKept()) {
      finishRestoring(*restoring);
    } else {
      plots_->arrange(manifest.views, plots_->alone());
    }
    lesson_->present(plan.manifest);
    selectionBar_->setEnabled(manifest.launchesKernel());
  } else {
    carryOver(scene_.curve, scene_.result->plan, curve, plan);
    // The ceilings belong to the GPU; the other studies, to the settings that are now gone.
    scene_.studies = {std::nullopt, scene_.studies.roofline, std::nullopt};
  }
  scene_.result = pictures.result;
  scene_.curve = std::move(curve);
  scene_.stopped = false;
  const bool fixed = appliedFix_ && appliedFix_->source == plan.experiment.program.source;
  if (fixed && scene_.appliedFix && scene_.appliedFix->source == appliedFix_->source) appliedFix_.reset();
  scene_.appliedFix = fixed ? appliedFix_ : std::nullopt;
  bestButton_->setEnabled(manifest.launchesKernel());
  counters_->forget();
  if (notes_->currentWidget() == output_) output_->expect(*scene_.result);
  if (const auto& file = manifest.file; file && !plan.kernel->symbols.empty())
    launch_->present(file->request, file->kernels, &*file, plan.kernel.get());
  refusal_.clear();
  controls_->showChoicesOf(plan);
}

void MainWindow::presentAll() {
  if (!scene_.result) return;
  plots_->present(scene_);
  presentBandwidth();
  const size_t findings = scene_.result->trace.findings.size();
  notes_->setTabText(0, findings > 0 ? qformat("Findings ({})", findings) : "Findings");
  pane_->present(scene_);
  findings_->present(scene_);
  selectionBar_->present(scene_);
}

void MainWindow::presentBandwidth() {
  plots_->present(scene_, true);
  pinButton_->setChecked(scene_.pin != nullptr);
  readout_->present(scene_, refusal_);
}

}  // namespace warpdial::ui
