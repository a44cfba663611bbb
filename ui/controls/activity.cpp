#include "ui/controls/activity.h"

#include "ui/shell/dialogs.h"

namespace warpdial::ui {

Activity::Activity(ExperimentModel& experiment) : experiment_(&experiment), bar_(new QProgressBar) {
  setObjectName("activity");
  bar_->setAccessibleName("Progress");
  bar_->setTextVisible(false);
  bar_->setFixedSize(120, 8);
  auto* cancel = new QToolButton;
  cancel->setAutoRaise(true);
  cancel->setObjectName("cancel");
  cancel->setText("Cancel");
  cancel->setToolTip("Stop, and keep what there is (Esc)");
  // The status bar must not grow when this appears, or every plot would be laid out again.
  cancel->setSizePolicy(QSizePolicy::Preferred, QSizePolicy::Ignored);
  auto* layout = new QHBoxLayout(this);
  layout->setContentsMargins(0, 0, 0, 0);
  layout->addWidget(bar_);
  layout->addWidget(cancel);
  connect(cancel, &QToolButton::clicked, &experiment, &ExperimentModel::cancel);
  connect(&experiment, &ExperimentModel::workStarted, this, &Activity::begin);
  connect(&polling_, &QTimer::timeout, this, [this] { poll(); });
  hide();
  begin();
}

void Activity::begin() {
  since_.start();
  if (!polling_.isActive()) polling_.start(50);
}

void Activity::poll() {
  const bool busy = experiment_->isBusy();
  if (!busy) polling_.stop();
  setVisible(busy && (isVisible() || since_.hasExpired(kPatienceMilliseconds)));
  if (!isVisible()) return;
  const auto [done, total] = experiment_->progress();
  bar_->setRange(0, total);
  bar_->setValue(done);
}

}  // namespace warpdial::ui
