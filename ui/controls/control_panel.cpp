#include "ui/controls/control_panel.h"

#include <QApplication>
#include <QCheckBox>
#include <QGridLayout>
#include <QScrollArea>
#include <QTimer>

#include "ui/model/qt_text.h"
#include "ui/shell/fonts.h"

namespace warpdial::ui {
namespace {

/// "256", "{32, 8}"
std::string asInLaunch(Dim3 extents) {
  if (extents.z > 1) return fmt::format("{{{}, {}, {}}}", extents.x, extents.y, extents.z);
  if (extents.y > 1) return fmt::format("{{{}, {}}}", extents.x, extents.y);
  return std::to_string(extents.x);
}

}  // namespace

ControlPanel::ControlPanel(ExperimentModel& experiment)
    : experiment_(&experiment),
      settings_(&experiment.settings()),
      scroll_(new QScrollArea),
      more_(makeButton({}, "more-controls", ButtonKind::Quiet)),
      launch_(new Label({}, TextSize::Code, Tone::Muted)),
      best_(makeButton("Find bes&t", "best", ButtonKind::Link)) {
  setSizePolicy(QSizePolicy::Ignored, QSizePolicy::Maximum);
  scroll_->setObjectName("controls");
  scroll_->setWidgetResizable(true);
  scroll_->setFocusPolicy(Qt::NoFocus);
  scroll_->setFrameShape(QFrame::NoFrame);
  scroll_->setHorizontalScrollBarPolicy(Qt::ScrollBarAlwaysOff);
  setKind(*more_, ButtonKind::Quiet, Tone::Muted);
  more_->setCheckable(true);
  launch_->setObjectName("launch-text");
  launch_->setElides(true);
  launch_->setAlignment(Qt::AlignRight | Qt::AlignVCenter);

  auto* footer = new QHBoxLayout;
  footer->addWidget(more_);
  footer->addWidget(launch_, 1);
  footer->addWidget(best_);
  auto* column = new QVBoxLayout(this);
  column->setContentsMargins(kPadding / 2, kPadding - 2, kPadding / 2, kGap / 2);
  column->setSpacing(kGap / 2);
  column->addWidget(scroll_, 1);
  column->addLayout(footer);

  connect(more_, &QPushButton::toggled, this, &ControlPanel::fold);
  connect(settings_, &SettingsModel::axesChanged, this, &ControlPanel::makeControls);
  connect(settings_, &SettingsModel::valuesChanged, this, &ControlPanel::showValues);
  connect(settings_, &SettingsModel::automaticValuesChanged, this, &ControlPanel::showAutomaticValues);
  connect(&experiment.results(), &ResultModel::sceneChanged, this, &ControlPanel::showLaunch);
  connectSearch();
  makeControls();
}

void ControlPanel::connectSearch() {
  best_->setCheckable(true);
  best_->setToolTip("Search the block, the grid and the tuning knobs for 5 s. Press again to stop at the best so far.");
  connect(best_, &QPushButton::clicked, this, [this](bool start) {
    if (start) {
      experiment_->startSearch();
      return;
    }
    experiment_->endSearch();
  });
  connect(experiment_, &ExperimentModel::statusChanged, this,
          [this] { best_->setChecked(experiment_->isSearching()); });
}

QSize ControlPanel::sizeHint() const {
  const QMargins margins = layout()->contentsMargins();
  return {zoomed(400), margins.top() + scroll_->widget()->sizeHint().height() + layout()->spacing() +
                           best_->sizeHint().height() + margins.bottom()};
}

void ControlPanel::makeControls() {
  const auto& manifest = settings_->manifest();
  controls_.clear();
  unfolded_.clear();
  fit_ = follow_ = nullptr;
  auto* page = new QWidget;
  auto* layout = new QGridLayout(page);
  layout->setContentsMargins(kPadding / 2, 0, kPadding / 2, 0);
  layout->setVerticalSpacing(zoomed(4));
  layout->setColumnStretch(1, 1);
  for (const Axis::Kind kind : {Axis::Kind::Knob, Axis::Kind::Block, Axis::Kind::Grid}) {
    if (kind != Axis::Kind::Knob && !manifest->launchesKernel()) break;
    if (kind == Axis::Kind::Block && !manifest->knobs.empty())
      layout->addWidget(new Rule, layout->rowCount(), 0, 1, AxisControl::kColumns);
    for (const Axis& axis : axesOf(*manifest)) {
      if (axis.kind != kind) continue;
      auto* control = controls_.emplace_back(new AxisControl(axis, *layout, makeAutomaticBox(axis)));
      connect(control, &AxisControl::moved, this, [this, axis](int64_t value) {
        const bool dragging = QApplication::mouseButtons().testFlag(Qt::LeftButton);
        settings_->move(axis, value, dragging ? Gesture::Drag : Gesture::Single);
        settings_->pointAt(axis.knob.id);
      });
      connect(control, &AxisControl::pointedAt, settings_, [settings = settings_, id = axis.knob.id](bool isPointedAt) {
        settings->pointAt(isPointedAt ? id : "");
      });
    }
  }
  scroll_->setWidget(page);
  // New widgets join the end of the Tab order, wherever they stand.
  QWidget* previous = more_;
  for (QWidget* widget : page->findChildren<QWidget*>()) {
    if ((widget->focusPolicy() & Qt::TabFocus) != 0 && widget->focusProxy() == nullptr)
      setTabOrder(std::exchange(previous, widget), widget);
  }
  showValues();
  fold();
}

/// Null for an axis that has none.
QCheckBox* ControlPanel::makeAutomaticBox(const Axis& axis) {
  const bool isFile = settings_->manifest()->isFile();
  const bool isGrid = axis.kind == Axis::Kind::Grid;
  const bool hasBlocksOfRungs =
      std::ranges::any_of(settings_->manifest()->ladder, [](const Rung& rung) { return rung.block.has_value(); });
  if (axis.kind == Axis::Kind::Knob || axis.dimension > 0 || (!isGrid && !isFile && !hasBlocksOfRungs)) return nullptr;
  auto* box = new QCheckBox("Auto");
  box->setToolTip(isFile ? "Follow the expression under Launch"
                         : "Launch just enough blocks to cover the data. With fewer, each block comes round again.");
  if (!isGrid && !isFile) box->setToolTip("Follow the method");
  box->setAccessibleName(isGrid ? "Automatic grid" : "Automatic block");
  box->setObjectName(isGrid ? "fit" : "follow");
  connect(box, &QCheckBox::clicked, settings_, isGrid ? &SettingsModel::setGridFits : &SettingsModel::setBlockFollows);
  (isGrid ? fit_ : follow_) = box;
  return box;
}

void ControlPanel::setWantedAxes(const std::vector<std::string>& axes) {
  wantedAxes_ = axes;
  unfolded_.clear();
  fold();
}

bool ControlPanel::isNeeded(const Axis& axis) const {
  const Manifest& manifest = *settings_->manifest();
  const std::string& id = axis.knob.id;
  if (id == "memory" || id == settings_->axis() || std::ranges::count(wantedAxes_, id) > 0) return true;
  if (axis.kind == Axis::Kind::Grid) return axis.dimension == 0;
  if (axis.kind == Axis::Kind::Block) return axis.dimension == 0 || settings_->valueOf(axis).value_or(1) > 1;
  const bool isMoved = !axis.knob.isSize && settings_->valueOf(axis) != axis.knob.initial;
  // With no lesson to say which knobs matter, the first few are shown.
  constexpr ptrdiff_t kFirstKnobs = 2;
  const bool isFirst = std::ranges::find(manifest.knobs, id, &Knob::id) - manifest.knobs.begin() < kFirstKnobs;
  return isMoved || (wantedAxes_.empty() && isFirst);
}

void ControlPanel::fold() {
  QStringList folded;
  for (AxisControl* control : controls_) {
    const Knob& knob = control->axis().knob;
    if (isNeeded(control->axis())) unfolded_.insert(knob.id);
    if (!unfolded_.contains(knob.id)) folded << qs(knob.label);
    control->setFolded(!more_->isChecked() && !unfolded_.contains(knob.id));
  }
  more_->setVisible(!folded.isEmpty());
  more_->setText(more_->isChecked() ? "Fewer" : qformat("{} more…", folded.size()));
  more_->setToolTip(plainTip(folded.join(", ")));
  updateGeometry();
}

/// The controls' widths follow the size of the type.
void ControlPanel::changeEvent(QEvent* event) {
  if (event->type() == QEvent::FontChange) QTimer::singleShot(0, this, &ControlPanel::makeControls);
}

void ControlPanel::showValues() {
  if (fit_ != nullptr) fit_->setChecked(!settings_->values().grid);
  if (follow_ != nullptr) follow_->setChecked(settings_->values().blockFollows);
  for (AxisControl* control : controls_) {
    const Axis& axis = control->axis();
    control->setState(settings_->hasEffect(axis), axis.knob.id == settings_->axis());
    if (const auto value = settings_->valueOf(axis)) control->show(*value);
  }
  unfoldNeeded();
}

/// Updates only the controls whose values are automatic, since the user may be typing in another.
void ControlPanel::showAutomaticValues() {
  for (AxisControl* control : controls_) {
    const auto value = settings_->valueOf(control->axis());
    if (value && settings_->isAutomatic(control->axis())) control->show(*value);
  }
  unfoldNeeded();
}

void ControlPanel::unfoldNeeded() {
  const auto isMissing = [this](const AxisControl* control) {
    return !unfolded_.contains(control->axis().knob.id) && isNeeded(control->axis());
  };
  if (std::ranges::any_of(controls_, isMissing)) fold();
}

/// A script that has not run has nothing to set.
void ControlPanel::showLaunch() {
  const Scene& scene = experiment_->scene();
  const bool launches = scene.result && scene.result->plan.manifest->launchesKernel();
  scroll_->setEnabled(!experiment_->results().awaitsRun());
  best_->setEnabled(launches);
  if (!launches) {
    launch_->clear();
    return;
  }
  const Launch& launch = scene.launch();
  QString text = qformat("<<<{}, {}>>>", asInLaunch(launch.grid), asInLaunch(launch.block));
  if (launch.cluster.count() > 1) text += qformat(", clusters of {}", formatExtent(launch.cluster));
  launch_->setText(text);
}

}  // namespace warpdial::ui
