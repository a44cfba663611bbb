#include "ui/shell/activity.h"

#include "ui/dialogs.h"

namespace warpdial::ui {

Activity::Activity() : bar_(new QProgressBar) {
  setObjectName("activity");
  bar_->setAccessibleName("Progress");
  bar_->setTextVisible(false);
  bar_->setFixedSize(120, 12);
  auto* cancel = new QToolButton;
  cancel->setObjectName("cancel");
  cancel->setText("Cancel");
  cancel->setToolTip("Stop, and keep what there is (Esc)");
  // The status bar must not grow when this appears, or every plot would be laid out again.
  cancel->setSizePolicy(QSizePolicy::Preferred, QSizePolicy::Ignored);
  auto* layout = new QHBoxLayout(this);
  layout->setContentsMargins(0, 0, 0, 0);
  layout->addWidget(bar_);
  layout->addWidget(cancel);
  connect(cancel, &QToolButton::clicked, this, [this] { onCancel(); });
  connect(&polling_, &QTimer::timeout, this, [this] { poll(); });
  hide();
}

void Activity::begin() {
  since_.start();
  if (!polling_.isActive()) polling_.start(50);
}

void Activity::poll() {
  const bool busy = isBusy();
  if (!busy) polling_.stop();
  setVisible(busy && (isVisible() || since_.hasExpired(kPatienceMilliseconds)));
  if (!isVisible()) return;
  const auto [done, total] = progress();
  bar_->setRange(0, total);
  bar_->setValue(done);
}

}  // namespace warpdial::ui
