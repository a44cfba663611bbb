// The control of one axis: a slider with a spin box, or a choice of names.
#pragma once

#include <QObject>
#include <functional>
#include <vector>

#include "engine/experiment/axis.h"

class QButtonGroup;
class QDoubleSpinBox;
class QGridLayout;
class QLabel;
class QSlider;
class QWidget;

namespace warpdial::ui {

/// Its widgets are named "slider:ID", "spin:ID" and "ID:CHOICE".
class AxisControl : public QObject {
  Q_OBJECT

 public:
  /// Adds a row to `layout`, whose widget owns the control.
  AxisControl(Axis axis, QGridLayout& layout);

  const Axis& axis() const { return axis_; }
  void show(int64_t value);
  void setState(bool hasEffect, bool plotted);

 Q_SIGNALS:
  /// Emitted when the user moves the control, and never by `show`.
  void moved(int64_t value);

 private:
  void addSlider(QGridLayout& layout, int row);
  void addChoices(QGridLayout& layout, int row);

  Axis axis_;

  QLabel* label_;
  QSlider* slider_ = nullptr;
  QDoubleSpinBox* spin_ = nullptr;
  QButtonGroup* choices_ = nullptr;
  std::vector<QWidget*> widgets_;
};

}  // namespace warpdial::ui
