// The part of ExperimentModel that lets a lesson go on over a copy of its kernel.
#include "engine/experiment/course_link.h"
#include "ui/model/experiment_model.h"

namespace warpdial::ui {

std::shared_ptr<const Manifest> ExperimentModel::lessonKernel() const {
  if (const CourseLink* link = courseLinkOf(manifest())) return link->kernel;
  if (manifest().isUsersCode()) return nullptr;
  return settings_.manifest();
}

void ExperimentModel::followLesson(const Settings& values, const std::string& axis) {
  const auto kernel = lessonKernel();
  if (!kernel) return;
  const bool leavesCopy = manifest().isFile();
  if (leavesCopy) settings_.restore(kernel, values, axis);
  settings_.apply(values, axis);
  if (leavesCopy) Q_EMIT copySetAside();
}

}  // namespace warpdial::ui
