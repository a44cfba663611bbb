// The verdict, what was not checked, and a card for each finding, with its fixes. A click on a card goes to its place.
#pragma once

#include <QScrollArea>

#include "ui/model/debug_model.h"
#include "ui/source/findings_page.h"

namespace warpdial::ui {

class FindingsView : public QScrollArea {
  Q_OBJECT

 public:
  FindingsView(ExperimentModel& experiment, DebugModel& debug);

  /// Does nothing where the present result has no such fix.
  void applyFix(size_t index) { applyRemedy({.label = {}, .detail = {}, .action = index}, *experiment_); }

 Q_SIGNALS:
  void copyWanted();

 protected:
  void showEvent(QShowEvent* event) override;

 private:
  /// Does nothing while it is hidden, or where the page is as it was.
  void refresh();
  QWidget* makeCard(const FindingsPage::Row& row);
  void goTo(size_t index);

  ExperimentModel* experiment_;
  DebugModel* debug_;
  FindingsPage page_;
  std::string problem_;  ///< It stands in place of the findings, until the next result.
};

}  // namespace warpdial::ui
