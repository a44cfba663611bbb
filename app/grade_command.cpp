// `grade`.
#include "app/commands.h"
#include "app/exercise_folders.h"
#include "app/json_output.h"
#include "app/output_paths.h"
#include "engine/base/encoding.h"
#include "engine/base/table.h"
#include "engine/exercise/grading.h"
#include "engine/exercise/marking_scheme.h"
#include "engine/experiment/course_folder.h"
#include "engine/platform/files.h"

namespace warpdial::app {
namespace {

constexpr Names<Mark::State, 3> kMarkStateNames{{"passed", "failed", "not-tried"}};

std::shared_ptr<const Exercise> exerciseToGrade(const Options& options) {
  const Exercises exercises = exercisesFor(options);
  if (auto exercise = findExercise(exercises, options.target)) return exercise;
  std::vector<std::string> ids;
  ids.reserve(exercises.size());
  for (const auto& exercise : exercises) ids.push_back(exercise->id);
  fail("'{}' is not an exercise ({}). --kernels FOLDER adds a teacher's", options.target, join(ids, ", "));
}

/// It fails before the class is graded, not after.
void checkMarksFile(const Options& options, const Exercise& exercise) {
  std::vector<std::string> inputs = options.submissions;
  if (!exercise.isBuiltIn) {
    for (const auto& [name, bytes] : readCourseFolder(exercise.folder, {}))
      inputs.push_back(exercise.folder + '/' + name);
  }
  checkOutputPath(inputs, "--csv", options.csv);
  std::error_code ignored;
  const std::filesystem::path path = std::filesystem::absolute(options.csv, ignored);
  if (std::filesystem::is_directory(path, ignored)) fail("cannot write {}: it is a folder", options.csv);
  if (!std::filesystem::is_directory(path.parent_path(), ignored))
    fail("cannot write {}: its folder does not exist", options.csv);
}

std::string messageWithLine(const Judgement& judgement) {
  if (judgement.line == 0) return judgement.message;
  return fmt::format("Line {}: {}", judgement.line, judgement.message);
}

Json lineOrNull(int line) {
  if (line == 0) return nullptr;
  return line;
}

Json marksJson(const std::vector<Mark>& marks) {
  Json all = Json::array();
  for (const Mark& mark : marks) {
    all.push_back({{"title", mark.title},
                   {"state", kMarkStateNames[mark.state]},
                   {"message", textOrNull(mark.message)},
                   {"line", lineOrNull(mark.line)}});
  }
  return all;
}

Json gradesJson(const Options& options, const std::vector<Judgement>& judgements) {
  Json json = newDocument();
  json["exercise"] = options.target;
  for (size_t i = 0; i < judgements.size(); ++i) {
    const Judgement& judgement = judgements[i];
    json["submissions"].push_back({{"file", options.submissions[i]},
                                   {"passed", judgement.passed},
                                   {"message", messageWithLine(judgement)},
                                   {"line", lineOrNull(judgement.line)},
                                   {"cases", marksJson(judgement.cases)},
                                   {"goals", marksJson(judgement.goals)}});
  }
  return json;
}

std::string gradesCsv(const Options& options, const std::vector<Judgement>& judgements) {
  const auto passedAmong = [](const std::vector<Mark>& marks) {
    return std::ranges::count(marks, Mark::State::Passed, &Mark::state);
  };
  Table table{{"file", "passed", "message", "cases_passed", "cases", "goals_met", "goals"}};
  for (size_t i = 0; i < judgements.size(); ++i) {
    const Judgement& one = judgements[i];
    table.push_back(rowOf(convertedToUtf8(options.submissions[i]), one.passed, messageWithLine(one),
                          passedAmong(one.cases), one.cases.size(), passedAmong(one.goals), one.goals.size()));
  }
  return toCsv(table);
}

std::string gradesText(const Options& options, const std::vector<Judgement>& judgements) {
  Table table{{"file", "result", "message"}};
  for (size_t i = 0; i < judgements.size(); ++i) {
    table.push_back({asOneLine(options.submissions[i]), judgements[i].passed ? "passed" : "failed",
                     messageWithLine(judgements[i])});
  }
  return fmt::format("{}\n{} of {} passed\n", alignColumns(table),
                     std::ranges::count_if(judgements, &Judgement::passed), counted(judgements.size(), "file"));
}

}  // namespace

int gradeCommand(const Options& options) {
  const auto exercise = exerciseToGrade(options);
  if (!options.csv.empty()) checkMarksFile(options, *exercise);
  const std::vector<Judgement> judgements = gradeFiles(*exercise, options.submissions);
  if (options.json) {
    print(gradesJson(options, judgements));
  } else {
    fmt::print("{}", gradesText(options, judgements));
  }
  if (!options.csv.empty()) writeFile(options.csv, gradesCsv(options, judgements));
  return exitStatus(!std::ranges::all_of(judgements, &Judgement::passed));
}

}  // namespace warpdial::app
