// An exercise's cases and goals, each a pill that says how it stands. They go on in further rows where they must.
#pragma once

#include "engine/exercise/judge.h"
#include "ui/shell/widgets.h"

namespace warpdial::ui {

class MarkRow : public QWidget {
  Q_OBJECT

 public:
  /// `shown` is the index of the mark whose launch is in the pictures, if any.
  void setMarks(const std::vector<Mark>& marks, std::optional<size_t> shown);
  /// Places the pills, and takes the height that they need.
  void fitInto(int width);

 Q_SIGNALS:
  void pressed(size_t index);

 protected:
  void paintEvent(QPaintEvent* event) override;

 private:
  std::vector<QPushButton*> pills_;
  std::optional<size_t> shown_;
};

}  // namespace warpdial::ui
