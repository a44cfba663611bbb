#include "engine/exercise/exercise.h"

#include "engine/base/error.h"
#include "engine/base/resources.h"
#include "engine/exercise/exercise_files.h"
#include "engine/experiment/course_folder.h"

namespace warpdial {
namespace {

void sortByPosition(Exercises::iterator first, Exercises::iterator last) {
  std::ranges::stable_sort(first, last, {}, [](const auto& exercise) { return exercise->position; });
}

Exercises readBuiltInExercises() {
  constexpr std::string_view kRoot = "exercises/";
  std::map<std::string, KernelFiles> folders;
  for (const Resource& file : allResources()) {
    if (!file.path.starts_with(kRoot)) continue;
    const std::string_view path = file.path.substr(kRoot.size());
    const size_t slash = path.find('/');
    folders[std::string(path.substr(0, slash))].emplace(path.substr(slash + 1), file.contents);
  }
  Exercises exercises;
  exercises.reserve(folders.size());
  for (const auto& [id, files] : folders) {
    Exercise exercise = exerciseOf(files, id, std::string(kRoot) + id);
    exercise.isBuiltIn = true;
    exercises.push_back(std::make_shared<const Exercise>(std::move(exercise)));
  }
  sortByPosition(exercises.begin(), exercises.end());
  return exercises;
}

}  // namespace

Exercises builtInExercises() {
  static const Exercises kExercises = readBuiltInExercises();
  return kExercises;
}

std::vector<std::string> addExerciseFolder(Exercises& exercises, const std::filesystem::path& folder) {
  const CourseFolder course = listCourseFolder(folder);
  const auto before = std::ssize(exercises);
  std::vector<std::string> problems;
  for (const std::filesystem::path& path : course.exercises) {
    try {
      Exercise exercise = exerciseOf(readCourseFolder(path, course.headers), path.filename().string(), path.string());
      const auto known = findExercise(exercises, exercise.id);
      std::error_code ignored;
      if (known && (known->isBuiltIn || !std::filesystem::equivalent(known->folder, path, ignored)))
        fail("{}: there is already an exercise '{}'. Give this one another id", path.string(), exercise.id);
      if (!known) exercises.push_back(std::make_shared<const Exercise>(std::move(exercise)));
    } catch (const Error& error) {
      problems.emplace_back(error.what());
    }
  }
  sortByPosition(exercises.begin() + before, exercises.end());
  return problems;
}

std::shared_ptr<const Exercise> findExercise(const Exercises& exercises, std::string_view id) {
  for (const auto& exercise : exercises) {
    if (exercise->id == id) return exercise;
  }
  return nullptr;
}

}  // namespace warpdial
