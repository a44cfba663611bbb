#include "ui/controls/selection_bar.h"

#include <QComboBox>
#include <QHBoxLayout>
#include <QLabel>
#include <QPushButton>
#include <QSlider>
#include <QSpinBox>

#include "ui/model/qt_text.h"

namespace warpdial::ui {

SelectionBar::SelectionBar(ExperimentModel& experiment)
    : access_(new QComboBox),
      warp_(new QSpinBox),
      iteration_(new QSpinBox),
      block_(new QDoubleSpinBox),
      rows_(new QComboBox),
      colours_(new QComboBox),
      step_(new QSlider(Qt::Horizontal)) {
  auto* layout = new QHBoxLayout(this);
  layout->setContentsMargins(0, 0, 0, 0);
  const auto add = [&](const char* name, const QString& label, QWidget* widget, const QString& help,
                       std::optional<View> serves = {}) {
    auto* caption = new QLabel(label);
    caption->setBuddy(widget);
    widget->setObjectName(name);
    widget->setToolTip(help);
    widget->setAccessibleName(QString(label).remove('&'));
    layout->addWidget(caption);
    const bool stretches = widget == access_ || widget == step_;
    layout->addWidget(widget, stretches ? 1 : 0);
    if (widget != access_) caption->setIndent(4);
    if (serves) optional_.insert(optional_.end(), {{*serves, caption}, {*serves, widget}});
  };
  add("access", "&Access", access_, "The load or store to draw");
  add("warp", "&Warp", warp_, "The warp of the shown block");
  add("iteration", "&Iteration", iteration_, "How many times the warp has made this access before");
  add("block", "&Block", block_, "The block to show, counted along x, then y, then z");
  add("rows", "Ban&ks by", rows_, "The heatmap's rows: the lanes of one warp, or all warps", View("banks"));
  add("colours", "Data b&y", colours_, "Colour each element by the warp that touches it, or by how often it is touched",
      View("data"));
  add("step", "&Step", step_, "The warp's instruction", View("steps"));
  auto* worst = new QPushButton("Worst &request");
  worst->setObjectName("worst");
  worst->setToolTip("Follow the costliest request again");
  layout->addWidget(worst);

  access_->setSizeAdjustPolicy(QComboBox::AdjustToMinimumContentsLengthWithIcon);
  access_->setMinimumContentsLength(14);
  block_->setDecimals(0);
  rows_->addItems({"lane", "warp"});
  colours_->addItems({"warp", "count"});
  step_->setMinimumWidth(60);
  for (QAbstractSpinBox* spin : std::array<QAbstractSpinBox*, 3>{warp_, iteration_, block_})
    spin->setKeyboardTracking(false);
  fitSpinBoxes();

  ResultModel* results = &experiment.results();
  const auto editing = [this, results](auto edit) {
    return [this, results, edit](int value) {
      if (!scene_.result) return;
      Selection selection = scene_.selection;
      edit(selection, value);
      results->select(selection);
    };
  };
  connect(access_, &QComboBox::activated, this,
          [this, results](int index) { results->select(scene_.choosing(scene_.result->trace.accesses[index])); });
  connect(warp_, &QSpinBox::valueChanged, this, editing([](Selection& s, int warp) { s.warp = warp; }));
  connect(iteration_, &QSpinBox::valueChanged, this,
          editing([](Selection& s, int iteration) { s.iteration = iteration; }));
  connect(step_, &QSlider::valueChanged, this, editing([](Selection& s, int step) { s.step = step; }));
  connect(rows_, &QComboBox::activated, this,
          editing([](Selection& s, int rows) { s.bankRows = static_cast<BankRows>(rows); }));
  connect(colours_, &QComboBox::activated, this,
          editing([](Selection& s, int by) { s.dataColours = static_cast<DataColours>(by); }));
  connect(worst, &QPushButton::clicked, this, editing([](Selection& s, int /*checked*/) { s = s.cleared(); }));
  connect(block_, &QDoubleSpinBox::valueChanged, this,
          [&experiment](double block) { experiment.showBlock(static_cast<uint64_t>(block)); });
  connect(results, &ResultModel::sceneChanged, this, [this, results] {
    if (results->scene().result) {
      present(results->scene());
    } else {
      scene_ = {};
      access_->clear();
      setEnabled(false);
    }
  });
}

void SelectionBar::fitSpinBoxes() {
  const int digit = fontMetrics().horizontalAdvance('0');
  for (const auto& [spin, digits] : {std::pair<QAbstractSpinBox*, int>{warp_, 2}, {iteration_, 5}, {block_, 8}})
    spin->setFixedWidth(digits * digit + 30);
}

void SelectionBar::changeEvent(QEvent* event) {
  if (event->type() == QEvent::FontChange) fitSpinBoxes();
}

void SelectionBar::showControlsFor(const std::vector<View>& shown) {
  for (const auto& [view, widget] : optional_) widget->setVisible(std::ranges::count(shown, view) > 0);
}

void SelectionBar::listAccesses() {
  QStringList labels;
  for (const AccessSummary& access : scene_.result->trace.accesses) {
    labels << qformat("Line {}: {}, {} B a lane", access.site.line, access.describe(), access.site.bytes);
  }
  access_->clear();
  access_->addItems(labels);
}

void SelectionBar::present(const Scene& scene) {
  const std::array quiet{QSignalBlocker(warp_), QSignalBlocker(iteration_), QSignalBlocker(block_),
                         QSignalBlocker(step_)};
  if (std::exchange(scene_, scene).result != scene.result) {
    listAccesses();
    setEnabled(scene.result->plan.manifest->launchesKernel());
    block_->setRange(0, static_cast<double>(scene.launch().grid.count() - 1));
    block_->setValue(static_cast<double>(scene.result->trace.shownBlock));
  }
  const Focus focus = scene.focus();
  uint64_t last = 0;
  if (focus.access != nullptr) {
    access_->setCurrentIndex(static_cast<int>(focus.access - scene.result->trace.accesses.data()));
    for (const KeptRequest& kept : focus.access->kept) {
      if (kept.request.warp == focus.warp) last = std::max(last, kept.iteration);
    }
  }
  warp_->setRange(0, static_cast<int>(scene.launch().warpsPerBlock()) - 1);
  warp_->setValue(static_cast<int>(focus.warp));
  iteration_->setRange(0, static_cast<int>(last));
  iteration_->setValue(static_cast<int>(focus.iteration()));
  step_->setRange(0, std::max(0, static_cast<int>(scene.steps().size()) - 1));
  step_->setValue(static_cast<int>(scene.stepIndex()));
  colours_->setCurrentIndex(static_cast<int>(scene.selection.dataColours));
  rows_->setCurrentIndex(static_cast<int>(scene.selection.bankRows));
}

}  // namespace warpdial::ui
