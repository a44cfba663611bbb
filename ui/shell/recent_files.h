// The menu of the files that were last opened or saved.
#pragma once

#include <QMenu>
#include <functional>

#include "ui/shell/preferences.h"

namespace warpdial::ui {

class RecentFiles : public QMenu {
 public:
  RecentFiles(Preferences& preferences, QWidget* parent);

  void add(const std::string& path);

  std::function<void(const std::string&)> onOpen;

 private:
  void fill();

  Preferences* preferences_;
};

}  // namespace warpdial::ui
