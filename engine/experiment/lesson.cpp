#include "engine/experiment/lesson.h"

#include "engine/base/error.h"

namespace warpdial {

LessonLink parseLessonLink(const Manifest& manifest, std::string_view target) {
  LessonLink link{.target = std::string(target), .settings = initialSettings(manifest)};
  for (const std::string_view assignment : split(target, ',')) {
    setKnob(manifest, assignment, link.settings);
    link.axis = findAxis(manifest, splitAssignment(assignment, "a link").first);
  }
  return link;
}

std::string renderLesson(const Manifest& manifest, const std::function<std::string(const LessonLink&)>& render) {
  const std::string middle = fmt::format("]({}", kLessonScheme);
  std::string rendered;
  std::string_view rest = manifest.lesson;
  for (size_t at = 0; (at = rest.find(middle)) != std::string_view::npos;) {
    const size_t open = rest.rfind('[', at);
    const size_t close = rest.find(')', at);
    if (open == std::string_view::npos || close == std::string_view::npos)
      fail("the lesson of {} has a broken link", manifest.id);
    LessonLink link = parseLessonLink(manifest, rest.substr(at + middle.size(), close - at - middle.size()));
    link.text = rest.substr(open + 1, at - open - 1);
    rendered.append(rest.substr(0, open)).append(render(link));
    rest.remove_prefix(close + 1);
  }
  return rendered.append(rest);
}

std::vector<LessonLink> lessonLinks(const Manifest& manifest) {
  std::vector<LessonLink> links;
  renderLesson(manifest, [&](const LessonLink& link) { return links.emplace_back(link).text; });
  return links;
}

}  // namespace warpdial
