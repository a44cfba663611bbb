// Reading a teacher's exercise, and what is said of a faulty one.
#include "engine/exercise/exercise_files.h"

#include <random>

#include "engine/exercise/kernel_head.h"
#include "engine/experiment/json.h"
#include "tests/engine/answers.h"

namespace warpdial::testing {
namespace {

class ExerciseFiles : public ::testing::Test {
 protected:
  Exercise read() const {
    return exerciseOf({{"exercise.json", json.dump()},
                       {"starter.cu", "__global__ void twice(int* x, int n) {}"},
                       {"solution.cu", solution},
                       {"index.cuh", "#define INDEX (blockIdx.x * blockDim.x + threadIdx.x)\n"},
                       {"secret.cuh", "#define SECRET 2\n"}},
                      "twice", "folder");
  }
  Judgement judge(const std::string& source) const { return judgeAnswer(read(), source, sharedCompiler()); }

  std::string solution = R"(#include "index.cuh"
    __constant__ int factor[1];
    __global__ void __launch_bounds__(64) twice(int* x, /* the length */
                                                int n) { if (INDEX < n) x[INDEX] *= factor[0]; })";
  Json json = Json::parse(R"json({
    "task": "Double it.", "headers": ["index.cuh"], "block": [32], "grid": ["ceil(n / block.x)"],
    "arguments": {"n": "n", "x": "i32[n]", "factor": "i32[1]:2"},
    "cases": [{"sizes": {"n": 1000}}, {"sizes": {"n": 40}, "block": [64], "shown": true}],
    "goals": [{"title": "Lean", "count": "sectors", "at_most": "solution"}]
  })json");
};

TEST_F(ExerciseFiles, TheSignatureComesFromTheSolutionAndTheTitlesFromTheSizes) {
  const Exercise exercise = read();
  EXPECT_EQ(exercise.signature, "__global__ void __launch_bounds__(64) twice(int* x, int n)");
  EXPECT_THAT(exercise.parameters, ElementsAre("x", "n"));
  EXPECT_THAT(exercise.cases,
              ElementsAre(Field(&ExerciseCase::title, "n = 1,000"), Field(&ExerciseCase::title, "n = 40, block 64")));
  EXPECT_EQ(judge(solution).goals.at(0).message, "Sectors touched: 10. The goal is at most 10.");
}

TEST_F(ExerciseFiles, AnAnswerMayIncludeOnlyTheHeadersThatAreListed) {
  EXPECT_THAT(judge("#include \"secret.cuh\"\n" + replaceAll(solution, "factor[0]", "SECRET")).message,
              AllOf(HasSubstr("\"SECRET\" is undefined"), HasSubstr("secret.cuh was not read")));
}

TEST_F(ExerciseFiles, AMistakeIsNamed) {
  const Json sound = json;
  for (const auto& [pointer, value, words] : std::vector<std::tuple<std::string, Json, std::string>>{
           {"/task", nullptr, "'task' is missing"},
           {"/goal", Json::array(), "there is no field 'goal'"},
           {"/kind", "hard", "write, bug, fast"},
           {"/kernel", "other", "solution.cu must define one __global__ function"},
           {"/headers/0", "gone.h", "no file gone.h"},
           {"/cases", Json::array(), "1 to 32 cases"},
           {"/cases/0/sizes/n", 0, "grid.x must be from 1"},
           {"/cases/0/sizes/n", 1 << 30, "at most 64 MiB"},
           {"/cases/0/arguments", {{"y", 1}}, "only the exercise's arguments"},
           {"/arguments", {{"n", "n"}}, "lacks 'x'"},
           {"/scratch", {"y"}, "the name of an argument"},
           {"/goals/0/count", "time", "one of sectors"},
           {"/goals/0/at_most", "rows", "rows"},
           {"/goals/0/case", 3, "from 1 to 2"}}) {
    json = sound;
    json[Json::json_pointer(pointer)] = value;
    EXPECT_THAT(errorOf([&] { read(); }), AllOf(HasSubstr("folder/exercise.json"), HasSubstr(words)));
  }
}

TEST_F(ExerciseFiles, AFaultySolutionIsTheTeachersErrorAndNoStudents) {
  const std::string right = solution;
  json["goals"][0]["at_most"] = 9;
  EXPECT_THAT(errorOf([&] { judge(right); }), HasSubstr("misses the goal 'Lean'"));
  solution = replaceAll(right, "< n", "<= n");
  EXPECT_THAT(errorOf([&] { judge(right); }), HasSubstr("folder/solution.cu, line 4: Out of bounds"));
  solution = replaceAll(right, "< n", "< 0");
  EXPECT_THAT(errorOf([&] { judge(right); }), HasSubstr("an empty answer would pass"));
}

TEST_F(ExerciseFiles, DamagedFilesGiveAnExerciseOrAnError) {
  std::mt19937 random(16);
  const auto damaged = [&](std::string text) {
    constexpr std::string_view kLetters = "(){}[]<>,;:\"'#\\/*-. 09n";
    for (int edit = 0; edit < 2; ++edit)
      text.replace(random() % text.size(), random() % 4, random() % 2, kLetters[random() % kLetters.size()]);
    return text;
  };
  const Exercise sound = read();
  int readable = 0;
  for (int round = 0; round < 1500; ++round) {
    KernelFiles files{{"exercise.json", json.dump()}, {"starter.cu", ""}, {"solution.cu", solution}, {"index.cuh", ""}};
    std::string& victim = files[round % 3 == 0 ? "solution.cu" : "exercise.json"];
    victim = damaged(victim);
    if (errorOf([&] { requestOfAnswer(exerciseOf(files, "id", "folder"), solution, 0); }) == "no error") ++readable;
    EXPECT_THAT(requestOfAnswer(sound, damaged(solution), 0).arguments, Not(IsEmpty()));
  }
  EXPECT_THAT(readable, AllOf(Gt(100), ::testing::Lt(1400)));
}

}  // namespace
}  // namespace warpdial::testing
