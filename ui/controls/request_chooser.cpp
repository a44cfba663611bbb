#include "ui/controls/request_chooser.h"

#include <QComboBox>
#include <QFormLayout>
#include <QMenu>
#include <QSpinBox>
#include <QWidgetAction>

#include <QShortcut>
#include "ui/model/qt_text.h"
#include "ui/shell/widgets.h"

namespace warpdial::ui {

RequestChooser::RequestChooser(ExperimentModel& experiment)
    : experiment_(&experiment),
      access_(new QComboBox),
      warp_(new QSpinBox),
      iteration_(new QSpinBox),
      block_(new QDoubleSpinBox),
      worst_(makeButton("Follow the worst &request", "worst")) {
  setObjectName("request");
  setAccessibleName("The request that is drawn");
  setToolTip("Choose the access, warp, iteration and block to draw (Alt+A)");
  setKind(*this, ButtonKind::Quiet, Tone::Muted);
  setMinimumWidth(60);
  makeMenu();
  connectControls();
  connect(&experiment.results(), &ResultModel::sceneChanged, this, &RequestChooser::present);
}

void RequestChooser::makeMenu() {
  auto* page = new QWidget;
  auto* form = new QFormLayout(page);
  const auto add = [&](const char* name, const QString& label, QWidget* widget, const QString& help) {
    widget->setObjectName(name);
    widget->setToolTip(help);
    widget->setAccessibleName(QString(label).remove('&'));
    form->addRow(label, widget);
  };
  add("access", "&Access", access_, "The load or store to draw");
  add("warp", "&Warp", warp_, "The warp of the shown block");
  add("iteration", "&Iteration", iteration_, "How many times the warp has made this access before");
  add("block", "&Block", block_, "The block to show, counted along x, then y, then z");
  form->addRow(worst_);
  access_->setSizeAdjustPolicy(QComboBox::AdjustToMinimumContentsLengthWithIcon);
  access_->setMinimumContentsLength(26);
  block_->setDecimals(0);
  for (QAbstractSpinBox* spin : std::array<QAbstractSpinBox*, 3>{warp_, iteration_, block_})
    spin->setKeyboardTracking(false);

  auto* menu = new QMenu(this);
  auto* action = new QWidgetAction(menu);
  action->setDefaultWidget(page);
  menu->addAction(action);
  setMenu(menu);
  connect(menu, &QMenu::aboutToShow, access_, qOverload<>(&QWidget::setFocus), Qt::QueuedConnection);
  connect(worst_, &QPushButton::clicked, menu, &QMenu::close);
  connect(new QShortcut(QKeySequence("Alt+A"), this), &QShortcut::activated, this, &QPushButton::showMenu);
}

void RequestChooser::connectControls() {
  ResultModel* results = &experiment_->results();
  const auto editing = [results](auto edit) {
    return [results, edit](int value) {
      if (!results->scene().result) return;
      Selection selection = results->scene().selection;
      edit(selection, value);
      results->select(selection);
    };
  };
  connect(access_, &QComboBox::activated, this, editing([results](Selection& selection, int index) {
            selection = results->scene().choosing(results->scene().result->trace.accesses[index]);
          }));
  connect(warp_, &QSpinBox::valueChanged, this, editing([](Selection& selection, int warp) { selection.warp = warp; }));
  connect(iteration_, &QSpinBox::valueChanged, this,
          editing([](Selection& selection, int iteration) { selection.iteration = iteration; }));
  connect(worst_, &QPushButton::clicked, this,
          editing([](Selection& selection, int /*checked*/) { selection = selection.cleared(); }));
  connect(block_, &QDoubleSpinBox::valueChanged, this,
          [this](double block) { experiment_->showBlock(static_cast<uint64_t>(block)); });
}

void RequestChooser::listAccesses(const Scene& scene) {
  QStringList labels;
  for (const AccessSummary& access : scene.result->trace.accesses)
    labels << qformat("Line {}: {}, {} B a lane", access.site.line, access.describe(), access.site.bytes);
  if (std::exchange(accesses_, labels) == labels) return;
  access_->clear();
  access_->addItems(labels);
}

void RequestChooser::present() {
  const Scene& scene = experiment_->scene();
  setEnabled(scene.result && scene.result->plan.manifest->launchesKernel());
  if (!scene.result) {
    setText("No request");
    return;
  }
  const std::array quiet{QSignalBlocker(warp_), QSignalBlocker(iteration_), QSignalBlocker(block_)};
  listAccesses(scene);
  const Focus focus = scene.focus();
  uint64_t last = 0;
  if (focus.access != nullptr) {
    access_->setCurrentIndex(static_cast<int>(focus.access - scene.result->trace.accesses.data()));
    for (const KeptRequest& kept : focus.access->kept) {
      if (kept.request.warp == focus.warp) last = std::max(last, kept.iteration);
    }
  }
  const uint64_t block = scene.result->trace.shownBlock;
  block_->setRange(0, static_cast<double>(scene.launch().grid.count() - 1));
  block_->setValue(static_cast<double>(block));
  warp_->setRange(0, static_cast<int>(scene.launch().warpsPerBlock()) - 1);
  warp_->setValue(static_cast<int>(focus.warp));
  iteration_->setRange(0, static_cast<int>(last));
  iteration_->setValue(static_cast<int>(focus.iteration()));
  QString name = qformat("Block {} · warp {}", block, focus.warp);
  if (focus.iteration() > 0) name += qformat(" · iteration {}", focus.iteration());
  setText(name);
}

}  // namespace warpdial::ui
