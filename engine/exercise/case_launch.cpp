#include "engine/exercise/case_launch.h"

#include <cmath>

#include "engine/base/error.h"

namespace warpdial {
namespace {

/// Evaluates the sides, and defines them as "block.x" and so on.
Dim3 defineSides(Scope& scope, const Extents& sides, const std::string& name) {
  Dim3 extent;
  for (unsigned axis = 0; axis < 3; ++axis) {
    const std::string side = name + '.' + kAxisNames[axis];
    const uint64_t value = scope.count(sides[axis], side);
    if (value == 0 || value > INT32_MAX) fail("{} must be from 1 to {}, not {}", side, grouped(INT32_MAX), value);
    extent[axis] = static_cast<uint32_t>(value);
    scope.define(side, static_cast<double>(value));
  }
  return extent;
}

Launch defineCase(Scope& scope, const ExerciseCase& one) {
  for (const auto& [name, size] : one.sizes) scope.define(name, static_cast<double>(size));
  Launch launch;
  launch.block = defineSides(scope, one.block, "block");
  scope.define("block.threads", static_cast<double>(launch.block.count()));
  launch.grid = defineSides(scope, one.grid, "grid");
  launch.sharedBytes = scope.count(one.sharedBytes, "shared memory");
  return launch;
}

}  // namespace

Experiment experimentOfCase(const ExerciseCase& one) {
  Scope scope;
  Experiment experiment;
  LaunchStep step;
  step.launch = defineCase(scope, one);
  step.arguments = evaluateArguments(one.arguments, scope, experiment);
  experiment.steps.emplace_back(std::move(step));
  // An output starts as cudaMalloc leaves it, so reading it before writing it is a fault.
  for (Buffer& buffer : experiment.buffers) {
    if (buffer.rule.fill == Fill::Poison && buffer.bytes() > 0) buffer.unwritten = {{.end = buffer.bytes()}};
  }
  return experiment;
}

GoalBounds boundsOfGoal(const ExerciseGoal& goal, const ExerciseCase& one, uint64_t solutionsCount) {
  Scope scope;
  defineCase(scope, one);
  scope.define("solution", static_cast<double>(solutionsCount));
  GoalBounds bounds;
  if (!goal.atLeast.empty()) bounds.least = scope.count(fmt::format("ceil({})", goal.atLeast), "at_least");
  if (!goal.atMost.empty()) bounds.most = scope.count(fmt::format("floor({})", goal.atMost), "at_most");
  return bounds;
}

Program programOfAnswer(const Exercise& exercise, std::string source) {
  return {.fileName = exercise.id + ".cu",
          .source = std::move(source),
          .kernel = exercise.kernel,
          .headers = exercise.headers,
          .compiler = CompilerKind::Nvrtc,
          .isolated = true};
}

}  // namespace warpdial
