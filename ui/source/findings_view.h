// What the trace found, in words, with the fixes that were found for it. A click on a line's number selects the line.
#pragma once

#include <QTextBrowser>

#include "ui/model/debug_model.h"

namespace warpdial::ui {

/// Its links are "line:N", "fix:INDEX" and "copy:".
class FindingsView : public QTextBrowser {
  Q_OBJECT

 public:
  FindingsView(ExperimentModel& experiment, DebugModel& debug);

 Q_SIGNALS:
  void copyWanted();

 protected:
  void changeEvent(QEvent* event) override;

 private:
  void follow(const QUrl& link);
  void showScene();
  /// Shows a problem in place of the findings, until the next result.
  void showProblem(const std::string& problem);
  void rewrite();
  void write();
  QString findingsHtml() const;
  QString fixesHtml(std::span<const Finding> findings, size_t index) const;
  QString searchHtml() const;

  ExperimentModel* experiment_;
  std::shared_ptr<const Result> result_;  ///< The result whose findings are shown.
  bool showsProblem_ = false;
};

}  // namespace warpdial::ui
