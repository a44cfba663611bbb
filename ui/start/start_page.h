// The first page: the course as cards, the recent files, and "Open my code".
#pragma once

#include "ui/model/models.h"
#include "ui/shell/preferences.h"
#include "ui/shell/widgets.h"

namespace warpdial::ui {

class StartPage : public QWidget {
  Q_OBJECT

 public:
  StartPage(Models& models, Preferences& preferences);

 Q_SIGNALS:
  void kernelWanted(const std::shared_ptr<const Manifest>& kernel);
  void fileWanted(const std::string& path);
  void openDialogWanted();
  /// Back to what is open.
  void dismissed();
};

}  // namespace warpdial::ui
