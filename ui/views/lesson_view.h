// The kernel's lesson. Its links set the controls.
#pragma once

#include <QTextBrowser>
#include <functional>

#include "engine/experiment/lesson.h"

namespace warpdial::ui {

class LessonView : public QTextBrowser {
 public:
  LessonView();
  void present(const std::shared_ptr<const Manifest>& manifest);

  std::function<void(const LessonLink&)> onFollow;

 private:
  std::shared_ptr<const Manifest> manifest_;
};

}  // namespace warpdial::ui
