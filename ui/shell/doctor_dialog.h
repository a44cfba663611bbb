// What `warpdial doctor` says, with its offer to install NVRTC.
#pragma once

#include <QDialog>

#include "engine/explore/latest_worker.h"
#include "engine/setup/doctor.h"

class QProgressBar;
class QPushButton;
class QTextBrowser;

namespace warpdial::ui {

class DoctorDialog : public QDialog {
 public:
  explicit DoctorDialog(QWidget* parent);

  void examine();

  std::function<void()> onInstalled;

 private:
  void present(const Diagnosis& diagnosis, const QString& outcome);
  void install();
  void setBusy(bool busy);

  QTextBrowser* text_;
  QProgressBar* progress_;
  QPushButton* install_;
  QPushButton* close_;
  int wheelMajor_ = 0;
  LatestWorker worker_;
};

}  // namespace warpdial::ui
