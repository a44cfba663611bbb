// The stretches of an editor's text that are folded away, or could be. A fold only hides lines: the text stays whole.
#pragma once

#include <vector>

#include "ui/source/code_view.h"
#include "ui/source/text_edit.h"

namespace warpdial::ui {

struct Fold {
  LineRange lines;
  bool isOpen = false;
  QString kernels{};  ///< The names of the other kernels that it holds, if any.

  bool operator==(const Fold&) const = default;
};

class Folds {
 public:
  explicit Folds(CodeView& view) : view_(&view) {}

  const std::vector<Fold>& all() const { return folds_; }

  /// A fold that was there stays as it was. A new one is closed, unless an edit has made it or the caret is in it.
  void set(std::vector<Fold> folds);
  void clear();
  void toggle(size_t index);
  /// Opens all of them, or closes all if none is closed.
  void toggleAll();
  void openOver(LineRange lines);
  /// Moves them with the text, and opens those that the edit touched.
  void follow(const TextEdit& edit);
  /// Makes the editor agree, and says whether that changed anything. It must not be called during an edit.
  bool apply();

 private:
  void keepCaretOut();

  CodeView* view_;
  std::vector<Fold> folds_;
  std::vector<Fold> applied_;
  bool isEdited_ = false;
  bool isApplied_ = true;
};

}  // namespace warpdial::ui
