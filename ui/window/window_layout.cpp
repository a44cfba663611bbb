#include "ui/window/window_layout.h"

#include <QDockWidget>
#include <QScreen>
#include <QStatusBar>

#include "ui/shell/appearance.h"
#include "ui/shell/fonts.h"

namespace warpdial::ui {
namespace {

constexpr double kZoomStep = 1.15;
constexpr double kSmallestZoom = 0.75;

}  // namespace

WindowLayout::WindowLayout(QMainWindow& window, Workspace& workspace, Preferences& preferences)
    : window_(&window), workspace_(&workspace), preferences_(&preferences) {
  window.setDockNestingEnabled(true);
  window.setAnimated(false);
  window.resize((QSize(1800, 1000) * usualZoom()).boundedTo(window.screen()->availableSize() - QSize(0, 30)));
  resetDocks();
  window.restoreGeometry(preferences.get(Preference::Geometry).toByteArray());
  window.restoreState(preferences.get(Preference::Layout).toByteArray());
  workspace.restoreSizes(preferences.get(Preference::Panes));
  applyZoom();
}

void WindowLayout::resetDocks() {
  for (const View view : View::all()) {
    QDockWidget* dock = &workspace_->panes().plots->dock(view);
    dock->setFloating(false);
    window_->removeDockWidget(dock);
    window_->addDockWidget(Qt::RightDockWidgetArea, dock, Qt::Vertical);
    dock->hide();
  }
}

void WindowLayout::reset() {
  resetDocks();
  workspace_->resetSizes();
}

void WindowLayout::remember() const {
  preferences_->set(Preference::Geometry, window_->saveGeometry());
  preferences_->set(Preference::Layout, window_->saveState());
  preferences_->set(Preference::Panes, isPresenting_ ? sizesBeforePresenting_ : workspace_->saveSizes());
}

/// A screen of many pixels that the desktop does not scale would have tiny type.
double WindowLayout::usualZoom() const {
  const QSize screen = window_->screen()->size();
  return std::max(1.0, std::min(screen.width() / 2000.0, screen.height() / 1125.0));
}

double WindowLayout::largestZoom() const {
  const QSize room = window_->screen()->availableSize().expandedTo(window_->size());
  return std::max(1.0, std::min(room.width() / 900.0, room.height() / 480.0));
}

void WindowLayout::zoomBy(int steps) {
  const double presenting = isPresenting_ ? kPresentationZoom : 1;
  const double wanted = std::clamp(zoom() * std::pow(kZoomStep, steps), kSmallestZoom, largestZoom());
  preferences_->set(Preference::Zoom, wanted / presenting);
  applyZoom();
}

void WindowLayout::resetZoom() {
  preferences_->set(Preference::Zoom, {});
  applyZoom();
}

void WindowLayout::applyZoom() const {
  double wanted = preferences_->get(Preference::Zoom).toDouble();
  if (!(wanted > 0)) wanted = usualZoom();
  if (isPresenting_) wanted *= kPresentationZoom;
  setZoom(std::clamp(wanted, kSmallestZoom, largestZoom()));
}

void WindowLayout::setPresenting(bool presenting) {
  isPresenting_ = presenting;
  if (presenting) {
    sizesBeforePresenting_ = workspace_->saveSizes();
    workspace_->widenSource();
  } else {
    workspace_->restoreSizes(sizesBeforePresenting_);
  }
  window_->statusBar()->setVisible(!presenting);
  workspace_->setContentsMargins(0, 0, 0, presenting ? kGap : 0);
  applyZoom();
}

}  // namespace warpdial::ui
