#include "ui/window/notes_tabs.h"

#include <QBoxLayout>
#include <QTabBar>

#include "engine/experiment/course_link.h"
#include "ui/model/qt_text.h"
#include "ui/views/counters_view.h"

namespace warpdial::ui {

NotesTabs::NotesTabs(ExperimentModel& experiment, DebugModel& debug)
    : experiment_(&experiment),
      tabs_(new QTabWidget),
      findings_(new FindingsView(experiment, debug)),
      launch_(new LaunchView(experiment)),
      output_(new OutputView(experiment, debug)),
      lesson_(new LessonView(experiment, &debug)) {
  tabs_->addTab(findings_, "Findings");
  tabs_->addTab(launch_, "Launch");
  tabs_->addTab(output_, "Output");
  tabs_->addTab(lesson_, "The whole lesson");
  tabs_->addTab(new CountersView(experiment), "Counters");
  tabs_->setObjectName("notes");
  tabs_->setDocumentMode(true);
  tabs_->tabBar()->hide();
  tabs_->setFocusPolicy(Qt::NoFocus);
  auto* layout = new QVBoxLayout(this);
  layout->setContentsMargins(kGap, kGap, kGap, kGap);
  layout->addWidget(tabs_);
  setMinimumSize(300, 200);
  setSizePolicy(QSizePolicy::Ignored, QSizePolicy::Ignored);

  showTabsOfKernel();
  connect(&experiment.settings(), &SettingsModel::axesChanged, this, &NotesTabs::showTabsOfKernel);
  connect(tabs_, &QTabWidget::currentChanged, this, &NotesTabs::opened);
  connect(tabs_, &QTabWidget::currentChanged, this, &NotesTabs::askForOutput);
  for (const auto signal : {&ResultModel::sceneChanged, &ResultModel::checkChanged})
    connect(&experiment.results(), signal, this, &NotesTabs::countFindings);
}

void NotesTabs::open(QWidget& page) {
  tabs_->setCurrentWidget(&page);
  Q_EMIT opened();
}

void NotesTabs::showTabsOfKernel() {
  const QSignalBlocker quiet(tabs_);
  const Manifest& manifest = experiment_->manifest();
  tabs_->setTabVisible(tabs_->indexOf(lesson_), experiment_->lessonKernel() != nullptr);
  // An exercise chooses its launches itself.
  const CourseLink* link = courseLinkOf(manifest);
  const bool isAnswer = link != nullptr && !link->exercise.empty();
  tabs_->setTabVisible(tabs_->indexOf(launch_), manifest.isFile() && !experiment_->awaitsLaunch() && !isAnswer);
  askForOutput();
  Q_EMIT tabsChanged();
}

void NotesTabs::countFindings() {
  const Scene& scene = experiment_->scene();
  QString title = "Findings";
  if (scene.result && !scene.checked().findings.empty())
    title = qformat("Findings ({})", scene.checked().findings.size());
  if (title == tabs_->tabText(tabs_->indexOf(findings_))) return;
  tabs_->setTabText(tabs_->indexOf(findings_), title);
  Q_EMIT tabsChanged();
}

/// The output takes a run of the whole grid, so it is computed only while it is in sight.
void NotesTabs::askForOutput() {
  const bool wanted = !isHidden() && tabs_->currentWidget() == output_;
  if (std::exchange(wantsOutput_, wanted) != wanted) output_->setWanted(wanted);
}

void NotesTabs::showEvent(QShowEvent* /*event*/) { askForOutput(); }

void NotesTabs::hideEvent(QHideEvent* /*event*/) { askForOutput(); }

}  // namespace warpdial::ui
