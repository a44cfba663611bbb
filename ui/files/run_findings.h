// What was found in a program: why it could not be built, the faults of its host code and of its launches, and notes.
#pragma once

#include <QTextBrowser>

#include "ui/model/program_model.h"

namespace warpdial::ui {

/// Its links are "place:N", for the Nth line that it names, "launch:INDEX", and "moment:N", for the Nth fault that can
/// be stepped to.
class RunFindings : public QTextBrowser {
 public:
  explicit RunFindings(ProgramModel& program);

  void showRun();
  bool isEmpty() const { return html_.isEmpty(); }
  /// The height at which it needs no scroll bar, if it is that wide.
  int wholeHeight(int width) const;

 protected:
  void changeEvent(QEvent* event) override;

 private:
  QString linkTo(const SourcePlace& place);
  QString findingHtml(const Finding& finding, const std::string& file);
  QString problemHtml();
  QString hostHtml(const ProgramRun& run);
  QString launchesHtml(const ProgramRun& run);

  ProgramModel* program_;
  std::vector<SourcePlace> places_;
  std::vector<std::pair<uint64_t, Finding>> moments_;  ///< Each with its launch.
  QString html_;
};

}  // namespace warpdial::ui
