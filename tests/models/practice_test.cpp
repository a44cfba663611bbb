// Exercises and edited copies, through the models.
#include "engine/debug/step_frame.h"
#include "engine/experiment/lesson.h"
#include "engine/platform/files.h"
#include "engine/saved/file_format.h"
#include "tests/models/model_driver.h"
#include "ui/model/copy_checker.h"
#include "ui/model/practice_model.h"

namespace warpdial::testing {
namespace {

using VerdictKind = ui::VerdictSummary::Kind;

std::string addingKernel(std::string_view statement) {
  return fmt::format(
      "__global__ void add(const float* a, const float* b, float* c, int n) {{\n"
      "  int i = blockIdx.x * blockDim.x + threadIdx.x;\n"
      "  {}\n"
      "}}\n",
      statement);
}
std::string rightAdding() { return addingKernel("if (i < n) c[i] = a[i] + b[i];"); }

ui::ExperimentSetup setupWithExercise(const std::string& id) {
  ui::ExperimentSetup setup = setupOn();
  setup.exercises = builtInExercises();
  setup.exercise = id;
  return setup;
}

struct Student : ModelDriver {
  explicit Student(const ui::ExperimentSetup& setup = setupWithExercise("vector-add")) : ModelDriver(setup) { wait(); }

  void wait() {
    waitForPoint();
    waitUntil([this] { return !practice->isJudging() && !copyChecker->isChecking(); });
  }
  void write(const std::string& source) {
    type(source);
    wait();
  }
  ui::VerdictSummary verdict() const { return practice->verdict().value_or(ui::summariseVerdict(scene())); }
  void copy(std::string_view kernel) {
    choose(kernel);
    experiment.openCopy();
    wait();
  }
  void follow(std::string_view target) {
    const LessonLink link = parseLessonLink(*experiment.lessonKernel(), target);
    experiment.followLesson(link.settings, link.axis.knob.id);
    wait();
  }
};

TEST(Practice, APassIsOnlyEverOfTheTextInTheEditor) {
  Student student;
  EXPECT_EQ(student.verdict().kind, VerdictKind::Wrong);
  EXPECT_TRUE(student.plan().program().isolated);
  EXPECT_THAT(student.plan().manifest->file().proposals, Each(Field(&Proposal::basis, Proposal::Basis::Given)));
  EXPECT_THAT(ui::verdictText(student.scene()).label, Not(HasSubstr("No error")));
  student.write(rightAdding());
  EXPECT_EQ(student.verdict().label, "Passed");

  student.experiment.document().type(addingKernel("if (i < n) c[i] = a[i] - b[i];"));
  EXPECT_EQ(student.verdict().label, ui::kChecking);
  EXPECT_EQ(student.practice->judgement(), nullptr);
  student.wait();
  EXPECT_EQ(student.verdict().kind, VerdictKind::Wrong);
  EXPECT_THAT(ui::verdictText(student.scene()).sentences, HasSubstr("c["));
}

TEST(Practice, APassDoesNotFollowTheStudentToAnotherKernel) {
  Student student;
  student.write(rightAdding());
  ASSERT_EQ(student.verdict().label, "Passed");
  student.experiment.settings().choose(findKernel(student.experiment.settings().catalogue(), "copy"));
  EXPECT_EQ(student.scene().answer, nullptr);
}

TEST(Practice, ParametersMayHaveOtherNames) {
  Student student;
  student.write(replaceAll(replaceAll(rightAdding(), "float* c", "float* sum"), "c[i]", "sum[i]"));
  EXPECT_EQ(student.experiment.results().refusal(), "");
  EXPECT_NE(student.plan().experiment.shown().findArgument("sum"), nullptr);
  EXPECT_EQ(student.verdict().label, "Passed");
}

TEST(Practice, StepGoesToTheFaultOfTheFailedCase) {
  Student student;
  student.write(addingKernel("c[i] = a[i] + b[i];"));
  const size_t failed = student.practice->failedCase().value();
  student.practice->showCase(failed == 0 ? 1 : 0);
  student.wait();
  student.practice->stepToFailure();
  waitUntil([&] { return !student.debug.faultMarks().empty() && student.debug.isSettled(); });
  EXPECT_EQ(student.practice->shownCase(), failed);
  EXPECT_EQ(student.debug.moment(), student.debug.faultMarks().front().moment);

  student.move("block.x", 7);
  EXPECT_EQ(student.practice->shownCase(), std::nullopt);
  student.practice->showFailure();
  student.wait();
  EXPECT_EQ(student.practice->shownCase(), failed);
}

TEST(Practice, StartingAgainCanBeUndone) {
  Student student;
  student.write(rightAdding());
  student.practice->startAgain();
  student.wait();
  EXPECT_EQ(student.text(), student.practice->exercise()->starter);
  EXPECT_EQ(student.verdict().kind, VerdictKind::Wrong);
  student.undo.undo();
  student.wait();
  EXPECT_EQ(student.text(), rightAdding());
  EXPECT_EQ(student.verdict().label, "Passed");
}

TEST(Practice, AnAnswerIsKeptAndASavedExperimentDoesNotReplaceIt) {
  const TemporaryFolder folder;
  ui::KeptAnswers(folder / "answers").keep("vector-add", "// é\n");
  EXPECT_EQ(ui::KeptAnswers(folder / "answers").find("vector-add"), "// é\n");

  Student student;
  student.write(addingKernel("// Someone else's."));
  student.saving.saveTo(folder / "other.warpdial");
  student.write(rightAdding());
  EXPECT_FALSE(student.experiment.document().isModified());
  student.saving.open(loadSaved(folder / "other.warpdial"), folder / "other.warpdial");
  student.wait();
  ASSERT_NE(student.practice->exercise(), nullptr);
  EXPECT_EQ(student.verdict().kind, VerdictKind::Wrong);
  student.write(addingKernel("// Edited."));
  student.practice->open("vector-add");
  EXPECT_EQ(student.text(), rightAdding());

  ui::ExperimentSetup without = setupOn();
  without.saved = loadSaved(folder / "other.warpdial");
  EXPECT_THAT(Student(without).verdict().sentences, HasSubstr("has not been added here"));
}

TEST(Practice, AFileToHandInHasTheTextAndStaysSealed) {
  const TemporaryFolder folder;
  folder.write("neighbour.cuh", "__device__ float plus(float x, float y) { return x + y; }");
  Student student;
  student.write(rightAdding());
  student.experiment.document().saveTo(folder / "mine.cu");
  student.wait();
  EXPECT_EQ(readFile(folder / "mine.cu", 1000), rightAdding());
  EXPECT_EQ(student.verdict().label, "Passed");
  student.write("#include \"neighbour.cuh\"\n" + addingKernel("if (i < n) c[i] = plus(a[i], b[i]);"));
  EXPECT_NE(student.experiment.results().refusal(), "");
  EXPECT_EQ(student.verdict().kind, VerdictKind::Wrong);
}

TEST(Practice, ACopyKeepsItsCheckThroughUndoAndSaving) {
  Student student(setupOn());
  student.copy("add");
  EXPECT_EQ(student.verdict().label, "Result is right");
  student.write(replaceAll(student.text(), "+ b[i]", "- b[i]"));
  EXPECT_EQ(student.verdict().label, "Result is wrong");
  EXPECT_EQ(ui::verdictText(student.scene()).label, "Result is wrong");

  const TemporaryFolder folder;
  student.saving.saveTo(folder / "copy.warpdial");
  const SavedExperiment recovered = parseSaved(serialise({.file = student.experiment.document().request(),
                                                          .settings = {.blockFollows = true},
                                                          .profile = defaultProfile()},
                                                         Trust::Own),
                                               "recovered", Trust::Own);
  student.undo.undo();
  student.wait();
  EXPECT_EQ(student.verdict().label, "Result is right");
  for (const SavedExperiment& saved : {loadSaved(folder / "copy.warpdial"), recovered}) {
    student.experiment.openSaved(saved);
    student.wait();
    EXPECT_EQ(student.verdict().label, "Result is wrong");
    EXPECT_EQ(student.experiment.lessonKernel(), kernelNamed("add"));
  }
}

TEST(Practice, ALessonGoesOnOverACopyAndNeverLosesItsEdits) {
  Student student(setupOn());
  student.copy("transpose");
  const std::string edited = student.text() + "// Mine.\n";
  student.write(edited);
  EXPECT_THAT(student.verdict().label, ::testing::StartsWith("Right at n = "));
  student.follow("padding=1");
  EXPECT_TRUE(student.experiment.document().isActive());
  EXPECT_EQ(student.plan().kernel->resources.staticSharedBytes, 32 * 33 * 4);

  student.follow("memory=global");
  EXPECT_EQ(student.plan().manifest, kernelNamed("transpose"));
  EXPECT_EQ(student.scene().answer, nullptr);
  student.experiment.showFile();
  student.wait();
  EXPECT_EQ(student.plan().program().source, edited);
}

}  // namespace
}  // namespace warpdial::testing
