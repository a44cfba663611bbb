// Where the window's parts stand: its docks, the layout that it remembers, and presenting.
#include <QSvgRenderer>

#include "engine/base/resources.h"
#include "ui/controls/control_panel.h"
#include "ui/controls/readout.h"
#include "ui/controls/selection_bar.h"
#include "ui/files/document.h"
#include "ui/files/launch_view.h"
#include "ui/files/output_view.h"
#include "ui/main_window.h"
#include "ui/plot/figure.h"
#include "ui/qt_text.h"
#include "ui/shell/activity.h"
#include "ui/shell/appearance.h"
#include "ui/shell/banners.h"
#include "ui/shell/glossary.h"
#include "ui/views/counters_view.h"
#include "ui/views/findings_view.h"
#include "ui/views/lesson_view.h"

namespace warpdial::ui {
namespace {

QIcon applicationIcon() {
  QPixmap pixmap(128, 128);
  pixmap.fill(Qt::transparent);
  QPainter painter(&pixmap);
  QSvgRenderer(qs(resource("resources/desktop/org.warpdial.Warpdial.svg")).toUtf8()).render(&painter);
  painter.end();
  return {pixmap};
}

/// A label, a slider and a spin box, side by side.
int controlsWidth() { return QFontMetrics(QApplication::font()).horizontalAdvance("BLOCK_ROWS1073741824") + 160; }

}  // namespace

void MainWindow::buildLayout() {
  for (const auto& [page, title] : std::initializer_list<std::pair<QWidget*, const char*>>{{findings_, "Findings"},
                                                                                           {lesson_, "Lesson"},
                                                                                           {launch_, "Launch"},
                                                                                           {output_, "Output"},
                                                                                           {counters_, "Counters"}})
    notes_->addTab(page, title);
  notes_->setObjectName("notes");
  notes_->tabBar()->setAccessibleName("Notes");
  notes_->setDocumentMode(true);
  notes_->setCurrentIndex(controls_->manifest()->lesson.empty() ? 0 : 1);

  auto* buttons = new QHBoxLayout;
  pinButton_->setObjectName("pin");
  pinButton_->setToolTip("Keep this run, and set later ones against it");
  bestButton_->setObjectName("best");
  bestButton_->setToolTip(
      "Search the block, the grid and the tuning knobs for 5 s. Press again to stop at the best so far.");
  for (QPushButton* button : {pinButton_, bestButton_}) {
    button->setCheckable(true);
    buttons->addWidget(button);
  }
  auto* side = new QWidget;
  auto* column = new QVBoxLayout(side);
  column->setContentsMargins(8, 4, 2, 0);
  column->addWidget(controls_, 1);
  column->addWidget(readout_);
  column->addLayout(buttons);
  side->setMinimumWidth(controlsWidth());

  const auto makeDock = [this](const char* title, QWidget* contents) {
    auto* dock = new QDockWidget(title, this);
    dock->setObjectName(QString("dock:") + title);
    dock->setWidget(contents);
    return dock;
  };
  controlsDock_ = makeDock("Controls", side);
  sourceDock_ = makeDock("Source", pane_);
  notesDock_ = makeDock("Notes", notes_);

  QToolBar* bar = addToolBar("Selection");
  bar->setObjectName("selection");
  bar->setMovable(false);
  bar->toggleViewAction()->setVisible(false);
  selectionBar_->setSizePolicy(QSizePolicy::Expanding, QSizePolicy::Preferred);
  selectionBar_->setContentsMargins(5, 0, 3, 0);
  bar->addWidget(selectionBar_);

  auto* middle = new QWidget;
  auto* stack = new QVBoxLayout(middle);
  stack->setContentsMargins(0, 0, 0, 0);
  stack->setSpacing(3);
  stack->addWidget(banners_);
  stack->addWidget(plots_, 1);
  setCentralWidget(middle);
  setDockNestingEnabled(true);
  setAnimated(false);
  setCorner(Qt::BottomLeftCorner, Qt::LeftDockWidgetArea);
  setCorner(Qt::BottomRightCorner, Qt::RightDockWidgetArea);

  deviceStatus_->setSizePolicy(QSizePolicy::Ignored, QSizePolicy::Preferred);
  traceStatus_->setIndent(12);
  deviceStatus_->setIndent(6);
  statusBar()->addWidget(deviceStatus_, 1);
  statusBar()->addPermanentWidget(traceStatus_);
  statusBar()->addPermanentWidget(activity_);
  setWindowIcon(applicationIcon());
  new GlossaryOnHover(this);
  resize(QSize(1800, 960).boundedTo(screen()->availableSize() - QSize(0, 30)));
  resetLayout();
}

void MainWindow::resetLayout() {
  const auto place = [this](QDockWidget* dock, Qt::DockWidgetArea area, Qt::Orientation beside, bool shown) {
    dock->setFloating(false);
    removeDockWidget(dock);
    addDockWidget(area, dock, beside);
    dock->setVisible(shown);
  };
  place(controlsDock_, Qt::LeftDockWidgetArea, Qt::Vertical, true);
  place(sourceDock_, Qt::RightDockWidgetArea, Qt::Vertical, true);
  place(notesDock_, Qt::RightDockWidgetArea, Qt::Vertical, true);
  for (const View view : allViews()) place(&plots_->dock(view), Qt::BottomDockWidgetArea, Qt::Horizontal, false);
  sourceShare_ = 0.38;
  resizeDocks({controlsDock_, sourceDock_}, {controlsWidth(), qRound(sourceShare_ * (width() - controlsWidth()))},
              Qt::Horizontal);
  resizeDocks({sourceDock_, notesDock_}, {height() * 3 / 5, height() * 2 / 5}, Qt::Vertical);
}

/// Qt would leave the docks as they are, and take all of the change from the plots.
void MainWindow::resizeEvent(QResizeEvent* event) {
  QMainWindow::resizeEvent(event);
  const auto beside = [this](int whole) { return std::max(1, whole - controlsWidth()); };
  if (!event->oldSize().isValid() || !sourceDock_->isVisible() || sourceDock_->isFloating() ||
      event->oldSize().width() == width())
    return;
  // Rounding must not add up over a long drag, so the share is taken anew only if the user has moved the dock's edge.
  const int before = beside(event->oldSize().width());
  const bool squeezed = plots_->width() <= plots_->minimumSizeHint().width();
  if (!squeezed && std::abs(sourceShare_ * before - sourceDock_->width()) > 2)
    sourceShare_ = 1.0 * sourceDock_->width() / before;
  resizeDocks({sourceDock_}, {qRound(sourceShare_ * beside(width()))}, Qt::Horizontal);
}

void MainWindow::restoreLayout() {
  restoreGeometry(preferences_.get(Preference::Geometry).toByteArray());
  restoreState(preferences_.get(Preference::Layout).toByteArray());
}

void MainWindow::rememberLayout() {
  preferences_.set(Preference::Geometry, saveGeometry());
  preferences_.set(Preference::Layout, layoutBeforePresenting_.isEmpty() ? saveState() : layoutBeforePresenting_);
}

/// The source and the notes make room for the larger plots, and can be brought back.
void MainWindow::setPresenting(bool presenting) {
  if (presenting) {
    layoutBeforePresenting_ = saveState();
    sourceDock_->hide();
    notesDock_->hide();
  }
  const double zoom = presenting ? kPresentationZoom : 1;
  applyTypeSize(zoom);
  plots_->setZoom(zoom);
  controlsDock_->widget()->setMinimumWidth(controlsWidth());
  // The controls take their new widths a moment later.
  if (!presenting)
    QTimer::singleShot(0, this, [this, layout = std::exchange(layoutBeforePresenting_, {})] { restoreState(layout); });
}

/// The editor keeps Tab for itself, so this is the way out of it.
void MainWindow::focusNextPane() {
  std::vector<QWidget*> panes{controlsDock_, selectionBar_, banners_};
  for (const View view : allViews()) panes.push_back(&figure(view));
  panes.insert(panes.end(), {sourceDock_, notesDock_});
  const QWidget* focus = QApplication::focusWidget();
  const auto present =
      std::ranges::find_if(panes, [&](const QWidget* pane) { return pane == focus || pane->isAncestorOf(focus); });
  if (present != panes.end()) std::ranges::rotate(panes, present + 1);
  for (QWidget* pane : panes) {
    QList<QWidget*> candidates = pane->findChildren<QWidget*>();
    candidates.prepend(pane == sourceDock_ ? &source() : (pane == notesDock_ ? notes_->tabBar() : pane));
    for (QWidget* widget : candidates) {
      if (!widget->isVisible() || !widget->isEnabled() || (widget->focusPolicy() & Qt::TabFocus) == 0) continue;
      widget->activateWindow();
      widget->setFocus(Qt::TabFocusReason);
      return;
    }
  }
}

void MainWindow::showKind() {
  const Manifest& manifest = *controls_->manifest();
  document_->setShown(manifest.file.has_value(), qs(manifest.program.fileName));
  notes_->setTabVisible(notes_->indexOf(lesson_), !manifest.file);
  notes_->setTabVisible(notes_->indexOf(launch_), manifest.file.has_value());
}

}  // namespace warpdial::ui
