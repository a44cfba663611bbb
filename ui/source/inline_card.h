// The card of one finding or compile error, which stands under its line in the editor.
#pragma once

#include "ui/source/clickable_card.h"
#include "ui/source/remedies.h"

namespace warpdial::ui {

struct CardContent {
  int line = 0;
  QString title{};
  QString sentence{};
  QString tip{};  ///< All that there is to say.
  Tone tone = Tone::Bad;
  std::vector<Remedy> remedies{};
  bool isOpen = false;  ///< Otherwise it is one row, with only its title.

  bool operator==(const CardContent&) const = default;
};

class InlineCard : public ClickableCard {
 public:
  InlineCard(std::function<void()> follow, const std::function<void(const Remedy&)>& apply);

  const CardContent& content() const { return content_; }
  void setContent(const CardContent& content);
  /// Takes that width and a whole number of the editor's rows, which it returns.
  int fit(int width, int rowHeight);
  /// Between the top of its rows and the card.
  int inset() const { return inset_; }

 private:
  CardContent content_;
  Label* title_;
  Label* brief_;  ///< The title of a closed card.
  Label* sentence_;
  std::array<QPushButton*, 2> buttons_{};
  QSize fitted_;  ///< The width and the row's height that `rows_` is for.
  int rows_ = 1;
  int inset_ = 0;
};

}  // namespace warpdial::ui
