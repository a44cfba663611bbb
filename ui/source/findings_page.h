// All that the list of findings says, as a plain value.
#pragma once

#include "ui/shell/widgets.h"
#include "ui/source/remedies.h"

namespace warpdial::ui {

struct FindingsPage {
  struct Row {
    size_t index = 0;  ///< Among the findings of Scene::checked.
    QString title{};
    QString kind{};   ///< "Error"
    QString place{};  ///< "lines 3, 5 and 9"
    QString message{};
    Tone tone = Tone::Plain;  ///< Plain for advice.
    std::vector<Remedy> remedies{};
    QString remark{};  ///< Why it has no remedy.
    bool offersCopy = false;

    bool operator==(const Row&) const = default;
  };

  QString headline{};
  Tone tone = Tone::Plain;
  QStringList verdict{};  ///< What was checked, and what was not.
  std::vector<Row> rows{};
  QStringList notes{};

  bool operator==(const FindingsPage&) const = default;
};

FindingsPage describeFindings(ExperimentModel& experiment);
/// For a file that did not open.
FindingsPage describeProblem(std::string_view problem);

}  // namespace warpdial::ui
