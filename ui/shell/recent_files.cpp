#include "ui/shell/recent_files.h"

#include "ui/model/qt_text.h"

namespace warpdial::ui {
namespace {

constexpr int kMostFiles = 9;

}  // namespace

RecentFiles::RecentFiles(Preferences& preferences, QWidget* parent)
    : QMenu("Open &recent", parent), preferences_(&preferences) {
  setObjectName("recent");
  // Another window may have added to the list.
  connect(this, &QMenu::aboutToShow, this, [this] { fill(); });
}

void RecentFiles::add(const std::string& path) {
  const QString whole = QFileInfo(QFile::decodeName(path.c_str())).absoluteFilePath();
  QStringList paths = preferences_->get(Preference::RecentFiles).toStringList();
  paths.removeAll(whole);
  paths.prepend(whole);
  preferences_->set(Preference::RecentFiles, paths.mid(0, kMostFiles));
}

void RecentFiles::fill() {
  clear();
  for (const QString& path : preferences_->get(Preference::RecentFiles).toStringList()) {
    const QString name = plainLabel(fontMetrics().elidedText(path, Qt::ElideMiddle, 500));
    QAction* action = addAction(QString("&%1  %2").arg(actions().size() + 1).arg(name));
    connect(
        action, &QAction::triggered, this, [this, path] { Q_EMIT chosen(QFile::encodeName(path).toStdString()); },
        Qt::QueuedConnection);
  }
  const bool any = !actions().empty();
  addSeparator();
  QAction* forget = addAction(any ? "&Clear the list" : "Nothing yet");
  forget->setEnabled(any);
  connect(forget, &QAction::triggered, this, [this] { preferences_->set(Preference::RecentFiles, QStringList()); });
}

}  // namespace warpdial::ui
