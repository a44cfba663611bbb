// How the window as a whole is set up, and remembered: its size, its docks, the zoom, and presenting.
#pragma once

#include <QMainWindow>

#include "ui/window/workspace.h"

namespace warpdial::ui {

class WindowLayout {
 public:
  /// Restores what was remembered.
  WindowLayout(QMainWindow& window, Workspace& workspace, Preferences& preferences);

  void reset();
  void remember() const;

  /// By that many steps larger, or smaller. It stops where the window could no longer hold its panes.
  void zoomBy(int steps);
  void resetZoom();
  /// All is larger, the source is wider, and the status bar makes room.
  void setPresenting(bool presenting);
  bool isPresenting() const { return isPresenting_; }

 private:
  void resetDocks();
  double usualZoom() const;
  double largestZoom() const;
  void applyZoom() const;

  QMainWindow* window_;
  Workspace* workspace_;
  Preferences* preferences_;
  bool isPresenting_ = false;
  QVariant sizesBeforePresenting_;
};

}  // namespace warpdial::ui
