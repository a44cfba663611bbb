// Chooses the request that the views draw: its access, warp, iteration and block.
#pragma once

#include <QWidget>
#include <functional>

#include "ui/scene.h"

class QComboBox;
class QDoubleSpinBox;
class QSpinBox;

namespace warpdial::ui {

class SelectionBar : public QWidget {
 public:
  SelectionBar();
  void present(const Scene& scene);

  std::function<void(const Selection&)> onSelect;
  std::function<void(uint64_t block)> onShowBlock;

 private:
  void listAccesses();

  Scene scene_;
  QComboBox* access_;
  QSpinBox* warp_;
  QSpinBox* iteration_;
  QDoubleSpinBox* block_;
  QComboBox* rows_;
};

}  // namespace warpdial::ui
