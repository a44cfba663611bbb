// Works out the expressions of an exercise: the launch and the data of a case, and the bounds of a goal.
#pragma once

#include "engine/exercise/exercise.h"

namespace warpdial {

/// One launch, with the names that the exercise gives its arguments, and no module yet.
Experiment experimentOfCase(const ExerciseCase& one);

struct GoalBounds {
  uint64_t least = 0;
  uint64_t most = UINT64_MAX;
};
GoalBounds boundsOfGoal(const ExerciseGoal& goal, const ExerciseCase& one, uint64_t solutionsCount);

/// An answer with all that the compiler is told. It can include only the toolkit's headers and the exercise's.
Program programOfAnswer(const Exercise& exercise, std::string source);

}  // namespace warpdial
