// The window's part in a user's file: opening it, hearing of edits, and applying fixes.
#include "engine/propose/open_file.h"
#include "ui/controls/control_panel.h"
#include "ui/controls/readout.h"
#include "ui/dialogs.h"
#include "ui/files/document.h"
#include "ui/files/launch_view.h"
#include "ui/main_window.h"
#include "ui/qt_text.h"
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
  document_->onChange = [this] { reopen(); };
  launch_->onChange = [this](const FileRequest& changed) {
    FileRequest request = changed;
    request.program.source = document_->request().value().program.source;
    controls_->releaseLaunch();
    document_->change(std::move(request));
  };
  launch_->onError = [this](const std::string& message) { readout_->present(scene_, message); };
  findings_->onCopy = pane_->onCopy = [this] {
    if (scene_.result && !scene_.result->plan.manifest->file && document_->mayBeLeft())
      startFile(copyOf(Plan(scene_.result->plan)));
  };
  findings_->onApply = [this](const Fix& fix) {
    const FileRequest& request = document_->request().value();
    if (scene_.result->plan.experiment.program.source != request.program.source) return;
    appliedFix_ = {fix.plan.manifest->program.source, fix.description, scene_.curve.presentMeasurement().timing};
    document_->change(withFix(request, fix));
  };
}

void MainWindow::openPath(const std::string& path) {
  std::optional<FileRequest> request;
  if (attempt(this, "Not opened", [&] { request = requestFor(path); }) && request && document_->mayBeLeft())
    startFile(std::move(*request));
}

/// Until the file has compiled, a manifest with nothing in it stands for it in the list of kernels.
void MainWindow::startFile(FileRequest request) {
  const auto pending = std::make_shared<Manifest>();
  pending->id = pending->title = request.program.fileName;
  pending->opensOn = "block.x";
  pending->file = {request};
  document_->start(std::move(request));
  controls_->showFile(pending, false);
  notes_->setCurrentWidget(findings_);
  showKind();
  reopen();
}

void MainWindow::reopen() {
  const auto& request = document_->request();
  if (!request) return;
  opening_ = explorer_.open(*request);
  traceStatus_->setText("Compiling…");
}

void MainWindow::receiveFile(const Opened& opened) {
  opening_ = 0;
  const FileRequest& request = document_->request().value();
  fileProblem_ = opened.problem;
  if (!controls_->manifest()->file) return;
  pane_->source().showErrors(diagnosticsIn(opened.problem, request.program.fileName));
  launch_->present(request, opened.kernels,
                   opened.manifest && opened.manifest->file ? &*opened.manifest->file : nullptr, nullptr);
  if (opened.manifest) {
    std::vector<std::string> headers;
    for (const auto& [path, text] : opened.manifest->program.headers) headers.push_back(path);
    document_->watchAlso(headers);
    controls_->showFile(opened.manifest, true);
    std::erase_if(startingKnobs_, [&](const std::string& assignment) {
      attempt(this, "Not set", [&] { controls_->assign(assignment); });
      return true;
    });
    this->request();
    return;
  }
  // Nothing that is still on its way is an answer to this text.
  answered_ = requested_;
  shown_ = 0;
  oldest_ = requested_ + 1;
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

void MainWindow::closeEvent(QCloseEvent* event) { event->setAccepted(document_->mayBeLeft()); }

}  // namespace warpdial::ui
