// The answer: the present point's speed and its change against the pin or, in Step, the block and the pass.
#pragma once

#include <QTimer>

#include "ui/model/debug_model.h"
#include "ui/shell/widgets.h"

namespace warpdial::ui {

/// A timing usually follows its pictures within this many milliseconds. To say "Measuring…" sooner would flicker.
constexpr int kFlickerMilliseconds = 120;

/// Its labels are named "headline", "details" and "comparison".
class Readout : public QWidget {
 public:
  Readout(const ResultModel& results, const DebugModel& debug);

 private:
  void showSoon();
  void showNow();
  void showTexts(const std::string& headline, const std::string& details, const std::string& comparison = {});

  const ResultModel* results_;
  const DebugModel* debug_;
  Label* headline_;
  Label* details_;
  Label* comparison_;
  QTimer patience_;
};

}  // namespace warpdial::ui
