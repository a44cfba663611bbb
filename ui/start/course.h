// The catalogue and the exercises in the order in which they are taught.
#pragma once

#include "engine/exercise/exercise.h"
#include "engine/experiment/catalogue.h"

namespace warpdial::ui {

struct Chapter {
  std::string title;
  Catalogue kernels{};
  Exercises exercises{};
};

/// Chapters are in the order of their first kernels, and what names no chapter makes a last one. An exercise joins the
/// kernel that it follows. Users' own code is left out, and so is a saved copy of a kernel.
std::vector<Chapter> chaptersOf(const Catalogue& catalogue, const Exercises& exercises = {});

/// The whole catalogue: the chapters' kernels, and then those that they leave out.
Catalogue courseOrder(const Catalogue& catalogue);

/// The next kernel that has a lesson. Null at the course's end.
std::shared_ptr<const Manifest> kernelAfter(const Catalogue& catalogue, std::string_view id);

Exercises exercisesAfter(const Exercises& exercises, std::string_view kernel);

/// What the kernel's lesson sets out to answer.
std::string questionOf(const Manifest& kernel);

}  // namespace warpdial::ui
