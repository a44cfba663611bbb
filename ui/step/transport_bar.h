// The buttons that step and play, and the timeline.
#pragma once

#include "ui/model/models.h"
#include "ui/shell/widgets.h"

namespace warpdial::ui {

class TransportBar : public Card {
  Q_OBJECT

 public:
  explicit TransportBar(Models& models);

  /// Puts its actions in the window's Step menu. They are the ones that have the keys.
  void fillMenu(QMenu& /*menu*/) {}
};

}  // namespace warpdial::ui
