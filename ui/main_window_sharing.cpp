// The window's part in exports and reports: it measures whatever views out of sight need.
#include "engine/base/files.h"
#include "engine/saved/file_format.h"
#include "ui/dialogs.h"
#include "ui/main_window.h"
#include "ui/qt_text.h"
#include "ui/share/export_dialog.h"
#include "ui/share/report.h"
#include "ui/theme.h"

namespace warpdial::ui {

ExportDialog& MainWindow::exportDialog() {
  if (exportDialog_ == nullptr)
    exportDialog_ = new ExportDialog(
        [this](const std::vector<View>& views, QWidget* parent) { return gather(views, parent); }, this);
  return *exportDialog_;
}

std::optional<Scene> MainWindow::gather(const std::vector<View>& views, QWidget* parent) {
  gathering_ = views;
  if (std::ranges::any_of(views, [this](View view) { return isStudied(view) && !plots_->shows(view); })) request();
  const bool timed = std::ranges::any_of(views, isTimed);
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
    const bool waiting = timed ? isBusy() : !isCurrent();
    if (std::exchange(idle, !waiting) && !waiting) break;
    const auto input = dialog.isVisible() ? QEventLoop::AllEvents : QEventLoop::ExcludeUserInputEvents;
    QApplication::processEvents(waiting ? input | QEventLoop::WaitForMoreEvents : input);
    const auto [done, total] = progress();
    dialog.setMaximum(total);
    if (dialog.isVisible() && total > 0) dialog.setValue(done);
  }
  gathering_.clear();
  if (dialog.wasCanceled()) cancel();
  return scene_.result && !dialog.wasCanceled() ? std::optional(scene_) : std::nullopt;
}

void MainWindow::copyPicture(View view) {
  if (!scene_.result) return;
  copyToClipboard(view, scene_, {.dark = themeOf(*this).isDark});
  statusBar()->showMessage(qformat("Copied: {}", kViewTitles[view]), 3000);
}

bool MainWindow::saveReport(const std::string& path) {
  std::vector<View> views = reportViews();
  for (const View view : allViews()) {
    if (plots_->shows(view) && std::ranges::count(views, view) == 0) views.push_back(view);
  }
  const auto whole = gather(views, this);
  if (!whole) return false;
  const Plan& plan = whole->result->plan;
  const auto write = [&] {
    // Where the controls were refused, the report is of the last good result, and so is its attachment.
    const SavedExperiment saved =
        refusal_.empty() ? snapshot() : capture(plan.manifest, plan.settings, plan.profile, explorer_.logbook(), {});
    const bool needsExperiment =
        plan.manifest->program.sealed || (plan.manifest->file && plan.manifest->file->request.path.empty());
    const std::string target = needsExperiment ? whole->stem() + std::string(kSavedExtension) : plan.manifest->id;
    writeFile(path, reportHtml(*whole, views, target, serialise(saved)));
  };
  if (!attempt(this, "Not saved", write)) return false;
  statusBar()->showMessage("Saved " + qs(path), 5000);
  return true;
}

}  // namespace warpdial::ui
