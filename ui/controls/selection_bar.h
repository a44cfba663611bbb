// Chooses the request that the views draw: its access, warp, iteration and block.
#pragma once

#include <QWidget>
#include <functional>

#include "ui/model/experiment_model.h"
#include "ui/views/view_table.h"

class QComboBox;
class QDoubleSpinBox;
class QSlider;
class QSpinBox;

namespace warpdial::ui {

class SelectionBar : public QWidget {
 public:
  explicit SelectionBar(ExperimentModel& experiment);

  /// A control that serves one view is there only while that view is.
  void showControlsFor(const std::vector<View>& shown);

 protected:
  void changeEvent(QEvent* event) override;

 private:
  void present(const Scene& scene);
  void fitSpinBoxes();
  void listAccesses();

  Scene scene_;
  QComboBox* access_;
  QSpinBox* warp_;
  QSpinBox* iteration_;
  QDoubleSpinBox* block_;
  QComboBox* rows_;
  QComboBox* colours_;
  QSlider* step_;
  std::vector<std::pair<View, QWidget*>> optional_;
};

}  // namespace warpdial::ui
