// The window's part in a user's file: opening it, hearing of edits, and applying fixes. Also folders of kernels.
#include "engine/base/error.h"
#include "engine/propose/open_file.h"
#include "engine/saved/file_format.h"
#include "ui/controls/control_panel.h"
#include "ui/controls/readout.h"
#include "ui/dialogs.h"
#include "ui/files/document.h"
#include "ui/files/launch_view.h"
#include "ui/main_window.h"
#include "ui/qt_text.h"
#include "ui/shell/activity.h"
#include "ui/shell/banners.h"
#include "ui/shell/recent_files.h"
#include "ui/views/findings_view.h"

namespace warpdial::ui {
namespace {

std::optional<std::string> droppedFile(const QMimeData& dropped) {
  const QList<QUrl> urls = dropped.urls();
  return urls.size() == 1 && urls[0].isLocalFile()
             ? std::optional(QFile::encodeName(urls[0].toLocalFile()).toStdString())
             : std::nullopt;
}

}  // namespace

void MainWindow::connectFile() {
  setAcceptDrops(true);
  document_->onModified = [this] { noteUnsaved(); };
  document_->onChange = [this] {
    reopen();
    recordStep(source().hasFocus() ? "edit" : "");
  };
  launch_->onChange = [this](const FileRequest& changed) {
    FileRequest request = changed;
    request.program.source = document_->request().value().program.source;
    controls_->releaseLaunch();
    document_->change(std::move(request));
  };
  pane_->onKernel = [this](const std::string& kernel) { launch_->enter("kernel", kernel); };
  launch_->onError = [this](const std::string& message) { readout_->present(scene_, message); };
  findings_->onCopy = pane_->onCopy = [this] {
    const auto result = scene_.result;
    if (result && !result->plan.manifest->file && result->plan.manifest->launchesKernel() && mayBeLeft())
      startFile(copyOf(result->plan));
  };
  findings_->onApply = [this](const Fix& fix) {
    const FileRequest& request = document_->request().value();
    if (!document_->isShown() || !scene_.result ||
        scene_.result->plan.experiment.program.source != request.program.source)
      return;
    appliedFix_ = {fix.plan.manifest->program.source, fix.description, scene_.curve.presentMeasurement().timing};
    document_->change(withFix(request, fix));
  };
}

void MainWindow::openPath(const std::string& path) {
  std::error_code ignored;
  attempt(this, "Not opened", [&] {
    if (std::filesystem::is_directory(path, ignored)) {
      addKernels(path, true);
    } else if (isSavedExperiment(path)) {
      loadSaved(path);  // One that cannot be read is no reason to ask about the present work.
      if (mayBeLeft()) openExperiment(loadSaved(path), std::filesystem::absolute(path).string());
    } else {
      requestFor(path);
      if (mayBeLeft()) startFile(requestFor(path));
    }
  });
}

/// One that the user has just `chosen` is remembered, and its first kernel is shown.
void MainWindow::addKernels(const std::string& folder, bool chosen) {
  Catalogue catalogue = controls_->catalogue();
  const size_t known = catalogue.size();
  std::vector<std::string> problems;
  try {
    problems = addKernelFolder(catalogue, folder);
  } catch (const Error& error) {
    if (chosen) throw;
    problems = {error.what()};
  }
  for (const auto& kernel : std::span(catalogue).subspan(known)) controls_->add(kernel);
  if (!problems.empty())
    banners_->post(
        "kernels",
        qformat("Left out of the catalogue{}: {:.400}", problems.size() > 1 ? ", among others" : "", problems.front()),
        {});
  if (!chosen) return;
  QStringList folders = preferences_.get(Preference::KernelFolders).toStringList();
  folders << QFileInfo(QFile::decodeName(folder.c_str())).absoluteFilePath();
  folders.removeDuplicates();
  preferences_.set(Preference::KernelFolders, folders);
  statusBar()->showMessage(qformat("Added {} to the catalogue", counted(catalogue.size() - known, "kernel")), 5000);
  if (catalogue.size() == known) return;
  controls_->turnTo(catalogue[known], initialSettings(*catalogue[known]), {});
  controls_->onChange();
}

/// Until the file has compiled, a manifest with nothing in it stands for it in the list of kernels.
void MainWindow::startFile(FileRequest request, bool recovered) {
  kept_.reset();
  restoring_.reset();
  startingSettings_.reset();
  shownBlock_.reset();
  sweep_.clear();
  if (!request.path.empty()) recent_->add(request.path);
  const auto pending = std::make_shared<Manifest>();
  pending->id = pending->title = request.program.fileName;
  pending->opensOn = "block.x";
  pending->file = {request};
  recovered ? document_->recover(std::move(request)) : document_->start(std::move(request));
  pane_->showKernels({}, {});
  controls_->showFile(pending, false);
  notes_->setCurrentWidget(findings_);
  showKind();
  history_.forgetFile();
  recordStep({});
  reopen();
}

void MainWindow::reopen() {
  const auto& request = document_->request();
  if (!request) return;
  opening_ = explorer_.open(*request);
  traceStatus_->setText("Compiling…");
  activity_->begin();
}

void MainWindow::receiveFile(const Opened& opened) {
  opening_ = 0;
  const FileRequest& request = document_->request().value();
  fileProblem_ = opened.problem;
  if (!controls_->manifest()->file) return;
  pane_->source().showErrors(diagnosticsIn(opened.problem, request.program.fileName));
  pane_->showKernels(opened.kernels, (opened.manifest ? opened.manifest->program : request.program).kernel);
  launch_->present(request, opened.kernels,
                   opened.manifest && opened.manifest->file ? &*opened.manifest->file : nullptr, nullptr);
  if (opened.manifest) {
    std::vector<std::string> headers;
    for (const auto& [path, text] : opened.manifest->program.headers) headers.push_back(path);
    document_->watchAlso(headers);
    controls_->showFile(opened.manifest, true);

    try {
      const SavedView view = restoring_ ? restoring_->view : SavedView();
      if (const auto settings = std::exchange(startingSettings_, std::nullopt))
        controls_->turnTo(nullptr, vetted(*opened.manifest, *settings), view.axis, view.secondAxis);
      for (const std::string& assignment : std::exchange(startingKnobs_, {})) controls_->assign(assignment);
    } catch (const Error& error) {
      banners_->post("knobs", qformat("A knob was not set: {}", error.what()), {});
    }
    history_.amend(controls_->settings());
    this->request();
    return;
  }
  abandonRequests();
  explorer_.stopMeasuring();
  if (scene_.result && scene_.result->plan.manifest->id != request.program.fileName) scene_ = {};
  refusal_ = opened.problem.substr(0, opened.problem.find(":\n"));
  findings_->showProblem(opened.problem);
  plots_->present(scene_);
  readout_->present(scene_, refusal_);
  traceStatus_->clear();
}

void MainWindow::dragEnterEvent(QDragEnterEvent* event) {
  event->setAccepted(droppedFile(*event->mimeData()).has_value());
}

void MainWindow::dropEvent(QDropEvent* event) {
  // A question must not keep the other program waiting for its drop to end.
  if (const auto path = droppedFile(*event->mimeData()))
    QTimer::singleShot(0, this, [this, name = *path] { openPath(name); });
}

}  // namespace warpdial::ui
