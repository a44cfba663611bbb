// A progress bar and a Cancel button, which appear once work has gone on for half a second.
#pragma once

#include <QElapsedTimer>
#include <QTimer>
#include <QWidget>
#include <functional>
#include <optional>

class QProgressBar;

namespace warpdial::ui {

class Activity : public QWidget {
 public:
  Activity();

  /// Something new was asked for.
  void begin();

  std::function<bool()> isBusy;
  /// Done and in all; 0 in all where that is not known.
  std::function<std::pair<int, int>()> progress;
  std::function<void()> onCancel;

 private:
  void poll();

  QProgressBar* bar_;
  QTimer polling_;
  QElapsedTimer since_;
};

}  // namespace warpdial::ui
