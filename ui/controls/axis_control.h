// The control of one axis: a slider with a spin box, or a choice of names.
#pragma once

#include <QObject>
#include <vector>

#include "engine/experiment/axis.h"
#include "ui/shell/widgets.h"

class QComboBox;
class QDoubleSpinBox;
class QGridLayout;
class QSlider;

namespace warpdial::ui {

/// Its widgets are named "slider:ID", "spin:ID" and "ID:CHOICE", or "choices:ID" where the choices are too many for a
/// row.
class AxisControl : public QObject {
  Q_OBJECT

 public:
  static constexpr int kColumns = 4;

  /// Adds a row to `layout`, whose widget owns the control. `beside` stands between the slider and the spin box.
  AxisControl(Axis axis, QGridLayout& layout, QWidget* beside = nullptr);

  const Axis& axis() const { return axis_; }
  void show(int64_t value);
  void setState(bool hasEffect, bool plotted);
  void setFolded(bool folded);
  bool eventFilter(QObject* watched, QEvent* event) override;

 Q_SIGNALS:
  /// Emitted when the user moves the control, and never by `show`.
  void moved(int64_t value);
  /// The pointer or the focus has come to the row, or has left it.
  void pointedAt(bool isPointedAt);

 private:
  void addSlider(QGridLayout& layout, int row, QWidget* beside);
  void addSegments(QGridLayout& layout, int row);
  void addList(QGridLayout& layout, int row);

  Axis axis_;

  Label* label_;
  // One kind is set: the first two, or either of the others.
  QSlider* slider_ = nullptr;
  QDoubleSpinBox* spin_ = nullptr;
  SegmentedControl* segments_ = nullptr;
  QComboBox* list_ = nullptr;
  std::vector<QWidget*> widgets_;
};

}  // namespace warpdial::ui
