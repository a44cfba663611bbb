// Judging an answer in one call, and making answers of an exercise's own solution.
#pragma once

#include "engine/exercise/judge.h"
#include "tests/support/support.h"

namespace warpdial::testing {

inline const Exercise& exerciseNamed(std::string_view id) {
  const auto exercise = findExercise(builtInExercises(), id);
  if (!exercise) throw std::invalid_argument(std::string(id));
  return *exercise;
}

inline Judgement judged(std::string_view id, const std::string& source) {
  return judgeAnswer(exerciseNamed(id), source, sharedCompiler());
}

inline std::string solutionWith(std::string_view id, std::string_view from, std::string_view to) {
  const std::string& solution = exerciseNamed(id).solution;
  EXPECT_THAT(solution, HasSubstr(from));
  return replaceAll(solution, from, to);
}

/// An answer to `vector-add`. The body starts on line 3, and has the thread's number in `i`.
inline std::string addWith(std::string_view body) {
  return "__global__ void add(const float* a, const float* b, float* c, int n) {\n"
         "  int i = blockIdx.x * blockDim.x + threadIdx.x;\n" +
         std::string(body) + "\n}\n";
}

}  // namespace warpdial::testing
