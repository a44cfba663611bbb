// The present point in figures, and any notice about it.
#pragma once

#include <QFrame>

#include "ui/model/result_model.h"

class QLabel;

namespace warpdial::ui {

/// Its labels are named "headline", "details", "comparison" and "notice".
class Readout : public QFrame {
 public:
  explicit Readout(const ResultModel& results);

  /// Says why something that the user typed was not taken, until the results next change.
  void showRefusal(const std::string& refusal);

 protected:
  void changeEvent(QEvent* event) override;

 private:
  void restyle();
  void showNotice(const std::string& text, bool isError);

  const ResultModel* results_;
  bool isError_ = false;
  QLabel* notice_;
  QLabel* headline_;
  QLabel* details_;
  QLabel* comparison_;
};

}  // namespace warpdial::ui
