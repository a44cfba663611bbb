#include "ui/window/notes_tabs.h"

#include <QTabBar>

#include "ui/model/qt_text.h"
#include "ui/views/counters_view.h"
#include "ui/views/lesson_view.h"

namespace warpdial::ui {

NotesTabs::NotesTabs(ExperimentModel& experiment)
    : findings_(new FindingsView(experiment)),
      launch_(new LaunchView(experiment)),
      output_(new OutputView(experiment)) {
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
    setTabVisible(indexOf(launch_), experiment.manifest().isFile());
  };
  showTabsOfKernel();
  connect(&experiment.settings(), &SettingsModel::axesChanged, this, showTabsOfKernel);
  connect(&experiment, &ExperimentModel::fileStarted, this, [this] { setCurrentWidget(findings_); });
  connect(this, &QTabWidget::currentChanged, this, [this] { output_->setWanted(currentWidget() == output_); });
  connect(&experiment.results(), &ResultModel::sceneChanged, this, [this, &experiment] {
    const auto& result = experiment.scene().result;
    QString title = "Findings";
    if (result && !result->trace.findings.empty()) title = qformat("Findings ({})", result->trace.findings.size());
    setTabText(indexOf(findings_), title);
  });
}

}  // namespace warpdial::ui
