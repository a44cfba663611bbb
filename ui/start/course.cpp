#include "ui/start/course.h"

#include "engine/experiment/lesson_steps.h"

namespace warpdial::ui {
namespace {

/// It is added if it is new.
Chapter& chapterTitled(std::vector<Chapter>& chapters, const std::string& title) {
  const auto found = std::ranges::find(chapters, title, &Chapter::title);
  if (found != chapters.end()) return *found;
  return chapters.emplace_back(Chapter{.title = title});
}

}  // namespace

std::vector<Chapter> chaptersOf(const Catalogue& catalogue, const Exercises& exercises) {
  Catalogue kernels = catalogue;
  std::erase_if(kernels, [&](const auto& kernel) {
    return kernel->isUsersCode() || findKernel(catalogue, kernel->id) != kernel;
  });
  // A kernel with no position comes after those that have one.
  std::ranges::stable_sort(kernels, {},
                           [](const auto& kernel) { return std::pair(kernel->position == 0, kernel->position); });
  std::vector<Chapter> chapters;
  for (const auto& kernel : kernels) chapterTitled(chapters, kernel->chapter).kernels.push_back(kernel);
  for (const auto& exercise : exercises) {
    const auto kernel = findKernel(kernels, exercise->follows);
    chapterTitled(chapters, kernel ? kernel->chapter : exercise->chapter).exercises.push_back(exercise);
  }
  const auto untitled = std::ranges::stable_partition(chapters, [](const Chapter& one) { return !one.title.empty(); });
  for (Chapter& chapter : untitled) chapter.title = chapter.kernels.empty() ? "More exercises" : "More kernels";
  return chapters;
}

Catalogue courseOrder(const Catalogue& catalogue) {
  Catalogue ordered;
  for (const Chapter& chapter : chaptersOf(catalogue)) std::ranges::copy(chapter.kernels, std::back_inserter(ordered));
  for (const auto& kernel : catalogue) {
    if (std::ranges::count(ordered, kernel) == 0) ordered.push_back(kernel);
  }
  return ordered;
}

std::shared_ptr<const Manifest> kernelAfter(const Catalogue& catalogue, std::string_view id) {
  bool isPast = false;
  for (const Chapter& chapter : chaptersOf(catalogue)) {
    for (const auto& kernel : chapter.kernels) {
      if (isPast && !trim(kernel->lesson).empty()) return kernel;
      isPast = isPast || kernel->id == id;
    }
  }
  return nullptr;
}

Exercises exercisesAfter(const Exercises& exercises, std::string_view kernel) {
  Exercises following = exercises;
  std::erase_if(following, [&](const auto& exercise) { return exercise->follows != kernel; });
  return following;
}

std::string questionOf(const Manifest& kernel) {
  const std::vector<LessonStep> steps = lessonSteps(kernel);
  // A step that has no heading takes the kernel's title, which is no question.
  if (!steps.empty() && steps.front().heading != kernel.title) return steps.front().heading;
  if (!kernel.summary.empty()) return kernel.summary;
  return fmt::format("What does {} do?", kernel.title);
}

}  // namespace warpdial::ui
