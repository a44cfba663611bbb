// The window's menus and their shortcuts.
#include "ui/controls/control_panel.h"
#include "ui/controls/device_menu.h"
#include "ui/dialogs.h"
#include "ui/files/document.h"
#include "ui/main_window.h"
#include "ui/qt_text.h"
#include "ui/share/export_dialog.h"
#include "ui/shell/appearance.h"
#include "ui/shell/glossary.h"
#include "ui/shell/recent_files.h"

namespace warpdial::ui {
namespace {

QAction* add(QMenu& menu, const char* name, const QString& text, const QList<QKeySequence>& keys,
             const std::function<void()>& run) {
  QAction* action = menu.addAction(text);
  action->setObjectName(QString("action:") + name);
  action->setShortcuts(keys);
  QObject::connect(action, &QAction::triggered, &menu, run);
  return action;
}

}  // namespace

void MainWindow::buildMenus() {
  fillFileMenu(*menuBar()->addMenu("&File"));
  fillEditMenu(*menuBar()->addMenu("&Edit"));
  fillViewMenu(*menuBar()->addMenu("&View"));
  menuBar()->addMenu(devices_);
  fillHelpMenu(*menuBar()->addMenu("&Help"));
}

void MainWindow::fillFileMenu(QMenu& menu) {
  add(menu, "open", "&Open…", {QKeySequence::Open}, [this] {
    const std::string path = askForFile(this, "Open", "Experiments, CUDA source and PTX (*.warpdial *.cu *.cuh *.ptx)");
    if (!path.empty()) openPath(path);
  });
  menu.addMenu(recent_);
  recent_->onOpen = [this](const std::string& path) { openPath(path); };
  add(menu, "new", "Edit a &copy of this kernel", {QKeySequence::New}, [this] { pane_->onCopy(); });
  add(menu, "kernels", "Add a folder of &kernels…", {}, [this] {
    const std::string folder = askForFolder(this, "A folder of kernels");
    if (!folder.empty()) openPath(folder);
  });
  QAction* forget = add(menu, "forget-kernels", "&Forget the added folders", {}, [this] {
    preferences_.set(Preference::KernelFolders, QStringList());
    statusBar()->showMessage("They will be gone from the next start.", 5000);
  });
  menu.addSeparator();
  add(menu, "save", "&Save", {QKeySequence::Save}, [this] { save(); });
  add(menu, "save-as", "Save the experiment &as…", {QKeySequence("Ctrl+Shift+S")}, [this] { saveExperimentAs(); });
  QAction* saveSource = add(menu, "save-source", "Save the so&urce as…", {}, [this] { document_->saveAs(); });
  connect(&menu, &QMenu::aboutToShow, this, [this, forget, saveSource] {
    forget->setVisible(!preferences_.get(Preference::KernelFolders).toStringList().isEmpty());
    saveSource->setEnabled(document_->isShown());
  });
  menu.addSeparator();
  add(menu, "export", "&Export…", {QKeySequence("Ctrl+E")}, [this] { exportDialog().showFor(plots_->foremost()); });
  add(menu, "report", "Save a re&port…", {QKeySequence("Ctrl+Shift+E")}, [this] {
    const std::string path =
        scene_.result ? askForNewFile(this, "Save a report", {"Web page (*.html)"}, qs(scene_.stem())) : "";
    if (!path.empty()) saveReport(path);
  });
  menu.addSeparator();
  add(menu, "quit", "&Quit", {QKeySequence("Ctrl+Q"), QKeySequence("Ctrl+W")}, [this] { close(); });
}

void MainWindow::fillEditMenu(QMenu& menu) {
  undo_ = add(menu, "undo", "&Undo", {QKeySequence::Undo}, [this] {
    if (document_->isSettling()) recordStep("edit");
    if (history_.canUndo()) goTo(history_.undo());
  });
  redo_ = add(menu, "redo", "&Redo", {QKeySequence("Ctrl+Shift+Z"), QKeySequence("Ctrl+Y")}, [this] {
    if (history_.canRedo()) goTo(history_.redo());
  });
  for (QAction* action : {undo_, redo_}) action->setEnabled(false);
  menu.addSeparator();
  add(menu, "copy-picture", "&Copy the picture", {QKeySequence("Ctrl+Shift+C")},
      [this] { copyPicture(plots_->foremost()); });
  add(menu, "reset", "Reset the &knobs", {QKeySequence("Ctrl+R")}, [this] { controls_->reset(); });
  add(menu, "cancel", "&Stop what is running", {QKeySequence("Esc")}, [this] { cancel(); });
}

void MainWindow::fillViewMenu(QMenu& menu) {
  add(menu, "four", "&Four plots", {QKeySequence("Ctrl+0")}, [this] { plots_->showAlone(std::nullopt); });
  QMenu* alone = menu.addMenu("&One plot");
  QMenu* docks = menu.addMenu("&Docks");
  docks->addActions(
      {controlsDock_->toggleViewAction(), sourceDock_->toggleViewAction(), notesDock_->toggleViewAction()});
  docks->addSeparator();
  for (const View view : allViews()) {
    const auto number = static_cast<int>(view) + 1;
    add(*alone, fmt::format("show-{}", kViewNames[view]).c_str(), qs(kViewTitles[view]),
        {QKeySequence(number <= 9 ? qformat("Ctrl+{}", number) : QString())},
        [this, view] { plots_->showAlone(view); });
    docks->addAction(plots_->dock(view).toggleViewAction());
  }
  add(menu, "next-pane", "&Next pane", {QKeySequence("F6")}, [this] { focusNextPane(); });
  add(menu, "reset-layout", "&Reset the layout", {}, [this] {
    resetLayout();
    plots_->arrange(controls_->manifest()->views, std::nullopt);
  });
  menu.addSeparator();

  QMenu* themes = menu.addMenu("&Theme");
  auto* group = new QActionGroup(themes);
  const auto chosen =
      kThemeNames.find(preferences_.get(Preference::Theme).toString().toStdString()).value_or(ThemeChoice::System);
  for (const auto& [choice, text] : {std::pair(ThemeChoice::System, "As the &system"),
                                     {ThemeChoice::Light, "&Light"},
                                     {ThemeChoice::Dark, "&Dark"}}) {
    QAction* action =
        add(*themes, fmt::format("theme-{}", kThemeNames[choice]).c_str(), text, {}, [this, wanted = choice] {
          applyTheme(wanted);
          preferences_.set(Preference::Theme, qs(kThemeNames[wanted]));
        });
    action->setCheckable(true);
    action->setChecked(choice == chosen);
    group->addAction(action);
  }
  add(menu, "present", "&Presentation", {QKeySequence("F5")}, [this] {
    setPresenting(layoutBeforePresenting_.isEmpty());
  })->setCheckable(true);
  add(menu, "full-screen", "Fu&ll screen", {QKeySequence("F11")},
      [this] { setWindowState(windowState() ^ Qt::WindowFullScreen); });
}

void MainWindow::fillHelpMenu(QMenu& menu) {
  const auto tell = [this](const QString& title, const QString& html) {
    QMessageBox(QMessageBox::NoIcon, title, html, QMessageBox::Close, this).exec();
  };
  add(menu, "glossary", "&Glossary", {QKeySequence::HelpContents}, [tell] { tell("Glossary", wholeGlossary()); });
  add(menu, "doctor", "&What was found on this machine…", {}, [this] { showDoctor(); });
  add(menu, "about", "&About Warpdial", {}, [tell] {
    tell("About Warpdial",
         "<h3>Warpdial " + QApplication::applicationVersion() +
             "</h3><p>Explore how a GPU runs a CUDA kernel.</p><p>Free software under the GNU General Public "
             "License, version 3 or later. It is built on Qt, QCustomPlot and QScintilla.</p>");
  });
}

}  // namespace warpdial::ui
