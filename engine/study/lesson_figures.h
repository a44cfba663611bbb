// Puts the recorded figure after each link of a lesson, so that a lesson never states a number of its own.
#pragma once

#include "engine/experiment/lesson.h"

namespace warpdial {

struct LessonFigures {
  std::string device{};  ///< That they were recorded on. Empty where the kernel has no recording, and so no figures.
  std::map<std::string, std::string, std::less<>> byTarget{};  ///< "1,508 GB/s", or why there is no such figure.
};

/// Fails for a link that the kernel cannot follow.
LessonFigures lessonFigures(const Manifest& manifest);

/// The lesson for a terminal. `render` gives a link that sets knobs, and the other links become plain text. A closing
/// line names the GPU of the figures.
std::string lessonWithFigures(const Manifest& manifest, const std::function<std::string(const LessonLink&)>& render);

}  // namespace warpdial
