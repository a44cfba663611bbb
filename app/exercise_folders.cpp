#include "app/exercise_folders.h"

#include <cstdio>

#include "engine/base/error.h"
#include "engine/experiment/catalogue.h"

namespace warpdial::app {

Exercises exercisesFor(const Options& options) {
  Exercises exercises = builtInExercises();
  std::vector<std::string> problems;
  for (const std::string& folder : options.kernelFolders)
    std::ranges::move(addExerciseFolder(exercises, folder), std::back_inserter(problems));
  for (const std::filesystem::path& folder : standingKernelFolders()) {
    try {
      std::ranges::move(addExerciseFolder(exercises, folder), std::back_inserter(problems));
    } catch (const Error& error) {
      problems.emplace_back(error.what());
    }
  }
  for (const std::string& problem : problems) fmt::print(stderr, "warpdial: left out of the exercises: {}\n", problem);
  return exercises;
}

}  // namespace warpdial::app
