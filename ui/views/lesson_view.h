// The kernel's lesson. Its links set the controls.
#pragma once

#include <QTextBrowser>
#include <functional>

#include "ui/model/experiment_model.h"

namespace warpdial::ui {

class LessonView : public QTextBrowser {
 public:
  explicit LessonView(ExperimentModel& experiment);
  /// A lesson may come from a stranger, so its images are not read from anywhere.
  QVariant loadResource(int /*type*/, const QUrl& /*name*/) override { return QByteArray(""); }

 protected:
  void changeEvent(QEvent* event) override;

 private:
  void write();
  std::shared_ptr<const Manifest> manifest_;
};

}  // namespace warpdial::ui
