#include "ui/source/rung_bar.h"

#include "ui/model/qt_text.h"

namespace warpdial::ui {
namespace {

QString describeRungChange(const RungChange& change) {
  if (change.isEmpty()) return {};
  const std::string earlier = change.earlierTitle.toStdString();
  if (change.added.empty()) return qformat("No new line since “{}”", earlier);
  return qformat("{} since “{}”", counted(change.added.size(), "new line"), earlier);
}

}  // namespace

RungBar::RungBar(ExperimentModel& experiment, SourceView& source)
    : experiment_(&experiment),
      source_(&source),
      reason_(new Label({}, TextSize::Small, Tone::Warning)),
      change_(new Label({}, TextSize::Small, Tone::Good)),
      removed_(makeButton({}, "removed-lines", ButtonKind::Link)) {
  setObjectName("rung-bar");
  reason_->setObjectName("general-form");
  reason_->setWordWrap(true);
  reason_->setContentsMargins(0, 3, 0, 0);
  reason_->setToolTip("It is longer, and is right in any launch. The pictures and the speed are its own.");
  change_->setObjectName("rung-change");
  change_->setElides(true);
  removed_->setCheckable(true);
  removed_->setFont(fontOf(TextSize::Small));
  removed_->setToolTip("They are struck through, under the lines that took their place");
  auto* row = new QHBoxLayout(this);
  row->setContentsMargins(kPadding + 1, 2, kGap, 0);
  row->setSpacing(kGap);
  row->addWidget(reason_, 1);
  row->addWidget(change_, 1);
  row->addWidget(removed_);

  connect(&experiment.results(), &ResultModel::sceneChanged, this, &RungBar::refresh);
  connect(&experiment.document(), &SourceDocument::activeChanged, this, &RungBar::refresh);
  connect(&source, &SourceView::rungChanged, this, &RungBar::refresh);
  connect(removed_, &QPushButton::toggled, this, [this](bool shows) {
    source_->showRemovedLines(shows);
    refresh();
  });
  hide();
}

void RungBar::refresh() {
  const auto& result = experiment_->scene().result;
  QString reason;
  if (result && !experiment_->document().isActive()) reason = qs(describeGeneralForm(result->plan));
  const RungChange& change = source_->rungChange();
  reason_->setText(reason);
  reason_->setVisible(!reason.isEmpty());
  change_->setText(describeRungChange(change));
  change_->setVisible(!change.isEmpty());
  removed_->setText(
      qformat("{} {}", removed_->isChecked() ? "Hide" : "Show", counted(change.removedCount(), "old line")));
  removed_->setVisible(!change.removed.empty());
  setVisible(!reason.isEmpty() || !change.isEmpty());
}

}  // namespace warpdial::ui
