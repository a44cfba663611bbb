// The kernel's title, which opens the list of all kernels.
#pragma once

#include <QComboBox>

#include "ui/model/settings_model.h"

namespace warpdial::ui {

class KernelPicker : public QComboBox {
 public:
  explicit KernelPicker(SettingsModel& settings);

  /// As wide as the present title, and not the longest.
  QSize sizeHint() const override;
  QSize minimumSizeHint() const override;
  void showPopup() override;
  bool event(QEvent* event) override;

 protected:
  void paintEvent(QPaintEvent* event) override;

 private:
  void listKernels();

  SettingsModel* settings_;
};

}  // namespace warpdial::ui
