// One moment of a stepped block as a plain value, which any thread may keep and draw.
#pragma once

#include "engine/debug/motion.h"

namespace warpdial::debug {

struct StepFrame {
  std::shared_ptr<const Timeline> timeline;
  uint64_t block = 0;
  Moment moment = 0;
  unsigned thread = 0;              ///< The chosen one.
  std::vector<ThreadPlace> places;  ///< For each thread.
  Motion motion;
};

}  // namespace warpdial::debug
