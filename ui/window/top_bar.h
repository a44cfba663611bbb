// The strip along the top: the way back to the course, the kernel, Explore or Step, the answer, and the GPU.
#pragma once

#include "ui/controls/device_menu.h"
#include "ui/model/models.h"
#include "ui/shell/widgets.h"

namespace warpdial::ui {

class TopBar : public QWidget {
  Q_OBJECT

 public:
  explicit TopBar(Models& models);

  DeviceMenu& deviceMenu() const { return *deviceMenu_; }

 Q_SIGNALS:
  void courseWanted();
  void findingsWanted();
  void exportWanted();

 protected:
  void changeEvent(QEvent* event) override;
  void paintEvent(QPaintEvent* event) override;
  void resizeEvent(QResizeEvent* event) override;

 private:
  void fit();

  QPushButton* course_;
  QPushButton* export_;
  DeviceMenu* deviceMenu_;
  QPushButton* device_;
};

}  // namespace warpdial::ui
