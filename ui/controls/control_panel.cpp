#include "ui/controls/control_panel.h"

#include <QCheckBox>
#include <QComboBox>
#include <QGridLayout>
#include <QLabel>
#include <QScrollArea>

#include "engine/base/error.h"
#include "ui/qt_text.h"

namespace warpdial::ui {
namespace {

void addRule(QGridLayout& layout) {
  auto* rule = new QFrame;
  rule->setFrameShape(QFrame::HLine);
  rule->setForegroundRole(QPalette::Mid);
  layout.addWidget(rule, layout.rowCount(), 0, 1, 3);
}

}  // namespace

ControlPanel::ControlPanel(Catalogue catalogue, const std::shared_ptr<const Manifest>& manifest,
                           const Settings& settings)
    : catalogue_(std::move(catalogue)), picker_(new QComboBox), summary_(new QLabel), scroll_(new QScrollArea) {
  picker_->setObjectName("kernel");
  picker_->setAccessibleName("Kernel");
  picker_->setMaxVisibleItems(static_cast<int>(catalogue_.size()));
  picker_->setSizeAdjustPolicy(QComboBox::AdjustToMinimumContentsLengthWithIcon);
  for (const auto& entry : catalogue_) picker_->addItem(qs(entry->title));
  picker_->setCurrentIndex(static_cast<int>(std::ranges::find(catalogue_, manifest) - catalogue_.begin()));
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
  open(manifest, settings);
  connect(picker_, &QComboBox::currentIndexChanged, this, [this](int index) {
    open(catalogue_[index], initialSettings(*catalogue_[index]));
    changed();
  });
}

void ControlPanel::open(const std::shared_ptr<const Manifest>& manifest, const Settings& settings) {
  manifest_ = manifest;
  settings_ = settings;
  axis_ = manifest->opensOn;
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
    if (kind == Axis::Kind::Block && manifest->file) addFollowBox(*layout);
    for (const Axis& axis : axesOf(*manifest)) {
      if (axis.kind == kind)
        controls_.push_back(new AxisControl(axis, *layout, [this, axis](int64_t value) { move(axis, value); }));
    }
  }
  layout->setRowStretch(layout->rowCount(), 1);
  scroll_->setWidget(page);
  // New widgets join the end of the Tab order, wherever they stand.
  QWidget* previous = picker_;
  for (QWidget* widget : page->findChildren<QWidget*>(Qt::FindDirectChildrenOnly)) {
    if (widget->focusPolicy() != Qt::NoFocus) setTabOrder(std::exchange(previous, widget), widget);
  }
  refresh();
}

void ControlPanel::addFitBox(QGridLayout& layout) {
  fit_ = new QCheckBox(manifest_->file ? "Grid as in Launch" : "Grid fits the data");
  fit_->setObjectName("fit");
  fit_->setToolTip(manifest_->file
                       ? "Follow the expression in the Launch tab"
                       : "Launch just enough blocks to cover the data. With fewer, each block comes round again.");
  layout.addWidget(fit_, layout.rowCount(), 0, 1, 3);
  connect(fit_, &QCheckBox::clicked, this, [this](bool fits) {
    settings_.grid = fits ? std::nullopt : std::optional(launch_.grid);
    changed();
  });
}

void ControlPanel::addFollowBox(QGridLayout& layout) {
  follow_ = new QCheckBox("Block as in Launch");
  follow_->setObjectName("follow");
  follow_->setToolTip("Follow the expression in the Launch tab");
  layout.addWidget(follow_, layout.rowCount(), 0, 1, 3);
  connect(follow_, &QCheckBox::clicked, this, [this](bool follows) {
    settings_.blockFollows = follows;
    settings_.block = launch_.block;
    changed();
  });
}

void ControlPanel::showFile(const std::shared_ptr<const Manifest>& manifest, bool keepSettings) {
  const QSignalBlocker quiet(picker_);
  if (!catalogue_.back()->file) {
    catalogue_.emplace_back();
    picker_->addItem({});
    picker_->setMaxVisibleItems(picker_->count());
  }
  catalogue_.back() = manifest;
  picker_->setItemText(picker_->count() - 1, qs(manifest->title));
  picker_->setCurrentIndex(picker_->count() - 1);

  const bool keeps = keepSettings && manifest_->file && manifest_->program.kernel == manifest->program.kernel;
  Settings settings = keeps ? settings_ : initialSettings(*manifest);
  // A number that was changed in the source takes the slider with it.
  std::erase_if(settings.knobs, [&](const auto& entry) {
    const Knob* knob = manifest->findKnob(entry.first);
    const Knob* old = manifest_->findKnob(entry.first);
    return knob == nullptr || old == nullptr || knob->initial != old->initial;
  });
  const auto sameKnob = [](const Knob& x, const Knob& y) { return x.id == y.id && x.initial == y.initial; };
  if (keeps && std::ranges::equal(manifest->knobs, manifest_->knobs, sameKnob)) {
    manifest_ = manifest;
    return;
  }
  open(manifest, settings);
}

