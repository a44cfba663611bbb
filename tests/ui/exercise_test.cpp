// An exercise and an edited copy in the real window.
#include "tests/ui/window_support.h"
#include "ui/files/exercise_card.h"
#include "ui/model/copy_checker.h"

namespace warpdial::testing {
namespace {

class Exercising : public ::testing::Test {
 protected:
  static ui::ExperimentSetup setup() {
    ui::ExperimentSetup result = ui::WindowDriver::setupFor(recordings);
    result.exercises = builtInExercises();
    return result;
  }

  ui::PracticeModel& practice() { return driver.window().practice(); }
  void waitForVerdict() {
    driver.waitForPictures();
    ui::WindowDriver::waitUntil(
        [this] { return !practice().isJudging() && !driver.window().copyChecker().isChecking(); });
  }
  void open(const std::string& id) {
    driver.window().files().openExercise(id);
    waitForVerdict();
  }
  void write(const std::string& text) { driver.window().panes().source->source().change(text); }
  std::string button(const QString& name) { return driver.widget<QPushButton>(name).text().toStdString(); }
  bool shows(const QString& name) { return driver.widget<QWidget>(name).isVisible(); }

  ui::WindowDriver driver{setup()};
};

TEST_F(Exercising, TheCardAndTheBarsAgreeFromTheStarterToTheNextItem) {
  open("vector-add");
  const auto exercise = practice().exercise();
  EXPECT_TRUE(shows("exercise-card"));
  EXPECT_FALSE(shows("lesson-card"));
  EXPECT_FALSE(shows("exercise-next"));
  EXPECT_EQ(button("verdict"), "✗ Not passed yet");
  EXPECT_THAT(button("mark-0"), ::testing::StartsWith("✗"));
  EXPECT_THAT(driver.text("launch-verdict"), Not(HasSubstr("No error")));

  write(exercise->solution);
  waitForVerdict();
  EXPECT_EQ(button("verdict"), "✓ Passed");
  write(exercise->solution + ' ');
  EXPECT_EQ(button("verdict"), ui::kChecking);
  EXPECT_THAT(button("mark-0"), ::testing::StartsWith("○"));
  EXPECT_FALSE(shows("exercise-next"));
  waitForVerdict();

  // No question about unsaved work stands in the way.
  driver.click("exercise-next");
  EXPECT_NE(practice().exercise(), exercise);
  open("vector-add");
  EXPECT_EQ(driver.window().panes().source->source().contents(), exercise->solution + ' ');
}

TEST_F(Exercising, HintsComeOneAtATime) {
  open("vector-add");
  const auto hints = [this] { return driver.widget<QTextBrowser>("exercise-hints").toPlainText().toStdString(); };
  EXPECT_FALSE(shows("exercise-hints"));
  driver.click("exercise-hint");
  EXPECT_THAT(hints(), AllOf(HasSubstr("Hint 1."), Not(HasSubstr("Hint 2."))));
  for (size_t i = 1; i < practice().exercise()->hints.size(); ++i) driver.click("exercise-hint");
  EXPECT_FALSE(driver.widget<QPushButton>("exercise-hint").isEnabled());
}

TEST_F(Exercising, ATeachersFolderOpensItsExercise) {
  const TemporaryFolder folder;
  std::filesystem::create_directory(folder / "fill");
  folder.write("fill/exercise.json", R"({"title": "<b>Ones</b> & more", "kind": "write", "task": "Fill `x` with 1.",
    "block": [32], "grid": ["1"], "arguments": {"x": "f32[32]:zeros"}, "cases": [{"title": "<i>a & b"}]})");
  folder.write("fill/starter.cu", "__global__ void fill(float* x) {}");
  folder.write("fill/solution.cu", "__global__ void fill(float* x) { x[threadIdx.x] = 1; }");
  driver.window().files().open(folder / "");
  ASSERT_NE(practice().exercise(), nullptr);
  waitForVerdict();
  EXPECT_EQ(driver.text("exercise-heading"), "<b>Ones</b> & more");
  EXPECT_EQ(button("mark-0"), "✗ <i>a && b");
  EXPECT_FALSE(shows("exercise-hint"));
  write(practice().exercise()->solution);
  waitForVerdict();
  EXPECT_EQ(button("exercise-next"), "Back to the course");
}

TEST_F(Exercising, ACopyKeepsTheLessonsStepAndNamesItsWrongElement) {
  driver.pickKernel("Add");
  driver.click("lesson-next");
  const size_t step = driver.window().panes().lesson->step();
  driver.click("copy");
  waitForVerdict();
  EXPECT_TRUE(shows("lesson-card"));
  EXPECT_EQ(driver.window().panes().lesson->step(), step);
  write(replaceAll(driver.window().panes().source->source().contents(), "i < n", "i < 5"));
  waitForVerdict();
  EXPECT_EQ(button("verdict"), "✗ Result is wrong");
  EXPECT_THAT(driver.text("launch-verdict"), HasSubstr("c[5] is"));
}

}  // namespace
}  // namespace warpdial::testing
