#include "ui/window/share_actions.h"

#include <QApplication>
#include <QProgressDialog>
#include <QStatusBar>
#include <QTimer>

#include "engine/experiment/course_link.h"
#include "engine/experiment/recorded_data.h"
#include "engine/platform/files.h"
#include "engine/saved/file_format.h"
#include "ui/model/qt_text.h"
#include "ui/share/export_dialog.h"
#include "ui/share/report.h"
#include "ui/shell/dialogs.h"
#include "ui/shell/theme.h"

namespace warpdial::ui {

ShareActions::ShareActions(ExperimentModel& experiment, QWidget& window, std::function<std::vector<View>()> inSight)
    : experiment_(&experiment), window_(&window), inSight_(std::move(inSight)) {}

ExportDialog& ShareActions::exportDialog() {
  if (exportDialog_ == nullptr)
    exportDialog_ = new ExportDialog(
        [this](const std::vector<View>& views, QWidget* parent) { return gather(views, parent); }, window_);
  return *exportDialog_;
}

void ShareActions::exportView(View view) { exportDialog().showFor(view); }

std::optional<Scene> ShareActions::gather(const std::vector<View>& views, QWidget* parent) {
  experiment_->setStudiesForExport(studiesFor(views));
  // A picture of before and after states the change in speed.
  const bool timed = std::ranges::any_of(views, &View::isTimed) || experiment_->results().isPinned();

  QProgressDialog dialog("Measuring what the views need…", "Cancel", 0, 0, parent);
  dialog.setWindowTitle("Export");
  dialog.setWindowModality(Qt::WindowModal);
  dialog.setAutoReset(false);
  dialog.setMinimumDuration(kPatienceMilliseconds);
  dialog.setValue(0);
  QTimer wake;
  wake.start(20);
  // The last updates may still be queued when the explorer goes idle, and may start more work.
  for (bool idle = false; !dialog.wasCanceled();) {
    const Scene& scene = experiment_->scene();
    const bool needsRest = timed || scene.awaitsNvcc || scene.awaitsLongerTrace;
    const bool waiting =
        (needsRest ? experiment_->isBusy() : !experiment_->isCurrent()) || experiment_->results().awaitsPin();
    if (std::exchange(idle, !waiting) && !waiting) break;
    QEventLoop::ProcessEventsFlags flags = QEventLoop::AllEvents;
    flags.setFlag(QEventLoop::ExcludeUserInputEvents, !dialog.isVisible());
    flags.setFlag(QEventLoop::WaitForMoreEvents, waiting);
    QApplication::processEvents(flags);
    const auto [done, total] = experiment_->progress();
    dialog.setMaximum(total);
    if (dialog.isVisible() && total > 0) dialog.setValue(done);
  }
  experiment_->setStudiesForExport({});
  if (dialog.wasCanceled()) experiment_->cancel();
  if (dialog.wasCanceled() || !experiment_->scene().result) return std::nullopt;
  return experiment_->scene();
}

void ShareActions::copyPicture(View view) {
  if (!experiment_->scene().result) return;
  copyToClipboard(view, experiment_->scene(), {.dark = themeOf(*window_).isDark});
  Q_EMIT done(qformat("Copied: {}", view.title()));
}

bool ShareActions::saveReport(const std::string& path) {
  std::vector<View> views = reportViews();
  for (const View view : inSight_()) {
    if (std::ranges::count(views, view) == 0) views.push_back(view);
  }
  const auto scene = gather(views, window_);
  if (!scene) return false;
  const Manifest& manifest = *scene->result->plan.manifest;
  const bool needsExperiment = manifest.program.isolated || recordedLaunchOf(manifest) != nullptr ||
                               courseLinkOf(manifest) != nullptr ||
                               (manifest.isFile() && manifest.file().request.path.empty());
  std::string target = manifest.id;
  if (needsExperiment) target = scene->stem() + std::string(kSavedExtension);
  const auto write = [&] {
    // Where the controls were refused, the report is of the last good result, and so is its attachment.
    const bool refused = !experiment_->results().refusal().empty();
    const SavedExperiment saved = refused ? experiment_->snapshotOfResult() : experiment_->snapshot();
    writeFile(path, reportHtml(*scene, views, target, serialise(saved)));
  };
  if (!attempt(window_, "Not saved", write)) return false;
  Q_EMIT done("Saved " + qs(path));
  return true;
}

bool ShareActions::saveReportAs() {
  if (!experiment_->scene().result) return false;
  const std::string path =
      askForNewFile(window_, "Save a report", {"Web page (*.html)"}, qs(experiment_->scene().stem()));
  return !path.empty() && saveReport(path);
}

}  // namespace warpdial::ui
