#include "ui/window/dock_layout.h"

#include <QApplication>
#include <QDockWidget>
#include <QScreen>
#include <QTabBar>
#include <QToolBar>

#include "ui/plot/figure.h"
#include "ui/shell/appearance.h"
#include "ui/shell/fonts.h"

namespace warpdial::ui {
namespace {

/// A label, a slider and a spin box, side by side.
int controlsWidth() { return QFontMetrics(QApplication::font()).horizontalAdvance("BLOCK_ROWS1073741824") + 160; }

int widthBesideControls(int windowWidth) { return std::max(1, windowWidth - controlsWidth()); }

}  // namespace

DockLayout::DockLayout(QMainWindow& window, const Panes& panes)
    : window_(&window),
      panes_(panes),
      controlsDock_(makeDock("Controls", panes.side)),
      sourceDock_(makeDock("Source", panes.source)),
      notesDock_(makeDock("Notes", panes.notes)) {
  panes.side->setMinimumWidth(controlsWidth());

  QToolBar* bar = window.addToolBar("Selection");
  bar->setObjectName("selection");
  bar->setMovable(false);
  bar->toggleViewAction()->setVisible(false);
  panes.selection->setSizePolicy(QSizePolicy::Expanding, QSizePolicy::Preferred);
  panes.selection->setContentsMargins(5, 0, 3, 0);
  bar->addWidget(panes.selection);

  auto* middle = new QWidget;
  auto* stack = new QVBoxLayout(middle);
  stack->setContentsMargins(0, 0, 0, 0);
  stack->setSpacing(3);
  stack->addWidget(panes.banners);
  stack->addWidget(panes.middle, 1);
  window.setCentralWidget(middle);
  window.setDockNestingEnabled(true);
  window.setAnimated(false);
  window.setCorner(Qt::BottomLeftCorner, Qt::LeftDockWidgetArea);
  window.setCorner(Qt::BottomRightCorner, Qt::RightDockWidgetArea);
  window.resize(QSize(1800, 960).boundedTo(window.screen()->availableSize() - QSize(0, 30)));
  reset();
}

QDockWidget* DockLayout::makeDock(const char* title, QWidget* contents) {
  auto* dock = new QDockWidget(title, window_);
  dock->setObjectName(QString("dock:") + title);
  dock->setWidget(contents);
  return dock;
}

QList<QAction*> DockLayout::dockToggles() const {
  return {controlsDock_->toggleViewAction(), sourceDock_->toggleViewAction(), notesDock_->toggleViewAction()};
}

void DockLayout::reset() {
  const auto place = [this](QDockWidget* dock, Qt::DockWidgetArea area, Qt::Orientation beside) {
    dock->setFloating(false);
    window_->removeDockWidget(dock);
    window_->addDockWidget(area, dock, beside);
    return dock;
  };
  place(controlsDock_, Qt::LeftDockWidgetArea, Qt::Vertical)->show();
  place(sourceDock_, Qt::RightDockWidgetArea, Qt::Vertical)->show();
  place(notesDock_, Qt::RightDockWidgetArea, Qt::Vertical)->show();
  for (const View view : View::all())
    place(&panes_.plots->dock(view), Qt::BottomDockWidgetArea, Qt::Horizontal)->hide();
  sourceShare_ = 0.38;
  const int height = window_->height();
  window_->resizeDocks({controlsDock_, sourceDock_},
                       {controlsWidth(), qRound(sourceShare_ * widthBesideControls(window_->width()))}, Qt::Horizontal);
  window_->resizeDocks({sourceDock_, notesDock_}, {height * 3 / 5, height * 2 / 5}, Qt::Vertical);
}

void DockLayout::shareChangeOfWidth(int oldWidth) {
  if (!sourceDock_->isVisible() || sourceDock_->isFloating() || oldWidth == window_->width()) return;
  // Rounding must not add up over a long drag, so the share is taken anew only if the user has moved the dock's edge.
  const int before = widthBesideControls(oldWidth);
  const bool squeezed = panes_.middle->width() <= panes_.middle->minimumSizeHint().width();
  if (!squeezed && std::abs(sourceShare_ * before - sourceDock_->width()) > 2)
    sourceShare_ = 1.0 * sourceDock_->width() / before;
  window_->resizeDocks({sourceDock_}, {qRound(sourceShare_ * widthBesideControls(window_->width()))}, Qt::Horizontal);
}

void DockLayout::restore(const Preferences& preferences) {
  window_->restoreGeometry(preferences.get(Preference::Geometry).toByteArray());
  window_->restoreState(preferences.get(Preference::Layout).toByteArray());
}

void DockLayout::remember(Preferences& preferences) const {
  preferences.set(Preference::Geometry, window_->saveGeometry());
  if (isPresenting()) {
    preferences.set(Preference::Layout, layoutBeforePresenting_);
  } else {
    preferences.set(Preference::Layout, window_->saveState());
  }
}

void DockLayout::showSource() { sourceDock_->show(); }

void DockLayout::setPresenting(bool presenting) {
  if (presenting) {
    layoutBeforePresenting_ = window_->saveState();
    sourceDock_->hide();
    notesDock_->hide();
  }
  const double zoom = presenting ? kPresentationZoom : 1;
  setZoom(zoom);
  panes_.plots->setZoom(zoom);
  panes_.side->setMinimumWidth(controlsWidth());
  if (presenting) return;
  // The controls take their new widths a moment later.
  QTimer::singleShot(0, window_, [window = window_, layout = std::exchange(layoutBeforePresenting_, {})] {
    window->restoreState(layout);
  });
}

void DockLayout::focusNextPane() {
  struct Pane {
    QWidget* whole;
    QWidget* first;  ///< What takes the focus, if it can.
  };
  std::vector<Pane> panes;
  const auto add = [&](QWidget* whole, QWidget* first = nullptr) {
    if (first == nullptr) first = whole;
    panes.push_back({.whole = whole, .first = first});
  };
  add(controlsDock_);
  add(panes_.selection);
  add(panes_.banners);
  add(&panes_.middle->tabs());
  add(&panes_.middle->runPage(), &panes_.middle->runPage().table());
  for (const View view : View::all()) add(&panes_.plots->figure(view));
  add(sourceDock_, &panes_.source->source());
  add(notesDock_, panes_.notes->tabBar());

  const QWidget* focus = QApplication::focusWidget();
  const auto present = std::ranges::find_if(
      panes, [&](const Pane& pane) { return pane.whole == focus || pane.whole->isAncestorOf(focus); });
  if (present != panes.end()) std::ranges::rotate(panes, present + 1);
  for (const Pane& pane : panes) {
    QList<QWidget*> candidates = pane.whole->findChildren<QWidget*>();
    candidates.prepend(pane.first);
    for (QWidget* widget : candidates) {
      if (!widget->isVisible() || !widget->isEnabled() || (widget->focusPolicy() & Qt::TabFocus) == 0) continue;
      widget->activateWindow();
      widget->setFocus(Qt::TabFocusReason);
      return;
    }
  }
}

}  // namespace warpdial::ui
