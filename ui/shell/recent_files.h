// The menu of the files that were last opened or saved.
#pragma once

#include <QMenu>
#include <functional>

#include "ui/shell/preferences.h"

namespace warpdial::ui {

class RecentFiles : public QMenu {
  Q_OBJECT

 public:
  RecentFiles(Preferences& preferences, QWidget* parent);

  void add(const std::string& path);

 Q_SIGNALS:
  void chosen(const std::string& path);

 private:
  void fill();

  Preferences* preferences_;
};

}  // namespace warpdial::ui
