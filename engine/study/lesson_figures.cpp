#include "engine/study/lesson_figures.h"

#include "engine/base/error.h"
#include "engine/measure/recording.h"

namespace warpdial {

std::string lessonWithFigures(const Manifest& manifest, const std::function<std::string(const LessonLink&)>& render) {
  const Profile& profile = defaultProfile();
  const auto recording = storedRecording(manifest, profile);
  if (!recording) return renderLesson(manifest, render);
  const std::string text = renderLesson(manifest, [&](const LessonLink& link) {
    const Settings settings = resolve(manifest, link.settings, profile);
    const Measurement measurement =
        recording->lookUp(manifest, settings, instantiate(manifest, settings, profile).shown().launch);
    std::string figure = "not recorded";
    if (measurement.status == Status::Wrong) figure = "wrong result";
    if (measurement.timing) figure = describeSpeed(manifest, *measurement.timing, link.axis.knob.id);
    return fmt::format("{} ({})", render(link), figure);
  });
  return fmt::format("{}\nThe figures were recorded on an {}.\n", text, recording->device);
}

}  // namespace warpdial
