#include "engine/study/lesson_figures.h"

#include "engine/base/error.h"
#include "engine/experiment/lesson_steps.h"
#include "engine/measure/recording.h"

namespace warpdial {

LessonFigures lessonFigures(const Manifest& manifest) {
  const Profile& profile = defaultProfile();
  const auto recording = storedRecording(manifest, profile);
  if (!recording) return {};
  LessonFigures figures{.device = recording->device};
  for (const LessonLink& link : lessonLinks(manifest)) {
    const Settings settings = resolve(manifest, link.settings, profile);
    const Measurement measurement =
        recording->lookUp(manifest, settings, instantiate(manifest, settings, profile).shown().launch);
    std::string figure = "not recorded";
    if (measurement.status == Status::Wrong) figure = "wrong result";
    if (measurement.timing) figure = describeSpeed(manifest, *measurement.timing, link.axis.knob.id);
    figures.byTarget[link.target] = figure;
  }
  return figures;
}

std::string lessonWithFigures(const Manifest& manifest, const std::function<std::string(const LessonLink&)>& render) {
  const LessonFigures figures = lessonFigures(manifest);
  std::string text = renderLesson(manifest, [&](const LessonLink& link) {
    if (figures.device.empty()) return render(link);
    return fmt::format("{} ({})", render(link), figures.byTarget.at(link.target));
  });
  text = replaceLinks(text, [](const WrittenLink& link) { return std::string(link.text); });
  if (figures.device.empty()) return text;
  return fmt::format("{}\nThe figures were recorded on an {}.\n", text, figures.device);
}

}  // namespace warpdial
