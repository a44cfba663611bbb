// An exercise: a task, a starter, and the launches and goals that an answer is judged by.
#pragma once

#include <filesystem>

#include "engine/experiment/manifest.h"

namespace warpdial {

enum class ExerciseKind : uint8_t { Write, Bug, Fast };
constexpr Names<ExerciseKind, 3> kExerciseKindNames{{"write", "bug", "fast"}};
constexpr Names<ExerciseKind, 3> kExerciseKindLabels{{"Write it", "Find the bug", "Make it fast"}};

/// One launch that an answer must get right.
struct ExerciseCase {
  std::string title{};                     ///< "n = 1,000"
  std::map<std::string, int64_t> sizes{};  ///< The names that the expressions use.
  // Expressions.
  Extents block{"1", "1", "1"};
  Extents grid{"1", "1", "1"};
  std::string sharedBytes = "0";
  std::vector<ArgumentSpec> arguments{};  ///< By the names that the exercise's signature has.
};

struct ExerciseGoal {
  std::string title{};  ///< "Every store is coalesced"
  std::string count{};  ///< The name of a row of kWorkMeasures.
  // Expressions over the sizes of the case, and the count of the `solution`. Either may be empty.
  std::string atMost{};
  std::string atLeast{};
  size_t caseIndex = 0;  ///< The case that it is counted on.
};

struct Exercise {
  std::string id{};
  std::string title{};
  ExerciseKind kind = ExerciseKind::Write;
  std::string chapter{};             ///< As in a kernel's manifest. It may be empty.
  std::string follows{};             ///< The id of the kernel whose lesson prepares for it. It may be empty.
  int position = 0;                  ///< Its order among the exercises.
  std::string task{};                ///< Markdown, of a few sentences.
  std::vector<std::string> hints{};  ///< Markdown, from the gentlest to the most telling.
  std::vector<std::string> views{};  ///< The plots that the window opens on. Empty for the usual ones.
  std::string starter{};
  std::string solution{};

  std::string kernel{};                   ///< The name of the function that is asked for.
  std::string signature{};                ///< "__global__ void add(const float* a, …)"
  std::vector<std::string> parameters{};  ///< Their names in the signature.
  std::vector<std::string> scratch{};     ///< Buffers that an answer may leave in any state.
  std::vector<ExerciseCase> cases{};
  size_t shownCase = 0;  ///< The one that the window's pictures start on.
  std::vector<ExerciseGoal> goals{};
  std::optional<double> tolerance{};
  std::map<std::string, std::string> headers{};  ///< Those that an answer may include, by name.
  bool isBuiltIn = false;
  std::string folder{};  ///< Where it was read from, for messages.
};

/// In the order of the course: the built-in ones first, and each folder's by their positions.
using Exercises = std::vector<std::shared_ptr<const Exercise>>;

Exercises builtInExercises();

/// Adds the exercises of a teacher's folder, which may have none. Returns why any were left out.
std::vector<std::string> addExerciseFolder(Exercises& exercises, const std::filesystem::path& folder);

/// The exercise with this id, or null.
std::shared_ptr<const Exercise> findExercise(const Exercises& exercises, std::string_view id);

/// An answer as a file of the user's own that has no path yet, with the launch and the data of one case. It is sealed
/// and compiled as the judge does it, so its pictures have the judge's counts. Its arguments have the names that
/// `source` gives the parameters, so it must be made again after an edit.
FileRequest requestOfAnswer(const Exercise& exercise, std::string source, size_t caseIndex);

}  // namespace warpdial
