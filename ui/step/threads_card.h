// The table of a block's threads against their variables and the watched expressions.
#pragma once

#include "ui/model/models.h"
#include "ui/shell/widgets.h"

namespace warpdial::ui {

class ThreadsCard : public Card {
  Q_OBJECT

 public:
  explicit ThreadsCard(Models& models);
};

}  // namespace warpdial::ui
