#include "ui/window/middle_pages.h"

#include <QBoxLayout>
#include <QPushButton>
#include <QStackedWidget>
#include <QTabBar>

#include "engine/experiment/recorded_data.h"
#include "ui/model/qt_text.h"
#include "ui/model/verdict_text.h"
#include "ui/shell/widgets.h"

namespace warpdial::ui {

MiddlePages::MiddlePages(ExperimentModel& experiment, ProgramModel& program, QWidget* plots)
    : experiment_(&experiment),
      program_(&program),
      top_(new QWidget),
      tabs_(new QTabBar),
      madeUp_(new QPushButton("Use made-up data")),
      pages_(new QStackedWidget),
      run_(new RunPage(program)) {
  tabs_->setObjectName("pages");
  tabs_->setAccessibleName("The run or the plots");
  tabs_->setExpanding(false);
  tabs_->setDrawBase(false);
  tabs_->setElideMode(Qt::ElideRight);
  tabs_->setUsesScrollButtons(false);
  // In the order of ProgramModel::Page.
  auto* runCard = new Card;
  (new QVBoxLayout(runCard))->addWidget(run_);
  for (QWidget* page : {static_cast<QWidget*>(runCard), plots}) {
    tabs_->setTabToolTip(tabs_->addTab({}), "F8 switches between the run and the plots");
    pages_->addWidget(page);
  }
  madeUp_->setObjectName("made-up");
  madeUp_->setToolTip("Go back to a launch that is read from the file or guessed, on buffers that grow with its sizes");
  madeUp_->setSizePolicy(QSizePolicy::Preferred, QSizePolicy::Ignored);

  auto* row = new QHBoxLayout(top_);
  row->setContentsMargins(0, 0, 0, 0);
  row->addWidget(tabs_, 1);
  row->addWidget(madeUp_);
  top_->setSizePolicy(QSizePolicy::Ignored, QSizePolicy::Fixed);
  auto* layout = new QVBoxLayout(this);
  layout->setContentsMargins(0, 0, 0, 0);
  layout->setSpacing(kGap);
  layout->addWidget(top_);
  layout->addWidget(pages_, 1);

  connect(tabs_, &QTabBar::currentChanged, this,
          [this](int index) { program_->showPage(static_cast<ProgramModel::Page>(index)); });
  connect(madeUp_, &QPushButton::clicked, &program, &ProgramModel::useMadeUpData);
  connect(&program, &ProgramModel::changed, this, &MiddlePages::showState);

  showState();
}

QString MiddlePages::runTitle() const {
  const ProgramProgress* progress = program_->progress();
  const auto& run = program_->run();
  if (progress != nullptr && progress->building) return "Run: building…";
  if (progress != nullptr) return qformat("Run: {} so far…", countedLaunches(progress->soFar.launchCount));
  if (!program_->problem().empty()) return "Run: failed";
  if (!run) return "Run";
  return qformat("Run: {}{}", countedLaunches(run->launchCount), program_->whyStale().empty() ? "" : ", stale");
}

QString MiddlePages::plotsTitle() const {
  const Manifest& manifest = experiment_->manifest();
  // The manifest is a moment behind a change of launch, and stays behind while the file does not compile.
  if (experiment_->awaitsLaunch() || experiment_->recordedLaunch().get() != recordedLaunchOf(manifest)) return "Plots";
  const std::string origin = dataLabel(manifest);
  if (const auto launch = program_->shownLaunch()) return qformat("Plots: launch {}, {}", *launch, origin);
  if (experiment_->recordedLaunch()) return qformat("Plots: an earlier run, {}", origin);
  return qformat("Plots: {}", origin);
}

void MiddlePages::showState() {
  const int page = static_cast<int>(program_->page());
  top_->setVisible(program_->hasRunPage());
  pages_->setCurrentIndex(page);
  if (top_->isHidden()) return;
  const QSignalBlocker quiet(tabs_);
  const auto setTitle = [this](ProgramModel::Page tab, const QString& title) {
    if (tabs_->tabText(static_cast<int>(tab)) != title) tabs_->setTabText(static_cast<int>(tab), title);
  };
  setTitle(ProgramModel::Page::Run, runTitle());
  setTitle(ProgramModel::Page::Plots, plotsTitle());
  tabs_->setTabEnabled(static_cast<int>(ProgramModel::Page::Plots), !experiment_->awaitsLaunch());
  tabs_->setCurrentIndex(page);
  madeUp_->setVisible(program_->canUseMadeUpData());
}

}  // namespace warpdial::ui
