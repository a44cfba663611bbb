// The row under the plots. Each chip puts a view, or a page such as the findings, in the large place.
#pragma once

#include "ui/controls/plot_grid.h"
#include "ui/window/notes_tabs.h"

namespace warpdial::ui {

/// A view's chip is named "chip:NAME", and a page's "chip:findings", "chip:launch" or "chip:output".
class ViewChips : public QWidget {
 public:
  ViewChips(ExperimentModel& experiment, const DebugModel& debug, PlotGrid& plots, NotesTabs& notes);

 protected:
  void changeEvent(QEvent* event) override;
  void resizeEvent(QResizeEvent* event) override;

 private:
  std::vector<View> offeredViews() const;
  void fillMore();
  void showChips();
  /// Returns the width that they take.
  int showPageChips();

  ExperimentModel* experiment_;
  const DebugModel* debug_;
  PlotGrid* plots_;
  NotesTabs* notes_;
  QHBoxLayout* viewRow_;
  std::vector<QPushButton*> viewChips_;  ///< One for each view.
  std::vector<QPushButton*> pageChips_;  ///< One for each of the first tabs.
  QPushButton* more_;
  std::vector<View> shown_;
};

}  // namespace warpdial::ui
