#include "ui/main_window.h"

#include <QApplication>
#include <QCloseEvent>
#include <QMimeData>
#include <QPainter>
#include <QSvgRenderer>

#include "engine/base/resources.h"
#include "engine/platform/system.h"
#include "ui/files/run_bar.h"
#include "ui/model/qt_text.h"
#include "ui/shell/fonts.h"
#include "ui/shell/glossary.h"
#include "ui/shell/style.h"
#include "ui/window/status_bar.h"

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

std::optional<std::string> droppedFile(const QMimeData& dropped) {
  const QList<QUrl> urls = dropped.urls();
  if (urls.size() != 1 || !urls[0].isLocalFile()) return std::nullopt;
  return QFile::encodeName(urls[0].toLocalFile()).toStdString();
}

Panes makePanes(Models& models, QMainWindow& window) {
  ExperimentModel& experiment = models.experiment;
  Panes panes{.side = new SidePanel(experiment),
              .selection = new SelectionBar(experiment),
              .banners = new Banners,
              .plots = new PlotGrid(experiment, window),
              .middle = nullptr,
              .source = new SourcePane(experiment, models.program, models.debug),
              .notes = new NotesTabs(experiment, models.debug)};
  panes.middle = new MiddlePages(experiment, models.program, panes.plots);
  panes.source->addBar(new RunBar(models.program, panes.source));
  return panes;
}

/// The same catalogue and device, with nothing opened.
ExperimentSetup withoutFiles(const ExperimentSetup& setup) {
  return {.catalogue = setup.catalogue,
          .manifest = setup.manifest,
          .settings = initialSettings(*setup.manifest),
          .compiler = setup.compiler,
          .python = setup.python,
          .device = setup.device,
          .runner = setup.runner,
          .openDevice = setup.openDevice,
          .remembers = setup.remembers};
}

}  // namespace

void setUpApplication() {
  useNeutralNumbers();
  QLocale::setDefault(QLocale(QLocale::English));
  QApplication::setApplicationName("Warpdial");
  QApplication::setOrganizationName("warpdial");
  QApplication::setDesktopFileName("org.warpdial.Warpdial");
  QApplication::setStyle(new Style);
  setZoom(1);
}

MainWindow::MainWindow(const ExperimentSetup& setup)
    : setupOfSecondWindow_(withoutFiles(setup)),
      preferences_(setup.remembers),
      models_(setup),  // The kernel compiles while the panes are built.
      panes_(makePanes(models_, *this)),
      docks_(*this, panes_),
      files_(models_, *this, *panes_.banners, preferences_),
      sharing_(experiment(), *this, *panes_.plots),
      notices_(experiment().device(), *panes_.banners, preferences_) {
  setStatusBar(new StatusBar(models_));
  setWindowIcon(applicationIcon());
  setAcceptDrops(true);
  new GlossaryOnHover(this);
  buildMenus();
  connectPanes();
  docks_.restore(preferences_);
  files_.start(setup);
}

/// Deletes the panes now. Qt would delete them only after the models that they refer to.
MainWindow::~MainWindow() {
  for (QWidget* pane : std::initializer_list<QWidget*>{panes_.side, panes_.selection, panes_.middle, panes_.source,
                                                       panes_.notes, statusBar()})
    delete pane;
}

/// Each pane connects itself to the models. These are the few ways in which one needs another.
void MainWindow::connectPanes() {
  const auto showControlsOfPlots = [this] { panes_.selection->showControlsFor(panes_.plots->inSight()); };
  showControlsOfPlots();
  connect(panes_.plots, &PlotGrid::rearranged, panes_.selection, showControlsOfPlots);
  connect(&program(), &ProgramModel::lineWanted, this, [this](int line) {
    docks_.showSource();
    panes_.source->source().goToLine(line);
  });
  connect(panes_.source, &SourcePane::copyWanted, &files_, &FileActions::editCopy);
  connect(&panes_.notes->findings(), &FindingsView::copyWanted, &files_, &FileActions::editCopy);
  connect(&panes_.notes->launch(), &LaunchView::entryRefused, &panes_.side->readout(), &Readout::showRefusal);
}

void MainWindow::openSecondWindow() {
  auto* window = new MainWindow(setupOfSecondWindow_);
  window->setAttribute(Qt::WA_DeleteOnClose);
  window->show();
}

void MainWindow::dragEnterEvent(QDragEnterEvent* event) {
  event->setAccepted(droppedFile(*event->mimeData()).has_value());
}

void MainWindow::dropEvent(QDropEvent* event) {
  // Opening may ask a question, and that must not keep the other program waiting for its drop to end.
  if (const auto path = droppedFile(*event->mimeData()))
    QTimer::singleShot(0, this, [this, name = *path] { files_.open(name); });
}

void MainWindow::closeEvent(QCloseEvent* event) {
  event->setAccepted(files_.mayBeLeft());
  if (!event->isAccepted()) return;
  docks_.remember(preferences_);
  models_.saving.stopKeepingEdits();
  program().stop();
}

void MainWindow::resizeEvent(QResizeEvent* event) {
  QMainWindow::resizeEvent(event);
  if (event->oldSize().isValid()) docks_.shareChangeOfWidth(event->oldSize().width());
}

}  // namespace warpdial::ui
