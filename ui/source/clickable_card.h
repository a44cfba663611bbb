// A card that leads somewhere: a click, or Enter while it has the focus, takes the user there.
#pragma once

#include <functional>

#include "ui/shell/widgets.h"

namespace warpdial::ui {

class ClickableCard : public Card {
 public:
  ClickableCard(Tone tone, std::function<void()> follow);

 protected:
  bool event(QEvent* event) override;
  void paintEvent(QPaintEvent* event) override;

 private:
  std::function<void()> follow_;
};

}  // namespace warpdial::ui
