// A kernel's lesson: Markdown whose links, such as [pad it](set:memory=shared,padding=1), set the knobs.
#pragma once

#include <functional>
#include <string>
#include <vector>

#include "engine/experiment/axis.h"

namespace warpdial {

constexpr std::string_view kLessonScheme = "set:";

/// The default settings with the link's assignments. The last of them names the axis of the curve.
struct LessonLink {
  std::string text;
  std::string target;  ///< Without the scheme.
  Settings settings;
  Axis axis;
};

LessonLink parseLessonLink(const Manifest& manifest, std::string_view target);
std::vector<LessonLink> lessonLinks(const Manifest& manifest);

/// The lesson, with each link replaced by what `render` makes of it.
std::string renderLesson(const Manifest& manifest, const std::function<std::string(const LessonLink&)>& render);

}  // namespace warpdial
