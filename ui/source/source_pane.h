// The source with its PTX beside it, under a bar that names the file and shows its state.
#pragma once

#include <QWidget>

#include "ui/model/debug_model.h"
#include "ui/model/program_model.h"
#include "ui/source/source_view.h"

class QComboBox;
class QLabel;
class QToolButton;

namespace warpdial::ui {

class SourcePane : public QWidget {
  Q_OBJECT

 public:
  SourcePane(ExperimentModel& experiment, ProgramModel& program, DebugModel& debug);

  /// Puts it between the file's name and the editor.
  void addBar(QWidget* bar);

  SourceView& source() const { return *source_; }

 Q_SIGNALS:
  void copyWanted();

 private:
  void connectDocument();
  void swapDocuments();
  void showTitle();
  void showKernels();
  void showErrors();
  void showProgram();
  void showScene();
  void showPtx(int line);

  ExperimentModel* experiment_;
  ProgramModel* program_;
  bool showsBuildErrors_ = false;
  /// The editor shows the file or a catalogue kernel. The other one is kept here, with its undo history.
  QsciDocument hidden_;
  bool followsDocument_ = false;  ///< The editor is being changed by the document, not by the user.

  QLabel* title_;
  QComboBox* kernels_;
  QToolButton* copy_;
  QToolButton* ptxButton_;
  QWidget* conflict_;
  SourceView* source_;
  CodeView* ptx_;
  std::shared_ptr<const CompiledKernel> kernel_;
  std::shared_ptr<const CompiledKernel> listed_;
  std::map<int, int> listedLines_;  ///< From the PTX's lines to the pane's.
};

}  // namespace warpdial::ui
