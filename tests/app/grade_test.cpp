// `warpdial grade`, and the worked example of a teacher's folder.
#include <QCoreApplication>
#include <QProcess>

#include "engine/platform/files.h"
#include "tests/app/command.h"
#include "tests/engine/answers.h"

namespace warpdial::testing {
namespace {

std::string rightSum() { return "// Größe\n" + addWith("if (i < n) c[i] = a[i] + b[i];"); }
std::string exampleCourse() { return dataPath("../../examples/course"); }

std::string inUtf16(const std::string& utf8) {
  const QString text = QChar(0xFEFF) + QString::fromStdString(utf8);
  return {reinterpret_cast<const char*>(text.utf16()), 2 * static_cast<size_t>(text.size())};
}

TEST(Grade, EachFileStandsOrFallsAloneAndKeepsItsPlace) {
  const TemporaryFolder folder;
  const std::string marker = folder / "host-code-ran";
  folder.write("helper.cuh", "__device__ float secretSum(float x, float y) { return x + y; }\n");
  const std::string borrows = addWith("if (i < n) c[i] = secretSum(a[i], b[i]);");
  // An empty second member stands for a pass.
  const std::vector<std::pair<std::string, std::string>> files{
      {folder.write("z.cu", rightSum() + fmt::format(R"(int main() {{ fopen("{}", "w"); }})", marker)), ""},
      {folder.write("loops.cu", addWith("for (;;) __nanosleep(n);")), "It does not finish"},
      {folder.write("wild.cu", addWith("c[-1000000000L * i] = 1;")), "Line 3: Out of bounds"},
      {folder.write("windows.cu", "\xEF\xBB\xBF" + replaceAll(rightSum(), "\n", "\r\n")), ""},
      {folder.write("wide.cu", inUtf16(rightSum())), ""},
      {folder.write("latin.txt", replaceAll(rightSum(), "öß", "\xF6\xDF")), ""},
      {folder.write("borrows.cu", borrows), "\"secretSum\" is undefined"},
      {folder.write("includes.cu", "#include \"helper.cuh\"\n" + borrows), "helper.cuh was not read"},
      {folder.write("absolute.cu", "#include \"" + folder / "helper.cuh" + "\"\n" + borrows), "is undefined"},
      {folder.write("copies.cu", "#include \"z.cu\"\n"), "It has no kernel"},
      {folder.write("built.ptx", rightSum()), "It is a .ptx file"},
      {folder.write("binary.cu", std::string("\177ELF\2\1\1\0\0\0\0\0\0\0\0\0\3\0>\0\1\0\0\0", 24)), "not a text file"},
      {folder.write("huge.cu", rightSum() + std::string(2 << 20, ' ')), "over the limit of 1 MiB"},
      {folder / "missing.cu", "No such file"},
      {folder / "", "not a plain file"},
      {folder / "z.cu", ""}};
  Strings arguments{"grade", "vector-add", "--json"};
  for (const auto& [path, words] : files) arguments.push_back(path);
  const Outcome outcome = warpdialUnder({}, arguments, folder / "");
  EXPECT_EQ(outcome.status, 1) << outcome.err;
  const Json submissions = outcome.json().at("submissions");
  ASSERT_EQ(submissions.size(), files.size());
  for (size_t i = 0; i < files.size(); ++i) {
    EXPECT_EQ(submissions[i].at("file"), files[i].first);
    EXPECT_EQ(submissions[i].at("passed"), files[i].second.empty()) << submissions[i];
    EXPECT_THAT(submissions[i].at("message").get<std::string>(), HasSubstr(files[i].second));
  }
  EXPECT_FALSE(std::filesystem::exists(marker));
}

TEST(Grade, WritesOneCsvThatIsSafeInASpreadsheetAndReplacesNoAnswer) {
  const TemporaryFolder folder;
  const auto grade = [&](const Strings& arguments) { return warpdialUnder({}, arguments, folder / ""); };
  folder.write("=1+1, b.cu", rightSum());
  folder.write("answer.txt", rightSum());
  const Outcome outcome = grade({"grade", "vector-add", "=1+1, b.cu", "--csv", "marks.csv"});
  EXPECT_EQ(outcome.status, 0) << outcome.err;
  EXPECT_THAT(outcome.out, HasSubstr("1 of 1 file passed"));
  EXPECT_EQ(readFile(folder / "marks.csv", 1000),
            "file,passed,message,cases_passed,cases,goals_met,goals\n"
            "\"'=1+1, b.cu\",true,\"Right in every case, and meets every goal.\",6,6,1,1\n");

  std::filesystem::create_symlink("answer.txt", folder / "link.csv");
  for (const auto& [csv, words] : std::vector<std::pair<std::string, std::string>>{
           {"link.csv", "an input"}, {"=1+1, b.cu", "the source file"}, {"none/marks.csv", "does not exist"}}) {
    const Outcome refused = grade({"grade", "vector-add", "--csv", csv, "answer.txt"});
    EXPECT_EQ(refused.status, 2);
    EXPECT_THAT(refused.err, HasSubstr(words));
  }
  EXPECT_EQ(readFile(folder / "answer.txt", 1000), rightSum());
  EXPECT_THAT(grade({"grade", "vector-sum", "answer.txt"}).err, HasSubstr("is not an exercise (vector-add, "));
}

TEST(Grade, TheCsvIsUtf8WhateverAFileIsCalledAndAnUnreadIncludeIsNamed) {
  const TemporaryFolder folder;
  const Strings names{
      "l\xF6sung der \xFC"
      "bung.cu",
      "lösung.cu", "答案.cu"};
  for (const std::string& name : names) folder.write(name, "#include \"right.cu\"\n");
  folder.write("right.cu", rightSum());
  // The arguments pass through a shell, since a QString cannot hold the first name.
  const std::string command =
      fmt::format("cd '{}' && '{}/warpdial' grade vector-add l*.cu 答案.cu --csv marks.csv >/dev/null", folder / "",
                  QCoreApplication::applicationDirPath().toStdString());
  EXPECT_EQ(QProcess::execute("sh", {"-c", QString::fromStdString(command)}), 1);
  const std::string csv = readFile(folder / "marks.csv", 10'000);
  EXPECT_EQ(QString::fromStdString(csv).toStdString(), csv);
  EXPECT_THAT(
      csv, AllOf(HasSubstr("\nlösung.cu,false"), HasSubstr("\n答案.cu,false"), HasSubstr("so right.cu was not read")));
}

TEST(Grade, AFolderMayHoldOnlyExercisesAndAFaultyOneIsLeftOut) {
  const TemporaryFolder folder;
  std::filesystem::create_directories(folder / "exercises");
  for (const char* name : {"exercises/mine", "vector-add", "broken"})
    std::filesystem::copy(exampleCourse() + "/row-max", folder / name);
  folder.write("broken/exercise.json", "{");
  const Outcome listed = warpdialUnder({"WARPDIAL_KERNELS=" + folder / "" + ":" + folder / ""}, {"list", "--json"});
  const Json exercises = listed.json().at("exercises");
  EXPECT_EQ(exercises.size(), builtInExercises().size() + 1);
  EXPECT_EQ(exercises.front().at("id"), "vector-add");
  EXPECT_EQ(exercises.back().at("id"), "mine");
  EXPECT_THAT(listed.err, AllOf(HasSubstr("already an exercise 'vector-add'"), HasSubstr("broken/exercise.json"),
                                Not(HasSubstr("holds no")), Not(HasSubstr("'mine'"))));
  EXPECT_THAT(listed.out, Not(HasSubstr("__shfl_down_sync(~0u")));
}

TEST(WorkedExample, ItsExerciseIsGraded) {
  const std::string exercise = exampleCourse() + "/row-max/";
  const Json marks = warpdial({"grade", "row-max", exercise + "solution.cu", exercise + "starter.cu", "--json",
                               "--kernels", exampleCourse()})
                         .json()
                         .at("submissions");
  EXPECT_EQ(marks.at(0).at("passed"), true);
  EXPECT_EQ(marks.at(1).at("goals").at(0).at("message"), "Sectors loaded: 4,096. The goal is at most 512.");
  EXPECT_THAT(readFile(dataPath("../../docs/teaching.md"), 1 << 20),
              AllOf(HasSubstr(readFile(exercise + "exercise.json", 1 << 20)),
                    HasSubstr(readFile(exampleCourse() + "/rows/manifest.json", 1 << 20))));
}

TEST(WorkedExample, ItsRungsAreRightAndItsLessonIsTrue) {
  const auto run = [](Strings arguments) {
    arguments.insert(arguments.end(), {"--kernels", exampleCourse(), "--json"});
    return warpdial(arguments).json();
  };
  for (const auto& [by, sectors] : {std::pair("by=thread", 32), std::pair("by=warp", 4)}) {
    const Json result = run({"run", "rows", "--set", by, "--set", "n=64"});
    EXPECT_EQ(result.at("check").at("correct"), true);
    const Json& load = result.at("accesses").at(0);
    EXPECT_EQ(load.at("sectors"), sectors * load.at("requests").get<int>());
  }
  const Json odd = run({"run", "rows", "--set", "by=warp", "--set", "n=64", "--block", "48"});
  EXPECT_EQ(odd.at("check").at("correct"), true);
  EXPECT_THAT(odd.at("general_form").get<std::string>(), HasSubstr("whole warps"));
  EXPECT_EQ(run({"list"}).at("kernels").back().at("chapter"), "Patterns");
  EXPECT_THAT(warpdial({"lesson", "rows", "--kernels", exampleCourse()}).out, HasSubstr("(b) 32"));
}

}  // namespace
}  // namespace warpdial::testing
