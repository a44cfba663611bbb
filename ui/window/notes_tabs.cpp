#include "ui/window/notes_tabs.h"

#include <QTabBar>

#include "ui/model/qt_text.h"
#include "ui/views/counters_view.h"
#include "ui/views/lesson_view.h"

namespace warpdial::ui {

NotesTabs::NotesTabs(ExperimentModel& experiment, DebugModel& debug)
    : findings_(new FindingsView(experiment, debug)),
      launch_(new LaunchView(experiment)),
      output_(new OutputView(experiment, debug)) {
  auto* lesson = new LessonView(experiment);
  addTab(findings_, "Findings");
  addTab(lesson, "Lesson");
  addTab(launch_, "Launch");
  addTab(output_, "Output");
  addTab(new CountersView(experiment), "Counters");
  setObjectName("notes");
  tabBar()->setAccessibleName("Notes");
  setDocumentMode(true);
  if (!experiment.manifest().lesson.empty()) setCurrentWidget(lesson);

  const auto showTabsOfKernel = [this, lesson, &experiment] {
    setTabVisible(indexOf(lesson), !experiment.manifest().isUsersCode());
    setTabVisible(indexOf(launch_), experiment.manifest().isFile() && !experiment.awaitsLaunch());
  };
  showTabsOfKernel();
  connect(&experiment.settings(), &SettingsModel::axesChanged, this, showTabsOfKernel);
  connect(&experiment, &ExperimentModel::fileStarted, this, [this] { setCurrentWidget(findings_); });
  connect(this, &QTabWidget::currentChanged, this, [this] { output_->setWanted(currentWidget() == output_); });
  const auto countFindings = [this, &experiment] {
    const Scene& scene = experiment.scene();
    QString title = "Findings";
    if (scene.result && !scene.checked().findings.empty())
      title = qformat("Findings ({})", scene.checked().findings.size());
    setTabText(indexOf(findings_), title);
  };
  for (const auto signal : {&ResultModel::sceneChanged, &ResultModel::checkChanged})
    connect(&experiment.results(), signal, this, countFindings);
}

}  // namespace warpdial::ui
