#include "ui/window/verdict_bar.h"

#include <QBoxLayout>
#include <QEvent>
#include <QLabel>

#include "ui/model/qt_text.h"
#include "ui/model/verdict_text.h"
#include "ui/shell/verdict_colours.h"

namespace warpdial::ui {

VerdictBar::VerdictBar(ExperimentModel& experiment)
    : experiment_(&experiment), verdict_(new QLabel), progress_(new QLabel) {
  verdict_->setObjectName("launch-verdict");
  progress_->setObjectName("check-progress");
  verdict_->setAutoFillBackground(true);
  verdict_->setContentsMargins(8, 0, 8, 0);
  auto* layout = new QHBoxLayout(this);
  layout->setContentsMargins(6, 0, 0, 0);
  for (QLabel* label : {progress_, verdict_}) {
    label->setTextFormat(Qt::PlainText);
    layout->addWidget(label);
  }
  const ResultModel* results = &experiment.results();
  for (const auto signal :
       {&ResultModel::sceneChanged, &ResultModel::checkChanged, &ResultModel::refusalChanged, &ResultModel::stopped})
    connect(results, signal, this, &VerdictBar::showVerdict);
  connect(&experiment, &ExperimentModel::statusChanged, this, &VerdictBar::showVerdict);
  connect(&polling_, &QTimer::timeout, this, &VerdictBar::showProgress);
  showVerdict();
}

void VerdictBar::showVerdict() {
  VerdictText text = verdictText(experiment_->scene());
  // The scene is then of other text or other settings than those in sight.
  if (!experiment_->results().refusal().empty()) {
    text = {.label = "Not checked", .sentences = "The present source and settings gave no result."};
  } else if (experiment_->isReadingFile()) {
    text = {.label = "Checking…"};
  }
  verdict_->setText(qs(text.label));
  verdict_->setToolTip(plainTip(qs(text.sentences)));
  verdict_->setVisible(!text.label.empty());
  const QColor paper = paperOfVerdict(text, themeOf(*this));
  QPalette colours;
  colours.setColor(QPalette::Window, paper);
  colours.setColor(QPalette::WindowText, textOn(paper));
  verdict_->setPalette(colours);
  showProgress();
}

void VerdictBar::showProgress() {
  constexpr int kPollMilliseconds = 200;
  const std::string text = checkProgressText(experiment_->scene());
  progress_->setText(qs(text));
  progress_->setVisible(!text.empty());
  if (text.empty()) {
    polling_.stop();
  } else {
    polling_.start(kPollMilliseconds);
  }
}

void VerdictBar::changeEvent(QEvent* event) {
  if (event->type() == QEvent::PaletteChange) showVerdict();
  QWidget::changeEvent(event);
}

}  // namespace warpdial::ui
