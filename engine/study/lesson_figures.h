// The figure after each link of a lesson, on the chosen GPU, so that a lesson never states a speed of its own.
#pragma once

#include "engine/experiment/lesson.h"
#include "engine/measure/benchmarker.h"

namespace warpdial {

struct LessonFigure {
  std::string text{};  ///< "1,508 GB/s", "est. 240 GB/s" or "wrong result". Empty where nothing can be said.
  std::optional<Origin> origin{};
};

struct LessonFigures {
  Profile gpu{};
  std::map<std::string, LessonFigure, std::less<>> byTarget{};

  // Where the figures in that part of the lesson are from. Empty if it has none.
  std::string originSentence(std::string_view markdown) const;  ///< "The figures were recorded on an NVIDIA H200."
  std::string originWords(std::string_view markdown) const;     ///< "estimated for the T4"
};

LessonFigure figureOf(const Manifest& manifest, const LessonLink& link, const Measurement& measurement);

/// The key under which a recording or a store has the link's point. Fails where the GPU cannot take its settings.
Recording::Key keyOfLink(const Manifest& manifest, const LessonLink& link, const Profile& profile);

/// Only those that the kernel's own recording of that GPU has. It compiles and traces nothing.
LessonFigures recordedFigures(const Manifest& manifest, const Profile& profile);

/// Measured if the benchmarker has a GPU, and otherwise recorded or estimated.
LessonFigure obtainFigure(const std::shared_ptr<const Manifest>& manifest, const LessonLink& link,
                          Benchmarker& benchmarker, const std::stop_token& stop = {});

/// The lesson for a terminal. `render` gives a link that sets knobs, and the other links become plain text. A closing
/// line says where the figures are from.
std::string lessonWithFigures(const Manifest& manifest, const LessonFigures& figures,
                              const std::function<std::string(const LessonLink&)>& render);

}  // namespace warpdial
