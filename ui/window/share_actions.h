// Exports, reports and copied pictures. It first has measured whatever the views that are out of sight need.
#pragma once

#include <QWidget>

#include "ui/model/experiment_model.h"
#include "ui/views/view_table.h"

namespace warpdial::ui {

class ExportDialog;

class ShareActions : public QObject {
  Q_OBJECT

 public:
  /// A report has the views that are in sight, besides its usual ones.
  ShareActions(ExperimentModel& experiment, QWidget& window, std::function<std::vector<View>()> inSight);

  ExportDialog& exportDialog();
  void exportView(View view);
  void copyPicture(View view);
  // On failure, each of these tells the user why and returns false.
  bool saveReport(const std::string& path);
  bool saveReportAs();

 Q_SIGNALS:
  /// "Copied: Bank conflicts", to be shown for a moment.
  void done(const QString& message);

 private:
  /// Waits, with a progress dialog, until the scene has all that those views need. Absent if the user cancels.
  std::optional<Scene> gather(const std::vector<View>& views, QWidget* parent);

  ExperimentModel* experiment_;
  QWidget* window_;
  std::function<std::vector<View>()> inSight_;
  ExportDialog* exportDialog_ = nullptr;
};

}  // namespace warpdial::ui
