// The source with its PTX beside it, under a bar that says whose file it is and how that stands.
#pragma once

#include <QWidget>

#include "ui/views/source_view.h"

class QComboBox;
class QLabel;
class QToolButton;

namespace warpdial::ui {

class SourcePane : public QWidget {
 public:
  SourcePane();

  SourceView& source() const { return *source_; }
  void present(const Scene& scene);
  void setTitle(const QString& title, bool isOwn);
  /// Those of the user's file. `chosen` may have template arguments.
  void showKernels(const std::vector<std::string>& kernels, std::string_view chosen);
  /// Offers the choice between the text on disk and the one here.
  void showConflict(bool shown);

  std::function<void()> onCopy;
  std::function<void(const std::string& kernel)> onKernel;
  std::function<void(bool takeTheirs)> onResolve;

 private:
  void showPtx(int line);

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
