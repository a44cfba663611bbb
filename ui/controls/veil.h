// What lies over a plot that would give a prediction away. It says so, and can be lifted.
#pragma once

#include "ui/shell/widgets.h"

namespace warpdial::ui {

class Veil : public Card {
  Q_OBJECT

 public:
  /// `title` is the plot's.
  explicit Veil(const QString& title);

 Q_SIGNALS:
  void lifted();
};

}  // namespace warpdial::ui
