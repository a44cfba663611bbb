#include "ui/source/folds.h"

namespace warpdial::ui {

void Folds::set(std::vector<Fold> folds) {
  const int caret = 1 + view_->ask(CodeView::SCI_LINEFROMPOSITION, view_->ask(CodeView::SCI_GETCURRENTPOS));
  const int anchor = 1 + view_->ask(CodeView::SCI_LINEFROMPOSITION, view_->ask(CodeView::SCI_GETANCHOR));
  const LineRange selected{.first = std::min(caret, anchor), .last = std::max(caret, anchor)};
  for (Fold& fold : folds) {
    const auto known = std::ranges::find(folds_, fold.lines, &Fold::lines);
    const bool isInUse = !view_->isReadOnly() && (isEdited_ || fold.lines.overlaps(selected));
    fold.isOpen = known != folds_.end() ? known->isOpen : isInUse;
  }
  folds_ = std::move(folds);
  isEdited_ = false;
}

void Folds::clear() {
  folds_.clear();
  isEdited_ = false;
}

void Folds::toggle(size_t index) {
  folds_[index].isOpen = !folds_[index].isOpen;
  keepCaretOut();
}

void Folds::toggleAll() {
  const bool opens = !std::ranges::all_of(folds_, &Fold::isOpen);
  for (Fold& fold : folds_) fold.isOpen = opens;
  keepCaretOut();
}

/// Typing must never go into a line that cannot be seen.
void Folds::keepCaretOut() {
  int line = 0;
  int column = 0;
  view_->getCursorPosition(&line, &column);
  int place = view_->ask(CodeView::SCI_GETCURRENTPOS);
  for (const Fold& fold : folds_) {
    if (!fold.isOpen && fold.lines.contains(line + 1))
      place = view_->ask(CodeView::SCI_GETLINEENDPOSITION, fold.lines.first - 2);
  }
  view_->ask(CodeView::SCI_SETEMPTYSELECTION, place);
}

void Folds::openOver(LineRange lines) {
  for (Fold& fold : folds_) fold.isOpen = fold.isOpen || fold.lines.overlaps(lines);
}

void Folds::follow(const TextEdit& edit) {
  isEdited_ = true;
  openOver(edit.touched());
  for (Fold& fold : folds_) fold.lines = {.first = edit.moved(fold.lines.first), .last = edit.moved(fold.lines.last)};
  std::erase_if(folds_, [](const Fold& fold) { return fold.lines.first < 2 || fold.lines.last == 0; });
  if (edit.addedLines != 0) isApplied_ = false;
}

bool Folds::apply() {
  if (std::exchange(isApplied_, true) && applied_ == folds_) return false;
  applied_ = folds_;
  view_->ask(CodeView::SCI_SHOWLINES, 0, view_->lines() - 1);
  for (const Fold& fold : folds_) {
    if (!fold.isOpen && fold.lines.last <= view_->lines())
      view_->ask(CodeView::SCI_HIDELINES, fold.lines.first - 1, fold.lines.last - 1);
  }
  return true;
}

}  // namespace warpdial::ui
