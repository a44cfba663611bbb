#include "ui/model/source_document.h"

#include <QFile>

#include "engine/base/edited_bytes.h"
#include "engine/base/encoding.h"
#include "engine/base/error.h"
#include "engine/platform/files.h"
#include "engine/propose/open_file.h"

namespace warpdial::ui {
namespace {

constexpr int kTypingPauseMilliseconds = 60;
// Other editors save in several steps, and the file may be empty or gone between them.
constexpr int kSavingPauseMilliseconds = 100;

}  // namespace

SourceDocument::SourceDocument() {
  for (QTimer* timer : {&editPause_, &diskPause_}) timer->setSingleShot(true);
  connect(&editPause_, &QTimer::timeout, this, [this] { Q_EMIT edited(typed_); });
  connect(&diskPause_, &QTimer::timeout, this, &SourceDocument::noteDiskChange);
  const auto changed = [this](const QString& path) {
    if (std::ranges::count(headers_, QFile::encodeName(path).toStdString()) > 0) headerChanged_ = true;
    diskPause_.start(kSavingPauseMilliseconds);
  };
  connect(&watcher_, &QFileSystemWatcher::fileChanged, this, changed);
  connect(&watcher_, &QFileSystemWatcher::directoryChanged, this, changed);
}

std::string SourceDocument::title() const {
  if (!request_) return {};
  const std::string& name = request_->program.fileName;
  if (!hasPath() && !savedInExperiment_) return name + " (not saved)";
  if (isModified()) return name + " (edited)";
  return name;
}

bool SourceDocument::isNamed(const std::string& path) const {
  return request_ && normaliseText(std::filesystem::path(path).filename().string()) == request_->program.fileName;
}

void SourceDocument::start(FileRequest request) {
  savedText_ = request.program.source;
  request_ = std::move(request);
  savedInExperiment_ = conflict_ = false;
  headers_.clear();
  setActive(true);
  watch();
  Q_EMIT loaded(savedText_);
  Q_EMIT stateChanged();
}

void SourceDocument::recover(FileRequest request) {
  start(request);
  savedText_.clear();
  if (const auto onDisk = readFromDisk()) {
    savedText_ = onDisk->program.source;
    request_.value().original = onDisk->original;
    Q_EMIT loaded(savedText_);
  }
  change(std::move(request));
}

void SourceDocument::setActive(bool active) {
  if (std::exchange(active_, active) == active) return;
  if (active) {
    diskPause_.start(0);
  } else {
    editPause_.stop();
    conflict_ = false;
  }
  Q_EMIT activeChanged();
  Q_EMIT stateChanged();
}

/// Text pasted from a web page is normalised as a file's is, but stays as it is in the editor.
void SourceDocument::type(std::string_view text) {
  if (!active_ || !request_) return;
  const std::string source = normaliseText(text);
  if (std::exchange(request_->program.source, source) != source) request_->settled.clear();
  typed_ = true;
  editPause_.start(kTypingPauseMilliseconds);
  Q_EMIT stateChanged();
}

void SourceDocument::change(FileRequest request) {
  // The file may have been saved since that request was made.
  if (request_) {
    request.path = request_->path;
    request.original = request_->original;
  }
  request_ = std::move(request);
  reportEditSoon();
  Q_EMIT textReplaced();
  Q_EMIT stateChanged();
}

void SourceDocument::takeLaunch(FileRequest request) {
  FileRequest& own = request_.value();
  own.arguments = std::move(request.arguments);
  own.block = request.block;
  own.grid = request.grid;
  own.cluster = request.cluster;
  own.sharedBytes = request.sharedBytes;
}

void SourceDocument::reportEditSoon() {
  typed_ = false;
  editPause_.start(0);
}

void SourceDocument::noteSavedInExperiment() {
  if (!request_ || hasPath()) return;
  savedText_ = request_->program.source;
  savedInExperiment_ = true;
  Q_EMIT stateChanged();
}

void SourceDocument::watchHeaders(const std::vector<std::string>& headers) {
  if (std::exchange(headers_, headers) != headers) watch();
}

/// A file that is replaced is no longer watched, so its folder is watched too.
void SourceDocument::watch() {
  if (const QStringList old = watcher_.files() + watcher_.directories(); !old.isEmpty()) watcher_.removePaths(old);
  if (!request_ || !hasPath()) return;
  std::vector<std::string> paths{request_->path, std::filesystem::path(request_->path).parent_path().string()};
  if (!request_->program.isolated) paths.insert(paths.end(), headers_.begin(), headers_.end());
  for (const std::string& path : paths) {
    if (const QString name = QFile::decodeName(path.c_str()); QFile::exists(name)) watcher_.addPath(name);
  }
}

std::optional<FileRequest> SourceDocument::readFromDisk() const {
  if (!request_ || !hasPath()) return std::nullopt;
  try {
    return requestFor(request_->path);
  } catch (const Error&) {
    return std::nullopt;
  }
}

void SourceDocument::noteDiskChange() {
  watch();
  if (!active_ || !request_) return;
  if (std::exchange(headerChanged_, false)) reportEditSoon();
  const auto onDisk = readFromDisk();
  if (!onDisk || !request_) return;
  if (onDisk->program.source == savedText_) {
    request_->original = onDisk->original;  // Only its encoding or its line ends can have changed.
  } else if (isModified() && onDisk->program.source != request_->program.source) {
    conflict_ = true;
    Q_EMIT stateChanged();
  } else {
    takeTextOnDisk();
  }
}

void SourceDocument::takeTextOnDisk() {
  conflict_ = false;
  const auto onDisk = readFromDisk();
  if (!onDisk || !request_) {
    Q_EMIT stateChanged();
    return;
  }
  request_->original = onDisk->original;
  FileRequest request = *request_;
  request.program.source = savedText_ = onDisk->program.source;
  request.settled.clear();
  change(std::move(request));
}

void SourceDocument::keepOwnText() {
  conflict_ = false;
  Q_EMIT stateChanged();
}

bool SourceDocument::wouldOverwriteOthers() const {
  const auto onDisk = readFromDisk();
  return onDisk && onDisk->program.source != savedText_;
}

std::string SourceDocument::bytesToSave() const {
  const FileRequest& request = request_.value();
  if (!request.original) return request.program.source;
  return editedBytes(request.original->bytes, request.program.source);
}

std::optional<std::string> SourceDocument::encodingProblem() const {
  try {
    bytesToSave();
    return std::nullopt;
  } catch (const Error& error) {
    return error.what();
  }
}

void SourceDocument::convertToUtf8() {
  FileRequest& request = request_.value();
  if (request.original) request.original = makeBlob(convertedToUtf8(request.original->bytes));
}

void SourceDocument::saveTo(const std::string& path) {
  FileRequest& request = request_.value();
  std::string bytes = bytesToSave();
  writeFile(path, bytes);
  request.original = makeBlob(std::move(bytes));
  savedText_ = request.program.source;
  conflict_ = false;
  if (path != request.path) {
    const std::filesystem::path place = request.path = path;
    request.program.fileName = normaliseText(place.filename().string());
    request.program.includeDirectories.insert(request.program.includeDirectories.begin(), place.parent_path().string());
    if (active_) reportEditSoon();
  }
  watch();
  Q_EMIT stateChanged();
}

}  // namespace warpdial::ui