void ControlPanel::add(const std::shared_ptr<const Manifest>& kernel) {
  if (std::ranges::count(catalogue_, kernel) > 0) return;
  const QSignalBlocker quiet(picker_);
  const auto end = std::ssize(catalogue_) - (catalogue_.back()->file ? 1 : 0);
  const bool clashes = findKernel(catalogue_, kernel->id) != nullptr;
  catalogue_.insert(catalogue_.begin() + end, kernel);
  picker_->insertItem(static_cast<int>(end), qs(kernel->title) + (clashes ? " (as saved)" : ""));
  picker_->setMaxVisibleItems(picker_->count());
}

void ControlPanel::turnTo(const std::shared_ptr<const Manifest>& kernel, const Settings& settings,
                          const std::string& axis, const std::string& secondAxis) {
  if (kernel) add(kernel);
  const auto wanted = kernel ? kernel : catalogue_.back();
  const QSignalBlocker quiet(picker_);
  picker_->setCurrentIndex(static_cast<int>(std::ranges::find(catalogue_, wanted) - catalogue_.begin()));
  if (wanted != manifest_) open(wanted, settings);
  settings_ = settings;
  if (std::ranges::any_of(controls_, [&](const AxisControl* control) { return control->axis().knob.id == axis; }))
    axis_ = axis;
  if (!secondAxis.empty()) earlierAxis_ = secondAxis;
  refresh();
}

/// The controls' widths follow the size of the type.
void ControlPanel::changeEvent(QEvent* event) {
  if (event->type() != QEvent::FontChange) return;
  QTimer::singleShot(0, this, [this] {
    const std::string axis = axis_;
    open(manifest_, Settings(settings_));
    axis_ = axis;
    changed();
  });
}

void ControlPanel::releaseLaunch() {
  settings_.blockFollows = true;
  settings_.grid.reset();
  refresh();
}

void ControlPanel::assign(const std::string& assignment) {
  setKnob(*manifest_, assignment, settings_);
  refresh();
}

void ControlPanel::move(const Axis& axis, int64_t value) {
  settings_ = axis.with(settings_, launch_, value);
  if (axis_ != axis.knob.id) earlierAxis_ = std::exchange(axis_, axis.knob.id);
  changed();
}

void ControlPanel::apply(const Settings& settings, const std::string& axis) {
  settings_ = settings;
  axis_ = axis;
  changed();
}

Axis ControlPanel::secondAxis() const { return otherAxis(*manifest_, axis_, earlierAxis_); }

void ControlPanel::changed() {
  refresh();
  if (onChange) onChange();
}

void ControlPanel::refresh() {
  std::vector<std::string> idle;
  try {
    idle = idleKnobs(*manifest_, settings_);
  } catch (const Error&) {
    idle.clear();  // A manifest's faulty expression comes back as the request's refusal.
  }
  if (std::ranges::count(idle, axis_) > 0) axis_ = otherAxis(*manifest_, axis_).knob.id;
  if (fit_ != nullptr) fit_->setChecked(!settings_.grid);
  if (follow_ != nullptr) follow_->setChecked(settings_.blockFollows);
  for (AxisControl* control : controls_) {
    const Axis& axis = control->axis();
    control->setState(std::ranges::count(idle, axis.knob.id) == 0, axis.knob.id == axis_);
    if (axis.kind != Axis::Kind::Knob || settings_.knobs.contains(axis.knob.id)) {
      control->show(axis.valueIn(settings_, launch_));
    } else if (!axis.knob.isSize) {
      control->show(axis.knob.initial);
    }
  }
}

void ControlPanel::showChoicesOf(const Plan& plan) {
  if (plan.manifest != manifest_) return;
  launch_ = plan.experiment.launch;
  for (AxisControl* control : controls_) {
    const Axis& axis = control->axis();
    const bool chosenForUser =
        axis.kind == Axis::Kind::Grid ? !settings_.grid : axis.knob.isSize && !settings_.knobs.contains(axis.knob.id);
    if (chosenForUser || (axis.kind == Axis::Kind::Block && settings_.blockFollows))
      control->show(axis.valueIn(plan.settings, launch_));
  }
}

}  // namespace warpdial::ui
