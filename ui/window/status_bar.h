// The bottom of the window: the GPU in use, the progress of long work, whose build is shown, the verdict, and passing
// messages.
#pragma once

#include <QStatusBar>

#include "ui/model/models.h"

namespace warpdial::ui {

class StatusBar : public QStatusBar {
 public:
  explicit StatusBar(Models& models);

 private:
  void showSearch(const Manifest& manifest, const Best& best);
};

}  // namespace warpdial::ui
