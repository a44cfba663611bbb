#include "ui/files/document.h"

#include "engine/base/error.h"
#include "engine/base/files.h"
#include "engine/propose/open_file.h"
#include "ui/dialogs.h"
#include "ui/qt_text.h"

namespace warpdial::ui {
namespace {

constexpr int kTypingPauseMilliseconds = 60;
// Other editors save in several steps, and the file may be empty or gone between them.
constexpr int kSavingPauseMilliseconds = 100;

}  // namespace

Document::Document(SourcePane& pane, QWidget* window) : QObject(window), pane_(&pane), window_(window) {
  for (QTimer* timer : {&typing_, &settling_}) timer->setSingleShot(true);
  connect(&pane.source(), &QsciScintilla::textChanged, this, [this] { noteEdit(); });
  connect(&typing_, &QTimer::timeout, this, [this] { onChange(); });
  connect(&settling_, &QTimer::timeout, this, [this] { noteDiskChange(); });
  const auto changed = [this](const QString& path) {
    headerChanged_ = headerChanged_ || std::ranges::count(headers_, QFile::encodeName(path).toStdString()) > 0;
    settling_.start(kSavingPauseMilliseconds);
  };
  connect(&watcher_, &QFileSystemWatcher::fileChanged, this, changed);
  connect(&watcher_, &QFileSystemWatcher::directoryChanged, this, changed);
  pane.onResolve = [this](bool takeTheirs) {
    pane_->showConflict(false);
    const auto text = takeTheirs ? textOnDisk() : std::nullopt;
    if (text) pane_->source().change(saved_ = *text);
    showTitle();
  };
}

void Document::start(FileRequest request) {
  saved_ = request.program.source;
  request_ = std::move(request);
  keptElsewhere_ = false;
  headers_.clear();
  setShown(true);
  pane_->source().load(saved_);
  pane_->showConflict(false);
  watch();
}

void Document::recover(FileRequest request) {
  start(request);
  saved_ = textOnDisk().value_or("");
  if (!saved_.empty()) pane_->source().load(saved_);
  change(std::move(request));
  showTitle();
}

void Document::noteKeptElsewhere() {
  if (!request_ || !request_->path.empty()) return;
  saved_ = request_->program.source;
  keptElsewhere_ = true;
  showTitle();
}

void Document::setShown(bool shown, const QString& otherTitle) {
  SourceView& editor = pane_->source();
  if (std::exchange(shown_, shown) != shown) {
    const QSignalBlocker quiet(&editor);
    QsciLexer* lexer = editor.lexer();
    editor.setDocument(std::exchange(hidden_, editor.document()));
    editor.useLexer(lexer);
  }
  if (shown) {
    showTitle();
    settling_.start(0);
  } else {
    typing_.stop();
    pane_->setTitle(otherTitle, false);
    pane_->showConflict(false);
  }
}

void Document::showTitle() {
  if (onModified) onModified();
  if (!shown_ || !request_) return;
  const bool homeless = request_->path.empty() && !keptElsewhere_;
  pane_->setTitle(qs(request_->program.fileName) + (homeless ? " (not saved)" : (isModified() ? " (edited)" : "")),
                  true);
}

void Document::change(FileRequest request) {
  const std::string text = request.program.source;
  if (request_) request.path = request_->path;  // It may have been saved since that request was made.
  request_ = std::move(request);
  if (text != pane_->source().contents()) pane_->source().change(text);
  typing_.start(0);
}

/// Text pasted from a web page is put right as a file's is, but stays as it is in the editor.
void Document::noteEdit() {
  if (!shown_ || !request_) return;
  const std::string text = decodeText(pane_->source().contents());
  if (std::exchange(request_->program.source, text) != text) request_->settled.clear();
  showTitle();
  typing_.start(kTypingPauseMilliseconds);
}

void Document::watchAlso(const std::vector<std::string>& headers) {
  if (std::exchange(headers_, headers) != headers) watch();
}

/// A file that is replaced is no longer watched, so its folder is too.
void Document::watch() {
  if (const QStringList old = watcher_.files() + watcher_.directories(); !old.isEmpty()) watcher_.removePaths(old);
  if (!request_ || request_->path.empty()) return;
  std::vector<std::string> paths = request_->program.sealed ? std::vector<std::string>() : headers_;
  paths.insert(paths.end(), {request_->path, std::filesystem::path(request_->path).parent_path().string()});
  for (const std::string& path : paths) {
    if (const QString name = QFile::decodeName(path.c_str()); QFile::exists(name)) watcher_.addPath(name);
  }
}

std::optional<std::string> Document::textOnDisk() const {
  try {
    return request_ && !request_->path.empty() ? std::optional(requestFor(request_->path).program.source)
                                               : std::nullopt;
  } catch (const Error&) {
    return std::nullopt;
  }
}

void Document::noteDiskChange() {
  watch();
  if (!shown_ || !request_) return;
  if (std::exchange(headerChanged_, false)) typing_.start(0);
  const auto text = textOnDisk();
  if (!text || *text == saved_) return;
  if (isModified() && *text != request_->program.source) {
    pane_->showConflict(true);
  } else {
    pane_->onResolve(true);
  }
}

bool Document::writeTo(const std::string& path) {
  FileRequest& request = request_.value();
  std::string bytes;
  for (const char letter : request.program.source)
    bytes += letter == '\n' && request.windowsLineEnds ? "\r\n" : std::string(1, letter);
  if (!attempt(window_, "Not saved", [&] { writeFile(path, bytes); })) return false;
  saved_ = request.program.source;
  pane_->showConflict(false);
  if (path != request.path) {
    const std::filesystem::path place = request.path = path;
    request.program.fileName = decodeText(place.filename().string());
    request.program.includeDirectories.insert(request.program.includeDirectories.begin(), place.parent_path().string());
    if (shown_) typing_.start(0);
  }
  watch();
  showTitle();
  return true;
}

bool Document::save() {
  if (!request_ || request_->path.empty()) return saveAs();
  const std::string path = request_->path;
  const QString question = qformat("{} has been changed by another program. Overwrite it?", request_->program.fileName);
  const auto text = textOnDisk();
  if (text && *text != saved_ &&
      ask(window_, "Save", question, QMessageBox::Yes | QMessageBox::Cancel) != QMessageBox::Yes)
    return false;
  return writeTo(path);
}

bool Document::saveAs() {
  if (!request_) return false;
  const bool isPtx = request_->program.language == Language::Ptx;
  const std::string path =
      askForNewFile(window_, "Save the source", {isPtx ? "PTX (*.ptx)" : "CUDA source (*.cu *.cuh)"},
                    qs(request_->path.empty() ? request_->program.fileName : request_->path));
  return !path.empty() && writeTo(path);
}

}  // namespace warpdial::ui
