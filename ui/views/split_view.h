// Which views a pin splits into before and after, and the scene for each half.
#pragma once

#include "ui/model/split_scene.h"
#include "ui/views/view_table.h"

namespace warpdial::ui {

inline FocusRule focusRuleOf(View view) {
  if (view == View("banks")) return &Scene::sharedFocus;
  if (view == View("sectors")) return &Scene::globalFocus;
  return &Scene::focus;
}

/// Absent where the view is drawn once: with no pin, with no change since, or because it shows the pin in another way.
inline std::optional<SplitScene> splitFor(View view, const Scene& scene) {
  if (!view.isSplitByPin()) return std::nullopt;
  return splitAtPin(scene, focusRuleOf(view));
}

}  // namespace warpdial::ui
