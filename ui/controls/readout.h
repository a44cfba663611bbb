// The present point in figures, and any notice about it.
#pragma once

#include <QFrame>

#include "ui/scene.h"

class QLabel;

namespace warpdial::ui {

/// Its labels are named "headline", "details", "comparison" and "notice".
class Readout : public QFrame {
 public:
  Readout();

  /// `refusal` is why the controls' settings are not the ones in `scene`; it is empty if they are.
  void present(const Scene& scene, const std::string& refusal);

 protected:
  void changeEvent(QEvent* event) override;

 private:
  void restyle();
  void showNotice(const std::string& text, bool isError);

  bool isError_ = false;
  QLabel* notice_;
  QLabel* headline_;
  QLabel* details_;
  QLabel* comparison_;
};

}  // namespace warpdial::ui
