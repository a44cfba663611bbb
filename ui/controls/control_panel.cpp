#include "ui/controls/control_panel.h"

#include <QApplication>
#include <QCheckBox>
#include <QComboBox>
#include <QGridLayout>
#include <QLabel>
#include <QScrollArea>

#include "ui/model/qt_text.h"

namespace warpdial::ui {
namespace {

void addRule(QGridLayout& layout) {
  auto* rule = new QFrame;
  rule->setFrameShape(QFrame::HLine);
  rule->setForegroundRole(QPalette::Mid);
  layout.addWidget(rule, layout.rowCount(), 0, 1, 3);
}

}  // namespace

ControlPanel::ControlPanel(SettingsModel& settings)
    : settings_(&settings), picker_(new QComboBox), summary_(new QLabel), scroll_(new QScrollArea) {
  picker_->setObjectName("kernel");
  picker_->setAccessibleName("Kernel");

  picker_->setSizeAdjustPolicy(QComboBox::AdjustToMinimumContentsLengthWithIcon);

  summary_->setWordWrap(true);
  summary_->setTextFormat(Qt::PlainText);
  scroll_->setWidgetResizable(true);
  scroll_->setFocusPolicy(Qt::NoFocus);
  scroll_->setFrameShape(QFrame::NoFrame);
  scroll_->setHorizontalScrollBarPolicy(Qt::ScrollBarAlwaysOff);

  auto* layout = new QGridLayout(this);
  layout->setContentsMargins(0, 0, 0, 0);
  layout->addWidget(new QLabel("Kernel"), 0, 0);
  layout->addWidget(picker_, 0, 1);
  layout->addWidget(summary_, 1, 0, 1, 2);
  layout->addWidget(scroll_, 2, 0, 1, 2);
  layout->setColumnStretch(1, 1);
  layout->setRowStretch(2, 1);
  connect(picker_, &QComboBox::currentIndexChanged, this,
          [this](int index) { settings_->choose(settings_->kernels()[index]); });
  connect(&settings, &SettingsModel::kernelsChanged, this, &ControlPanel::listKernels);
  connect(&settings, &SettingsModel::axesChanged, this, &ControlPanel::makeControls);
  connect(&settings, &SettingsModel::valuesChanged, this, &ControlPanel::showValues);
  connect(&settings, &SettingsModel::automaticValuesChanged, this, &ControlPanel::showAutomaticValues);
  listKernels();
  makeControls();
}

void ControlPanel::setKnobsEnabled(bool enabled) { scroll_->setEnabled(enabled); }

/// The list only ever grows, and it may be open, so its items are renamed in place.
void ControlPanel::listKernels() {
  const QSignalBlocker quiet(picker_);
  const Catalogue kernels = settings_->kernels();
  for (int i = 0; i < std::ssize(kernels); ++i) {
    const auto& kernel = kernels[i];
    const bool isSecondOfItsId = !kernel->isFile() && findKernel(kernels, kernel->id) != kernel;
    if (i == picker_->count()) picker_->addItem({});
    QString title = qs(kernel->title);
    if (isSecondOfItsId) title += " (as saved)";
    picker_->setItemText(i, title);
    if (kernel == settings_->manifest()) picker_->setCurrentIndex(i);
  }
  picker_->setMaxVisibleItems(picker_->count());
}

void ControlPanel::makeControls() {
  const auto& manifest = settings_->manifest();
  summary_->setText(qs(manifest->summary));
  controls_.clear();
  fit_ = follow_ = nullptr;
  summary_->setVisible(!manifest->summary.empty());
  auto* page = new QWidget;
  auto* layout = new QGridLayout(page);
  layout->setContentsMargins(0, 0, 0, 0);
  layout->setVerticalSpacing(4);
  layout->setColumnStretch(1, 1);
  for (const Axis::Kind kind : {Axis::Kind::Knob, Axis::Kind::Block, Axis::Kind::Grid}) {
    if (kind != Axis::Kind::Knob && !manifest->launchesKernel()) break;
    if (kind != Axis::Kind::Knob || !manifest->knobs.empty()) addRule(*layout);
    if (kind == Axis::Kind::Grid) addFitBox(*layout);
    if (kind == Axis::Kind::Block && manifest->isFile()) addFollowBox(*layout);
    for (const Axis& axis : axesOf(*manifest)) {
      if (axis.kind != kind) continue;
      auto* control = controls_.emplace_back(new AxisControl(axis, *layout));
      connect(control, &AxisControl::moved, this, [this, axis](int64_t value) {
        const bool dragging = QApplication::mouseButtons().testFlag(Qt::LeftButton);
        settings_->move(axis, value, dragging ? Gesture::Drag : Gesture::Single);
      });
    }
  }
  layout->setRowStretch(layout->rowCount(), 1);
  scroll_->setWidget(page);
  // New widgets join the end of the Tab order, wherever they stand.
  QWidget* previous = picker_;
  for (QWidget* widget : page->findChildren<QWidget*>(Qt::FindDirectChildrenOnly)) {
    if (widget->focusPolicy() != Qt::NoFocus) setTabOrder(std::exchange(previous, widget), widget);
  }
  showValues();
}

void ControlPanel::addFitBox(QGridLayout& layout) {
  if (settings_->manifest()->isFile()) {
    fit_ = new QCheckBox("Grid as in Launch");
    fit_->setToolTip("Follow the expression in the Launch tab");
  } else {
    fit_ = new QCheckBox("Grid fits the data");
    fit_->setToolTip("Launch just enough blocks to cover the data. With fewer, each block comes round again.");
  }
  fit_->setObjectName("fit");
  layout.addWidget(fit_, layout.rowCount(), 0, 1, 3);
  connect(fit_, &QCheckBox::clicked, settings_, &SettingsModel::setGridFits);
}

void ControlPanel::addFollowBox(QGridLayout& layout) {
  follow_ = new QCheckBox("Block as in Launch");
  follow_->setObjectName("follow");
  follow_->setToolTip("Follow the expression in the Launch tab");
  layout.addWidget(follow_, layout.rowCount(), 0, 1, 3);
  connect(follow_, &QCheckBox::clicked, settings_, &SettingsModel::setBlockFollows);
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
}

/// Updates only the controls whose values are automatic, since the user may be typing in another.
void ControlPanel::showAutomaticValues() {
  for (AxisControl* control : controls_) {
    const auto value = settings_->valueOf(control->axis());
    if (value && settings_->isAutomatic(control->axis())) control->show(*value);
  }
}

}  // namespace warpdial::ui
