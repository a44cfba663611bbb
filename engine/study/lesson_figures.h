// Puts the recorded figure after each link of a lesson, so that a lesson never states a number of its own.
#pragma once

#include "engine/experiment/lesson.h"

namespace warpdial {

/// `render` gives the link itself. A closing line names the GPU of the figures.
std::string lessonWithFigures(const Manifest& manifest, const std::function<std::string(const LessonLink&)>& render);

}  // namespace warpdial
