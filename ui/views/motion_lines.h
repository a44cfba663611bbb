// The lines of the picture of memory, from read to written elements.
#pragma once

#include "ui/views/motion_layout.h"

namespace warpdial::ui {

struct MotionLines {
  struct Bold {
    QPolygonF points;
    bool isEarlier = false;  ///< It shows where a source of the chosen thread's came from.
    bool isDashed = false;
  };

  std::array<QVector<QLineF>, 3> thin{};  ///< For each Tense.
  std::vector<Bold> bold{};
  bool isThinnedOut = false;  ///< Some were left out, where all of them would have made a solid band.
};

MotionLines traceMotionLines(const debug::Motion& motion, const MotionLayout& layout, MotionSizes sizes);

}  // namespace warpdial::ui
