// The small print along the bottom: the kernel's resources, the progress of long work, whose build and data are shown,
// how much of the grid was checked, and passing messages.
#pragma once

#include <QStatusBar>

#include "ui/model/models.h"

namespace warpdial::ui {

class StatusBar : public QStatusBar {
 public:
  explicit StatusBar(Models& models);

 protected:
  void paintEvent(QPaintEvent* event) override;

 private:
  void showSearch(const Manifest& manifest, const Best& best);
};

}  // namespace warpdial::ui
