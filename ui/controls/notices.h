// What must be said about the present point: why it was refused, shrunk or wrong, and what a fix has gained.
#pragma once

#include "ui/model/result_model.h"
#include "ui/shell/widgets.h"

namespace warpdial::ui {

/// It hides itself while there is nothing to say. Its labels are named "notice" and "applied".
class Notices : public Card {
 public:
  explicit Notices(const ResultModel& results);

  /// Says why something that the user typed was not taken, until the results next change.
  void showRefusal(const std::string& refusal);

 private:
  void showTexts(const std::string& notice, Tone tone);

  const ResultModel* results_;
  Label* notice_;
  Label* applied_;
};

}  // namespace warpdial::ui
