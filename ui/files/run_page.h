// A program's run: how it ended or how far it has got, its timeline, its table of launches, its findings and its
// output.
#pragma once

#include <QWidget>

#include "ui/files/launch_table.h"
#include "ui/files/run_findings.h"
#include "ui/files/run_output.h"
#include "ui/files/run_timeline.h"
#include "ui/shell/banners.h"
#include "ui/shell/widgets.h"

class QLabel;
class QProgressBar;
class QSplitter;

namespace warpdial::ui {

/// It follows the run only while it is in sight, so that a run costs the sliders nothing.
class RunPage : public QWidget {
 public:
  explicit RunPage(ProgramModel& program);

  LaunchTable& table() const { return *table_; }
  RunTimeline& timeline() const { return *timeline_; }
  RunFindings& findings() const { return *findings_; }
  RunOutput& output() const { return *output_; }

  bool eventFilter(QObject* watched, QEvent* event) override;

 protected:
  void showEvent(QShowEvent* event) override;

 private:
  void showRun();
  void showHeading();
  void showNotices();
  void shareHeight();

  ProgramModel* program_;
  Card* verdictCard_;
  Label* verdict_;
  QLabel* summary_;
  QProgressBar* progress_;
  Banners* notices_;
  RunTimeline* timeline_;
  QSplitter* sections_;
  LaunchTable* table_;
  RunFindings* findings_;
  RunOutput* output_;
  QWidget* filler_;
  bool userHasSized_ = false;
  // What the notices say.
  std::string staleNotice_;
  std::string launchNotice_;
};

}  // namespace warpdial::ui
