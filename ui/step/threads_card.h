// The table of a block's threads against their variables and the watched expressions.
#pragma once

#include "ui/model/models.h"
#include "ui/shell/widgets.h"

class QLineEdit;
class QMenu;

namespace warpdial::ui {

class ThreadTableView;

class ThreadsCard : public Card {
  Q_OBJECT

 public:
  explicit ThreadsCard(Models& models);

 private:
  void showStep();
  void showRefusal(const std::string& expression, const std::string& reason);
  void fillWatchMenu(QMenu& menu);

  DebugModel* debug_;
  const ResultModel* results_;
  Label* summary_;
  Label* whyNoVariables_;
  ThreadTableView* table_;
  QLineEdit* watch_;
  Label* refusal_;
};

}  // namespace warpdial::ui
