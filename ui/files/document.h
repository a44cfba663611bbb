// The user's file: the text in the editor, the text on disk, and keeping either from being lost to the other.
#pragma once

#include <QFileSystemWatcher>
#include <QTimer>

#include "engine/experiment/manifest.h"
#include "ui/views/source_pane.h"

namespace warpdial::ui {

class Document : public QObject {
 public:
  Document(SourcePane& pane, QWidget* window);

  const std::optional<FileRequest>& request() const { return request_; }
  bool isModified() const { return request_ && request_->program.source != saved_; }
  bool isShown() const { return shown_; }
  /// Whether there is an edit that `onChange` has yet to hear of.
  bool isSettling() const { return typing_.isActive(); }

  /// In place of the present one, whatever its state.
  void start(FileRequest request);
  /// As `start`, for edits that were never saved. Undo leads back to the text on disk.
  void recover(FileRequest request);
  /// A text with no file of its own is now in a saved experiment.
  void noteKeptElsewhere();
  /// The editor shows the file, or else a catalogue kernel; the file and what can be undone in it are kept.
  void setShown(bool shown, const QString& otherTitle = {});
  /// Its text goes into the editor as one step that can be undone.
  void change(FileRequest request);
  void watchAlso(const std::vector<std::string>& headers);

  // Each of these may ask the user, and is false if they decline or it fails.
  bool save();
  bool saveAs();

  std::function<void()> onChange;
  /// The text has become unsaved, or saved.
  std::function<void()> onModified;

 private:
  bool writeTo(const std::string& path);
  std::optional<std::string> textOnDisk() const;
  void noteEdit();
  void noteDiskChange();
  void watch();
  void showTitle();

  SourcePane* pane_;
  QWidget* window_;
  std::optional<FileRequest> request_;
  std::string saved_;
  std::vector<std::string> headers_;
  bool keptElsewhere_ = false;
  bool shown_ = false;
  bool headerChanged_ = false;
  QsciDocument hidden_;
  QTimer typing_;
  QTimer settling_;
  QFileSystemWatcher watcher_;
};

}  // namespace warpdial::ui
