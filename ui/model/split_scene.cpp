#include "ui/model/split_scene.h"

namespace warpdial::ui {

std::optional<SplitScene> splitAtPin(const Scene& scene) {
  if (!scene.before || scene.before->result == scene.result) return std::nullopt;
  SplitScene split{.before = *scene.before, .after = scene};
  split.before.caption = "Before";
  split.after.caption = "After";
  return split;
}

}  // namespace warpdial::ui
