// Where the window's panes stand: their docks, the layout that is remembered, presenting, and moving between them by
// key.
#pragma once

#include <QMainWindow>

#include "ui/controls/plot_grid.h"
#include "ui/controls/selection_bar.h"
#include "ui/shell/banners.h"
#include "ui/shell/preferences.h"
#include "ui/source/source_pane.h"
#include "ui/window/middle_pages.h"
#include "ui/window/notes_tabs.h"
#include "ui/window/side_panel.h"

namespace warpdial::ui {

/// The window owns them, once they are laid out.
struct Panes {
  SidePanel* side;
  SelectionBar* selection;
  Banners* banners;
  PlotGrid* plots;
  MiddlePages* middle;  ///< It holds the plots.
  SourcePane* source;
  NotesTabs* notes;
};

class DockLayout {
 public:
  DockLayout(QMainWindow& window, const Panes& panes);

  QList<QAction*> dockToggles() const;
  void reset();
  void restore(const Preferences& preferences);
  void remember(Preferences& preferences) const;
  void showSource();
  /// The source and the notes make room for larger plots, and can be brought back.
  void setPresenting(bool presenting);
  bool isPresenting() const { return !layoutBeforePresenting_.isEmpty(); }
  /// The editor keeps Tab for itself, so this is the way out of it.
  void focusNextPane();
  /// Qt would leave the docks as they are, and take all of a change in the window's width from the plots.
  void shareChangeOfWidth(int oldWidth);

 private:
  QDockWidget* makeDock(const char* title, QWidget* contents);

  QMainWindow* window_;
  Panes panes_;
  QDockWidget* controlsDock_;
  QDockWidget* sourceDock_;
  QDockWidget* notesDock_;
  QByteArray layoutBeforePresenting_;
  double sourceShare_ = 0;  ///< The source dock's share of the width beside the controls.
};

}  // namespace warpdial::ui
