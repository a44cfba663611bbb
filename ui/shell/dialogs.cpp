#include "ui/shell/dialogs.h"

#include "engine/base/error.h"
#include "ui/model/qt_text.h"

namespace warpdial::ui {

std::string askForFolder(QWidget* parent, const QString& title) {
  return QFile::encodeName(QFileDialog::getExistingDirectory(parent, title)).toStdString();
}

std::string askForFile(QWidget* parent, const QString& title, const QString& filter) {
  return QFile::encodeName(QFileDialog::getOpenFileName(parent, title, {}, filter + ";;All files (*)")).toStdString();
}

std::string askForNewFile(QWidget* parent, const QString& title, const QStringList& filters, const QString& name) {
  QFileDialog dialog(parent, title);
  dialog.setAcceptMode(QFileDialog::AcceptSave);
  dialog.setNameFilters(filters);
  const auto useSuffixOf = [&](const QString& filter) {
    dialog.setDefaultSuffix(filter.section("*.", 1, 1).section(QRegularExpression("[ )]"), 0, 0));
  };
  useSuffixOf(filters.front());
  QObject::connect(&dialog, &QFileDialog::filterSelected, parent, useSuffixOf);
  dialog.selectFile(name);
  if (dialog.exec() != QDialog::Accepted) return {};
  return QFile::encodeName(dialog.selectedFiles().front()).toStdString();
}

QMessageBox::StandardButton ask(QWidget* parent, const QString& title, const QString& question,
                                QMessageBox::StandardButtons buttons) {
  QMessageBox box(QMessageBox::Warning, title, question, buttons, parent);
  box.setTextFormat(Qt::PlainText);
  return static_cast<QMessageBox::StandardButton>(box.exec());
}

bool attempt(QWidget* parent, const QString& title, const std::function<void()>& action) {
  try {
    action();
    return true;
  } catch (const Error& error) {
    ask(parent, title, sentence(error.what()), QMessageBox::Ok);
    return false;
  }
}

}  // namespace warpdial::ui
