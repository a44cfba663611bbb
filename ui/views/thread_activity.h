// What each thread of the shown block does at the moment that the user has chosen.
#pragma once

#include "ui/model/scene.h"

namespace warpdial::ui {

enum class ThreadState : uint8_t {
  Active,
  Inactive,
  AtBarrier,
  Finished,
  Idle  ///< A lane that the block has no thread for.
};

struct ThreadActivity {
  std::vector<ThreadState> states;  ///< For each lane of each warp.
  std::string description;          ///< Such as "24 at work on line 9". Empty where no moment can be named.
  bool isOfRequest = false;         ///< The moment is the request in focus.
};

/// The moment is the step of the block, or else the chosen PTX instruction, the chosen line, or the request in focus.
ThreadActivity activityOf(const Scene& scene, const Focus& focus);

}  // namespace warpdial::ui
