// The user's file: its text as edited, its bytes on disk, and keeping either from being lost to the other.
#pragma once

#include <QFileSystemWatcher>
#include <QTimer>

#include "engine/experiment/manifest.h"

namespace warpdial::ui {

class SourceDocument : public QObject {
  Q_OBJECT

 public:
  SourceDocument();

  /// Absent until a file has been opened.
  const std::optional<FileRequest>& request() const { return request_; }
  /// Whether the file is shown. If not, a catalogue kernel is in front, and the file keeps its edits.
  bool isActive() const { return active_; }
  bool isModified() const { return request_ && request_->program.source != savedText_; }
  bool hasPath() const { return request_ && !request_->path.empty(); }
  bool isScript() const { return request_ && request_->program.language == Language::Python; }
  /// Whether that path ends in the file's name. A build or a saved run knows the file under another folder.
  bool isNamed(const std::string& path) const;
  /// Another program has changed the file, and there are edits here too.
  bool hasConflict() const { return conflict_; }
  /// Whether there is an edit that `edited` has yet to report.
  bool isSettling() const { return editPause_.isActive(); }
  /// "turn.cu (edited)"
  std::string title() const;

  /// Replaces the present file, whatever its state.
  void start(FileRequest request);
  /// As `start`, for edits that were never saved. The editor's own undo leads back to the text on disk.
  void recover(FileRequest request);
  void setActive(bool active);
  /// The editor now holds this text.
  void type(std::string_view text);
  /// Another text or launch, as from a fix. The editor follows, in one step that can be undone.
  void change(FileRequest request);
  /// Takes that request's launch as a part of the edit that is under way, and so reports nothing.
  void takeLaunch(FileRequest request);
  void watchHeaders(const std::vector<std::string>& headers);
  /// A text with no file of its own is now in a saved experiment, or among the kept answers to exercises.
  void noteSavedInExperiment();

  // The two ways to end a conflict.
  void takeTextOnDisk();
  void keepOwnText();

  /// Whether saving would overwrite what another program has written.
  bool wouldOverwriteOthers() const;
  /// Why the edits cannot be written in the file's own encoding; absent if they can.
  std::optional<std::string> encodingProblem() const;
  /// From now on the file is UTF-8.
  void convertToUtf8();
  /// What was not edited is written as it came. Fails where the file cannot be written.
  void saveTo(const std::string& path);

 Q_SIGNALS:
  void activeChanged();
  /// The editor must start afresh with this text, with nothing to undo.
  void loaded(const std::string& text);
  /// The text has changed, and not by typing.
  void textReplaced();
  /// The title, isModified or hasConflict may have changed.
  void stateChanged();
  /// The file must be read again. While the user types, it comes at each pause.
  void edited(bool typed);

 private:
  std::optional<FileRequest> readFromDisk() const;
  std::string bytesToSave() const;
  void reportEditSoon();
  void noteDiskChange();
  void watch();

  std::optional<FileRequest> request_;
  std::string savedText_;
  std::vector<std::string> headers_;
  bool savedInExperiment_ = false;
  bool active_ = false;
  bool conflict_ = false;
  bool typed_ = false;
  bool headerChanged_ = false;
  QTimer editPause_;
  QTimer diskPause_;
  QFileSystemWatcher watcher_;
};

}  // namespace warpdial::ui
