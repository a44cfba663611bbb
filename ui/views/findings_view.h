// What the trace found, in words. A click selects the line.
#pragma once

#include <QListWidget>
#include <functional>

#include "ui/scene.h"

namespace warpdial::ui {

class FindingsView : public QListWidget {
 public:
  FindingsView();
  void present(const Scene& scene);

  std::function<void(const Selection&)> onSelect;

 private:
  Scene scene_;
};

}  // namespace warpdial::ui
