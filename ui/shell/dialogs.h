// The few questions and messages that interrupt the user. Their texts are never read as markup.
#pragma once

#include <QMessageBox>
#include <functional>
#include <string>

namespace warpdial::ui {

/// Work that takes longer than this shows its progress, and can be cancelled.
constexpr int kPatienceMilliseconds = 500;

// These return an empty path if the user declines.
std::string askForFolder(QWidget* parent, const QString& title);
std::string askForFile(QWidget* parent, const QString& title, const QString& filter);
/// The suffix of the chosen filter is added. It asks before it names a file that exists.
std::string askForNewFile(QWidget* parent, const QString& title, const QStringList& filters, const QString& name);

QMessageBox::StandardButton ask(QWidget* parent, const QString& title, const QString& question,
                                QMessageBox::StandardButtons buttons);

/// Shows the message of an Error that `action` throws, and then returns false.
bool attempt(QWidget* parent, const QString& title, const std::function<void()>& action);

}  // namespace warpdial::ui
