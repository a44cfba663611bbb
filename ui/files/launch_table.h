// The table of a run's launches. A click, or Enter, makes one of them the experiment.
#pragma once

#include <QTreeView>

#include "ui/model/launch_rows.h"
#include "ui/model/program_model.h"

namespace warpdial::ui {

class LaunchTable : public QTreeView {
 public:
  explicit LaunchTable(ProgramModel& program);

  const LaunchRows& rows() const { return *rows_; }
  void showRun();
  /// The height at which it needs no scroll bar.
  int wholeHeight() const;

 protected:
  void keyPressEvent(QKeyEvent* event) override;
  bool viewportEvent(QEvent* event) override;

 private:
  void choose(const QModelIndex& place);
  void markShownLaunch();
  /// Changes the rows, and keeps the kernels that are open, and the place that is in sight.
  void changeRows(const std::function<void()>& change);

  ProgramModel* program_;
  LaunchRows* rows_;
  std::shared_ptr<const ProgramRun> run_;
  std::optional<uint64_t> marked_;
  std::map<std::string, bool> opened_;  ///< The kernels that the user has opened or closed.
};

}  // namespace warpdial::ui
