// The part of ExperimentModel that lets a lesson go on over a copy of its kernel.
#include "engine/propose/catalogue_copy.h"
#include "ui/model/experiment_model.h"

namespace warpdial::ui {

std::shared_ptr<const Manifest> ExperimentModel::lessonKernel() const {
  if (!manifest().isUsersCode()) return settings_.manifest();
  const CourseLink* link = courseLinkOf(manifest());
  if (link == nullptr || !link->kernel) return nullptr;
  return settings_.onThisGpu(link->kernel);
}

void ExperimentModel::followLesson(const Settings& values, const std::string& axis) {
  const auto kernel = lessonKernel();
  if (!kernel) return;
  if (!manifest().isFile()) {
    settings_.apply(values, axis);
    return;
  }
  // A copy that has yet to compile has no knobs.
  std::optional<Settings> own;
  if (!manifest().ladder.empty()) own = settingsInCopy(manifest(), values, device_.profile());
  if (own) {
    settings_.apply(*own, axis);
    return;
  }
  settings_.restore(kernel, values, axis);
  settings_.apply(values, axis);
  Q_EMIT copySetAside();
}

}  // namespace warpdial::ui
