// What the trace found, in words, with the fixes that were found for it. A click on a line's number selects the line.
#pragma once

#include <QTextBrowser>

#include "engine/fix/fixes.h"
#include "ui/scene.h"

namespace warpdial::ui {

/// Its links are "line:N", "fix:INDEX" and "copy:".
class FindingsView : public QTextBrowser {
 public:
  FindingsView();

  void present(const Scene& scene);
  /// For the result that is shown.
  void showFixes(std::vector<Fix> fixes);
  const std::optional<std::vector<Fix>>& fixes() const { return fixes_; }
  /// No fixes will come for the result that is shown.
  void stopLooking();

  /// In place of the findings, until the next result.
  void showProblem(const std::string& problem);

  std::function<void(const Selection&)> onSelect;
  std::function<void(const Fix&)> onApply;
  std::function<void()> onCopy;

 protected:
  void changeEvent(QEvent* event) override;

 private:
  void follow(const QUrl& link);
  void write();
  QString fixesHtml() const;

  Scene scene_;
  bool showsProblem_ = false;
  std::optional<std::vector<Fix>> fixes_;
};

}  // namespace warpdial::ui
