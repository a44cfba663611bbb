// The GPU's own counters beside the traced ones.
#pragma once

#include <QWidget>

#include "engine/explore/computed.h"

class QPushButton;
class QTextBrowser;

namespace warpdial::ui {

class CountersView : public QWidget {
 public:
  CountersView();

  /// The counters of an earlier launch must not stay on screen.
  void forget();
  void present(const Validation& validation);

  std::function<void()> onRead;

 private:
  QPushButton* read_;
  QTextBrowser* text_;
};

}  // namespace warpdial::ui
