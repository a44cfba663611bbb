#include "ui/main_window.h"

#include "engine/base/error.h"
#include "ui/controls/control_panel.h"
#include "ui/controls/device_menu.h"
#include "ui/controls/readout.h"
#include "ui/controls/selection_bar.h"
#include "ui/dialogs.h"
#include "ui/files/document.h"
#include "ui/files/launch_view.h"
#include "ui/files/output_view.h"
#include "ui/qt_text.h"
#include "ui/views/bandwidth_view.h"
#include "ui/views/counters_view.h"
#include "ui/views/findings_view.h"
#include "ui/views/lesson_view.h"
#include "ui/views/source_view.h"
#include "ui/views/warp_view.h"

namespace warpdial::ui {
namespace {

QSplitter* makeSplitter(Qt::Orientation orientation, std::initializer_list<std::pair<QWidget*, int>> parts) {
  auto* splitter = new QSplitter(orientation);
  splitter->setChildrenCollapsible(false);
  QList<int> shares;
  for (const auto& [widget, share] : parts) {
    splitter->addWidget(widget);
    shares << 1000 * share;
  }
  splitter->setSizes(shares);
  return splitter;
}

QLabel* makeStatus(const char* name) {
  auto* label = new QLabel;
  label->setObjectName(name);
  label->setTextFormat(Qt::PlainText);
  return label;
}

}  // namespace

void setUpApplication() {
  QApplication::setApplicationName("Warpdial");
  QApplication::setOrganizationName("warpdial");
  QApplication::setStyle("Fusion");
}

MainWindow::MainWindow(const WindowSetup& setup)
    : startingKnobs_(setup.file ? setup.fileKnobs : std::vector<std::string>()),
      controls_(new ControlPanel(setup.catalogue, setup.manifest, setup.settings)),
      readout_(new Readout),
      selectionBar_(new SelectionBar),
      pinButton_(new QPushButton("&Pin")),
      bestButton_(new QPushButton("Find b&est")),
      plots_(new PlotGrid),
      pane_(new SourcePane),
      document_(new Document(*pane_, this)),
      launch_(new LaunchView),
      output_(new OutputView),
      counters_(new CountersView),
      devices_(new DeviceMenu(setup.device, this)),
      findings_(new FindingsView),
      lesson_(new LessonView),
      notes_(new QTabWidget),
      deviceStatus_(makeStatus("device")),
      traceStatus_(makeStatus("trace")),
      explorer_([this](const Update& update) {
        QMetaObject::invokeMethod(
            this, [this, update] { receive(update); }, Qt::QueuedConnection);
      }) {
  if (!setup.runner.empty()) devices_->connectRunner(setup.runner);
  explorer_.useDevice(setup.openDevice ? setup.openDevice : devices_->opener());
  if (!setup.file) request();  // The kernel compiles while the window is built.
  buildLayout();
  buildMenus();
  connectViews();
  connectFile();
  showKind();
  if (setup.file) startFile(*setup.file);
  setWindowTitle("Warpdial");
  resize(QSize(1800, 960).boundedTo(screen()->availableSize() - QSize(0, 30)));
}

SourceView& MainWindow::source() const { return pane_->source(); }

bool MainWindow::isCurrent() const { return answered_ == requested_ && opening_ == 0 && !document_->isSettling(); }

void MainWindow::showKind() {
  const Manifest& manifest = *controls_->manifest();
  document_->setShown(manifest.file.has_value(), qs(manifest.program.fileName));
  notes_->setTabVisible(notes_->indexOf(lesson_), !manifest.file);
  notes_->setTabVisible(notes_->indexOf(launch_), manifest.file.has_value());
}

void MainWindow::buildLayout() {
  notes_->addTab(findings_, "Findings");
  notes_->addTab(lesson_, "Lesson");
  notes_->addTab(launch_, "Launch");
  notes_->addTab(output_, "Output");
  notes_->addTab(counters_, "Counters");
  notes_->setObjectName("notes");
  notes_->setDocumentMode(true);
  notes_->setCurrentIndex(controls_->manifest()->lesson.empty() ? 0 : 1);
  auto* text = makeSplitter(Qt::Vertical, {{pane_, 3}, {notes_, 2}});

  auto* buttons = new QHBoxLayout;
  pinButton_->setObjectName("pin");
  pinButton_->setToolTip("Keep this run, and set later ones against it");
  bestButton_->setObjectName("best");
  bestButton_->setToolTip(
      "Search the block, the grid and the tuning knobs for 5 s. Press again to stop at the best so far.");
  for (QPushButton* button : {pinButton_, bestButton_}) {
    button->setCheckable(true);
    buttons->addWidget(button);
  }

  auto* page = new QWidget;
  auto* layout = new QGridLayout(page);
  auto* side = new QWidget;
  auto* column = new QVBoxLayout(side);
  column->setContentsMargins(0, 0, 4, 0);
  column->addWidget(controls_, 1);
  column->addWidget(readout_);
  column->addLayout(buttons);
  side->setFixedWidth(fontMetrics().horizontalAdvance("Padding1073741824") + 170);
  layout->setContentsMargins(8, 8, 6, 0);
  layout->addWidget(side, 0, 0, 2, 1);
  layout->addWidget(selectionBar_, 0, 1);
  layout->addWidget(makeSplitter(Qt::Horizontal, {{plots_, 8}, {text, 5}}), 1, 1);
  layout->setRowStretch(1, 1);
  setCentralWidget(page);

  deviceStatus_->setText("Looking for a GPU…");
  deviceStatus_->setSizePolicy(QSizePolicy::Ignored, QSizePolicy::Preferred);
  statusBar()->addWidget(deviceStatus_, 1);
  statusBar()->addPermanentWidget(traceStatus_);
}

void MainWindow::buildMenus() {
  const auto add = [this](QMenu* menu, const QString& text, const QKeySequence& keys,
                          const std::function<void()>& run) {
    QAction* action = menu->addAction(text);
    action->setShortcut(keys);
    connect(action, &QAction::triggered, this, run);
    return action;
  };
  QMenu* file = menuBar()->addMenu("&File");
  QMenu* show = menuBar()->addMenu("&View");
  menuBar()->addMenu(devices_);
  add(file, "&Open…", QKeySequence::Open, [this] {
    const std::string path = askForFile(this, "Open a kernel", "CUDA source and PTX (*.cu *.cuh *.ptx)");
    if (!path.empty()) openPath(path);
  });
  add(file, "Edit a &copy of this kernel", QKeySequence::New, [this] { pane_->onCopy(); });
  add(file, "&Save the source", QKeySequence::Save, [this] { document_->save(); });
  add(file, "Save the source &as…", QKeySequence("Ctrl+Shift+S"), [this] { document_->saveAs(); });
  file->addSeparator();
  QMenu* exports = file->addMenu("&Export");
  add(show, "&Four plots", QKeySequence("Ctrl+0"), [this] { plots_->showAlone(std::nullopt); });
  for (size_t i = 0; i < kViewNames.names.size(); ++i) {
    const auto view = static_cast<View>(i);
    add(exports, qformat("{}…", kViewTitles[view]), {}, [this, view] {
      askAndExport(view);
    })->setObjectName(qformat("export:{}", kViewNames[view]));
    add(show, qs(kViewTitles[view]), i < 9 ? qformat("Ctrl+{}", i + 1) : QString(),
        [this, view] { plots_->showAlone(view); });
  }
  show->addSeparator();
  add(show, "&Stop the sweep", QKeySequence("Esc"), [this] {
    if (search_) endSearch();
    if (scene_.studies.sweep || scene_.studies.speedup) explorer_.stopMeasuring();
  });
  add(show, "&Reset the knobs", QKeySequence("Ctrl+R"), [this] { controls_->reset(); });
  file->addSeparator();
  add(file, "&Quit", QKeySequence("Ctrl+Q"), [this] { close(); });
}

void MainWindow::connectViews() {
  const auto onSelect = [this](const Selection& selection) { select(selection); };
  const auto onShowBlock = [this](uint64_t block) { showBlock(block); };
  for (size_t view = 0; view < kViewNames.names.size(); ++view) figure(static_cast<View>(view)).onSelect = onSelect;
  plots_->onExport = [this](View view) { askAndExport(view); };
  plots_->onRearranged = [this] {
    selectionBar_->showControlsFor([this](View view) { return plots_->shows(view); });
    plots_->present(scene_);
    const std::array studied{View::Roofline, View::Speedup, View::Sweep, View::Limits, View::Gpus};
    if (std::ranges::any_of(studied, [this](View view) { return plots_->shows(view); })) request();
  };
  lesson_->onFollow = [this](const LessonLink& link) {
    if (scene_.result->plan.manifest == controls_->manifest()) controls_->apply(link.settings, link.axis.knob.id);
  };
  connect(pinButton_, &QPushButton::clicked, this, [this](bool pinned) { setPinned(pinned); });
  connect(bestButton_, &QPushButton::clicked, this,
          [this](bool start) { start ? request(Extra::FindBest) : endSearch(); });
  source().onSelect = onSelect;
  counters_->onRead = [this] { request(Extra::Validate); };
  output_->onCompare = [this] { request(); };
  connect(notes_, &QTabWidget::currentChanged, this, [this] {
    if (notes_->currentWidget() == output_) request();
  });
  devices_->onNews = [this](const QString& news) { deviceStatus_->setText("Connecting: " + news); };
  devices_->onCalibrate = [this] { calibrate(); };
  devices_->onChange = [this] {
    deviceStatus_->setText("Connecting…");
    explorer_.useDevice(devices_->opener());
  };
  findings_->onSelect = onSelect;
  selectionBar_->onSelect = onSelect;
  selectionBar_->onShowBlock = onShowBlock;
  static_cast<WarpView&>(figure(View::Warps)).onShowBlock = onShowBlock;
  static_cast<BandwidthView&>(figure(View::Bandwidth)).onPick = [this](int64_t value) {
    if (scene_.result && scene_.result->plan.manifest == controls_->manifest())
      controls_->move(scene_.curve.axis, value);
  };
  controls_->onChange = [this] {
    if (scene_.result && scene_.result->plan.manifest != controls_->manifest()) {
      shownBlock_.reset();
      showKind();
    }
    const bool unopened =
        controls_->manifest()->file && (!fileProblem_.empty() || !scene_.result || !scene_.result->plan.manifest->file);
    if (unopened) showKind();
    unopened ? reopen() : request();
  };
}

void MainWindow::request(Extra extra) {
  const Manifest& manifest = *controls_->manifest();
  if (manifest.file && (manifest.program.fileName.empty() || !fileProblem_.empty())) return;
  const bool findBest = extra == Extra::FindBest;
  search_ = findBest ? std::optional(Best()) : std::nullopt;
  bestButton_->setChecked(findBest);
  StudyRequest studies{std::nullopt,
                       plots_->shows(View::Roofline) && !scene_.studies.roofline,
                       plots_->shows(View::Speedup),
                       controls_->catalogue(),
                       {},
                       plots_->shows(View::Limits),
                       plots_->shows(View::Gpus)};
  if (plots_->shows(View::Sweep)) studies.sweepRows = controls_->secondAxis();
  requested_ =
      explorer_.request({controls_->manifest(), controls_->settings(), controls_->axis(), shownBlock_, studies,
                         findBest, extra == Extra::Validate,
                         notes_->currentWidget() == output_ ? std::optional(output_->yardstick()) : std::nullopt});
  traceStatus_->setText("Updating…");
}

void MainWindow::calibrate() {
  requested_ = answered_ = explorer_.calibrate(controls_->catalogue());
  devices_->onCalibrated = [this] { request(); };
}

void MainWindow::showSearch(const Best& best) {
  search_ = best;
  const auto& timing = best.measurement.timing;
  const std::string speed = timing ? describeSpeed(*controls_->manifest(), *timing) : "none timed";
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
  if (!scene_.result) return;
  if (const auto& timing = scene_.curve.presentMeasurement().timing; pinned && timing) {
    scene_.pin = std::make_shared<const Pin>(Pin{scene_.result->plan, scene_.curve, *timing});
  }
  presentBandwidth();
}

void MainWindow::receiveDevice(const DeviceUpdate& device) {
  live_ = device.live;
  devices_->present(device);
  scene_.studies = {};
  const std::string& name = device.profile.name;
  const std::string why = device.whyNoGpu.empty() ? "" : " No GPU: " + device.whyNoGpu;
  deviceStatus_->setText(device.live
                             ? qformat("Measuring on {}{}", name, devices_->isRemote() ? ", through the runner" : "")
                             : qformat("Stored profile of {}.{}", name, why));
  deviceStatus_->setToolTip(Qt::convertFromPlainText(deviceStatus_->text()));
  controls_->manifest()->file ? reopen() : request();
}

/// What follows the pictures.
void MainWindow::receiveDetail(const Update& update) {
  if (const auto* curve = std::get_if<Curve>(&update.content)) {
    scene_.curve = *curve;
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
    receiveDevice(*device);
  } else if (const auto* opened = std::get_if<Opened>(&update.content)) {
    if (update.generation == opening_) receiveFile(*opened);
    return;
  } else if (const auto* calibration = std::get_if<Calibrating>(&update.content)) {
    if (update.generation == requested_) devices_->showCalibration(*calibration);
  } else if (const auto* best = std::get_if<Best>(&update.content)) {
    if (update.generation == requested_) showSearch(*best);
  } else if (const auto* refusal = std::get_if<Refusal>(&update.content)) {
    if (update.generation != requested_) return;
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
    answered_ = update.generation;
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
  Curve curve = emptyCurve(plan, pictures.axis);
  if (!scene_.result || scene_.result->plan.manifest->id != plan.manifest->id) {
    scene_ = {nullptr, {}, scene_.selection.cleared(), nullptr};
    plots_->openFor(*plan.manifest);
    lesson_->present(plan.manifest);

    selectionBar_->setEnabled(plan.manifest->launchesKernel());
  } else {
    carryOver(scene_.curve, scene_.result->plan, curve, plan);
    // The ceilings belong to the GPU; the other studies, to the settings that are now gone.
    scene_.studies = {std::nullopt, scene_.studies.roofline, std::nullopt};
  }
  scene_.result = pictures.result;
  scene_.curve = std::move(curve);
  const bool fixed = appliedFix_ && appliedFix_->source == plan.experiment.program.source;
  if (fixed && scene_.appliedFix && scene_.appliedFix->source == appliedFix_->source) appliedFix_.reset();
  scene_.appliedFix = fixed ? appliedFix_ : std::nullopt;
  bestButton_->setEnabled(plan.manifest->file ? live_ : plan.manifest->launchesKernel());
  counters_->forget();
  if (notes_->currentWidget() == output_) output_->expect(*scene_.result);
  if (const auto& file = plan.manifest->file; file && !plan.kernel->symbols.empty())
    launch_->present(file->request, file->kernels, &*file, plan.kernel.get());
  refusal_.clear();
  controls_->showChoicesOf(plan);
}

void MainWindow::select(const Selection& selection) {
  scene_.selection = selection;
  presentAll();
}

void MainWindow::showBlock(uint64_t block) {
  shownBlock_ = block;
  request();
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

void MainWindow::askAndExport(View view) {
  if (!scene_.result) return;
  const std::string path = askForNewFile(
      this, qformat("Export {}", kViewTitles[view]),
      {"PNG image (*.png)", "SVG drawing (*.svg)", "PDF document (*.pdf)"},
      qformat("{}-{}", std::filesystem::path(scene_.result->plan.manifest->id).stem().string(), kViewNames[view]));
  if (!path.empty() && attempt(this, "Not exported", [&] { exportFigure(view, scene_, path); }))
    statusBar()->showMessage("Saved " + qs(path), 5000);
}

}  // namespace warpdial::ui
