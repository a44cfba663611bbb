// The table of threads against values. Its present row is the chosen thread.
#pragma once

#include <QTableView>

#include "ui/model/debug_model.h"

namespace warpdial::ui {

class ThreadRows;

class ThreadTableView : public QTableView {
 public:
  explicit ThreadTableView(DebugModel& debug);

  /// Null shows the model's status in place of the rows.
  void showFrame(std::shared_ptr<const debug::StepFrame> frame);
  const ThreadRows& rows() const { return *rows_; }
  bool isChosen(int row) const { return row == static_cast<int>(debug_->chosenThread()); }

 protected:
  void paintEvent(QPaintEvent* event) override;
  void changeEvent(QEvent* event) override;
  void updateGeometries() override;
  void currentChanged(const QModelIndex& current, const QModelIndex& previous) override;

 private:
  void fitRows();
  void fitColumns();
  void followChosenThread();
  void noteRowsInSight();
  void clickHeader(int section);
  int firstRowInSight() const { return std::max(0, rowAt(0)); }
  int rowsInSight() const;

  DebugModel* debug_;
  ThreadRows* rows_;
  QWidget* corner_;
  bool isFollowing_ = false;
  int followedRow_ = -1;
  std::map<QString, int> widths_;  ///< By title. They only grow, so that columns stand still from step to step.
};

}  // namespace warpdial::ui
