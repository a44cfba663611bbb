// What an exercise's solution computes and costs, against which any number of answers are marked.
#pragma once

#include "engine/exercise/case_launch.h"
#include "engine/exercise/case_run.h"
#include "engine/exercise/judge.h"

namespace warpdial {

class MarkingScheme {
 public:
  /// Runs the solution, and fails where that has a fault or misses a goal. The exercise must outlive this.
  MarkingScheme(const Exercise& exercise, const KernelCompiler& compile, const std::stop_token& stop = {});

  /// Several threads may call it at once.
  Judgement mark(const std::string& source, const KernelCompiler& compile, const std::stop_token& stop = {}) const;

  /// The judgement of an answer that could not be tried at all.
  Judgement refuse(const AnswerFault& fault) const;

 private:
  void solve(const KernelCompiler& compile, const std::stop_token& stop);
  Judgement untried() const;
  std::vector<CaseRun> markCases(const AnswerBuild& build, Judgement& judgement, const std::stop_token& stop) const;
  void markGoals(const std::vector<CaseRun>& runs, Judgement& judgement, const std::stop_token& stop) const;

  const Exercise* exercise_;
  const Profile* profile_;
  std::vector<WantedParameter> parameters_;
  std::vector<CaseRun> solutionRuns_;
  std::vector<GoalBounds> bounds_;
};

/// A stranger's text, fit for one line of a table: with no control characters, and of a bounded length.
std::string asOneLine(std::string_view text);

}  // namespace warpdial
