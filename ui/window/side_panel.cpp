#include "ui/window/side_panel.h"

#include <QBoxLayout>
#include <QPushButton>

namespace warpdial::ui {
namespace {

QPushButton* makeToggle(const char* name, const QString& text, const QString& help) {
  auto* button = new QPushButton(text);
  button->setObjectName(name);
  button->setToolTip(help);
  button->setCheckable(true);
  return button;
}

}  // namespace

SidePanel::SidePanel(ExperimentModel& experiment)
    : controls_(new ControlPanel(experiment.settings())), readout_(new Readout(experiment.results())) {
  QPushButton* pin = makeToggle("pin", "&Pin", "Keep this run, and set later ones against it");
  QPushButton* best =
      makeToggle("best", "Find bes&t",
                 "Search the block, the grid and the tuning knobs for 5 s. Press again to stop at the best so far.");
  auto* buttons = new QHBoxLayout;
  buttons->addWidget(pin);
  buttons->addWidget(best);
  auto* column = new QVBoxLayout(this);
  column->setContentsMargins(8, 4, 2, 0);
  column->addWidget(controls_, 1);
  column->addWidget(readout_);
  column->addLayout(buttons);

  ResultModel* results = &experiment.results();
  connect(results, &ResultModel::sceneChanged, this, [this, results, pin, best] {
    controls_->setKnobsEnabled(!results->awaitsRun());
    pin->setEnabled(!results->awaitsRun());
    if (results->awaitsRun()) best->setEnabled(false);
  });
  connect(pin, &QPushButton::clicked, results, &ResultModel::setPinned);
  for (const auto signal : {&ResultModel::sceneChanged, &ResultModel::pinChanged})
    connect(results, signal, pin, [pin, results] { pin->setChecked(results->scene().pin != nullptr); });

  connect(best, &QPushButton::clicked, &experiment, [&experiment](bool start) {
    if (start) {
      experiment.startSearch();
    } else {
      experiment.endSearch();
    }
  });
  connect(&experiment, &ExperimentModel::statusChanged, best,
          [best, &experiment] { best->setChecked(experiment.isSearching()); });
  connect(results, &ResultModel::resultChanged, best,
          [best, results] { best->setEnabled(results->scene().result->plan.manifest->launchesKernel()); });
}

}  // namespace warpdial::ui
