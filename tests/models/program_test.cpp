// Running a file as a program, and making its launches the experiment.
#include "engine/experiment/recorded_data.h"
#include "engine/saved/file_format.h"
#include "engine/saved/program_launch.h"
#include "tests/models/model_driver.h"
#include "tests/support/small_program.h"
#include "ui/model/launch_rows.h"

namespace warpdial::testing {
namespace {

using Page = ui::ProgramModel::Page;

struct ProgramDriver : ModelDriver {
  ProgramDriver() : ModelDriver(setupOn()) {}

  void openProgram(const std::string& path) {
    open(path);
    waitUntil([this] { return program.canRun(); });
  }
  void waitForRun() {
    waitUntil([this] { return !program.isRunning(); });
    waitUntil([this] { return experiment.isCurrent(); });
  }
  void run() {
    program.start();
    waitForRun();
  }
  void pick(uint64_t index) {
    program.pick(index);
    waitForPoint();
  }
  DataOrigin origin() const { return dataOriginOf(*plan().manifest); }
  std::vector<int> output() const { return tracedOutput<int>(plan(), "out"); }
};

std::shared_ptr<LaunchRecord> listedLaunch(uint64_t index, const std::string& kernel, double microseconds) {
  auto launch = std::make_shared<LaunchRecord>();
  launch->index = index;
  launch->kernel = kernel;
  launch->verdict = LaunchVerdict::Clean;
  launch->measurement.timing.emplace().time.microseconds = microseconds;
  return launch;
}

TEST(ProgramInModels, OnlyAFileWithAMainCanRunAndOpeningRunsNothing) {
  const TemporaryFolder folder;
  const std::string kernel = "__global__ void k(float* x) { x[threadIdx.x] = 1; }\n";
  const std::string program =
      "#include <cstdio>\n" + kernel + "int main() { fopen(\"" + folder / "ran" + "\", \"w\"); }\n";
  ProgramDriver driver;
  EXPECT_FALSE(driver.program.canRun());
  driver.open(folder.write("k.cu", kernel + "// int main() {}\nint main();\nnamespace a { int main() { return 0; } }"));
  driver.waitForRest();
  EXPECT_FALSE(driver.program.canRun());

  driver.type(program);
  waitUntil([&] { return driver.program.canRun(); });
  driver.type("{" + program);
  EXPECT_TRUE(driver.program.canRun()) << "the button must not come and go while braces are typed";
  driver.choose("daxpy");
  EXPECT_FALSE(driver.program.canRun());

  driver.openProgram(folder.write("p.cu", program));
  driver.waitForRest();
  EXPECT_FALSE(driver.program.hasRunPage());
  driver.saving.saveTo(folder / "p.warpdial");
  driver.saving.open(loadSaved(folder / "p.warpdial"), folder / "p.warpdial");
  driver.waitForRest();
  driver.program.start();
  EXPECT_FALSE(driver.program.canRun() || driver.program.isRunning());
  EXPECT_FALSE(std::filesystem::exists(folder / "ran"));
}

TEST(ProgramInModels, ALaunchIsAnExperimentOnTheProgramsData) {
  const TemporaryFolder folder;
  const std::string path = folder.write("my turn.cu", replaceAll(std::string(kSmallProgram), "last =", "on disk ="));
  ProgramDriver driver;
  ui::ProgramModel& program = driver.program;
  driver.openProgram(path);
  EXPECT_EQ(driver.origin(), DataOrigin::MadeUp);
  driver.type(std::string(kSmallProgram));
  program.setArguments("\"2\"");
  program.setInput("100");
  driver.run();
  ASSERT_EQ(program.problem(), "");
  EXPECT_EQ(program.run()->output, "last = 163\n");
  EXPECT_EQ(program.run()->launchCount, 3U);
  EXPECT_THAT(program.hostFindings(), Contains(Field(&Finding::line, 24)));
  EXPECT_EQ(program.page(), Page::Run);
  EXPECT_EQ(program.shownLaunch(), 1U) << "the first with an error";
  EXPECT_EQ(program.whyStale(), "");

  driver.pick(2);
  EXPECT_EQ(program.page(), Page::Plots);
  EXPECT_EQ(driver.origin(), DataOrigin::Program);
  EXPECT_EQ(driver.experiment.document().request().value().path, path);
  waitUntil([&] { return driver.experiment.results().fixes().has_value(); });
  driver.experiment.applyFix(driver.experiment.results().fixes().value().at(0));
  driver.waitForPoint();
  EXPECT_FALSE(driver.finds(FindingKind::Race));
  EXPECT_EQ(driver.output().at(0), 163);
  EXPECT_EQ(program.shownLaunch(), 2U);
  EXPECT_THAT(program.whyStale(), HasSubstr("edited"));
  EXPECT_THAT(program.hostFindings(), IsEmpty());

  program.useMadeUpData();
  driver.waitForPoint();
  EXPECT_EQ(driver.origin(), DataOrigin::MadeUp);
  EXPECT_EQ(program.shownLaunch(), std::nullopt);
  EXPECT_THAT(driver.text(), HasSubstr("__syncthreads"));
  driver.undo.undo();
  driver.waitForPoint();
  EXPECT_EQ(program.shownLaunch(), 2U);
  EXPECT_EQ(driver.origin(), DataOrigin::Program);

  driver.saving.saveTo(folder / "run.warpdial");
  ProgramDriver other;
  other.saving.open(loadSaved(folder / "run.warpdial"), folder / "run.warpdial");
  other.waitForPoint();
  EXPECT_FALSE(other.program.canRun());
  EXPECT_EQ(other.program.page(), Page::Run);
  EXPECT_EQ(other.program.run()->output, "last = 163\n");
  EXPECT_EQ(other.program.shownLaunch(), 2U);
  EXPECT_THAT(other.program.whyStale(), HasSubstr("edited"));
  EXPECT_EQ(other.output().at(0), 163);
  other.program.pickNeighbour(false);
  other.program.pickNeighbour(false);
  other.waitForPoint();
  EXPECT_EQ(other.plan().kernel->name, "fill");
  EXPECT_EQ(other.text(), driver.text());
  other.program.chooseKernel("turn");
  other.waitForPoint();
  EXPECT_EQ(other.program.shownLaunch(), 1U);
  EXPECT_EQ(other.origin(), DataOrigin::Program);
}

TEST(ProgramInModels, ALaunchThatWasNotKeptIsKeptByRunningAgain) {
  const TemporaryFolder folder;
  ProgramDriver driver;
  ui::ProgramModel& program = driver.program;
  driver.openProgram(folder.write("turn.cu", kSmallProgram));
  program.runAgainKeeping(1);
  driver.waitForRun();
  EXPECT_EQ(program.shownLaunch(), 1U);

  program.pick(0);
  EXPECT_EQ(program.page(), Page::Run);
  EXPECT_EQ(program.shownLaunch(), 1U);
  EXPECT_THAT(program.unavailable().value().reason, HasSubstr("keep only launch 1"));
  EXPECT_TRUE(program.unavailable().value().canBeKept);
  program.runAgainKeeping(0);
  driver.waitForRun();
  EXPECT_EQ(program.page(), Page::Plots);
  EXPECT_EQ(driver.plan().kernel->name, "fill");
  program.setArguments("5");
  EXPECT_THAT(program.whyStale(), HasSubstr("arguments"));
}

TEST(ProgramInModels, SlidersWorkDuringARunAndStoppingKeepsItsLaunches) {
  const TemporaryFolder folder;
  ProgramDriver driver;
  ui::ProgramModel& program = driver.program;
  driver.openProgram(folder.write("turn.cu", kSmallProgram));
  program.setArguments("4 wait");
  program.start();
  waitUntil([&] { return program.run() && !program.run()->output.empty(); });
  driver.move("block.x", 32);
  EXPECT_TRUE(program.isRunning());
  program.stop();
  driver.waitForRun();
  EXPECT_EQ(program.run()->ending, ProgramRun::Ending::Stopped);
  EXPECT_EQ(program.run()->launchCount, 5U);
  EXPECT_EQ(driver.plan().launch().block.x, 32U) << "the run's end must not undo what the user did meanwhile";

  driver.type(replaceAll(std::string(kSmallProgram), "fflush(stdout)", "oops"));
  driver.run();
  EXPECT_THAT(program.problem(), HasSubstr("oops"));
  EXPECT_THAT(program.buildErrors(), ElementsAre(Field(&Diagnostic::line, 22)));
  EXPECT_EQ(program.run()->launchCount, 5U);
  driver.type(std::string(kSmallProgram));
  EXPECT_THAT(program.buildErrors(), IsEmpty());

  program.start();
  driver.open(folder.write("other.cu", "__global__ void k(float* x) { x[threadIdx.x] = 1; }"));
  EXPECT_FALSE(program.isRunning() || program.hasRunPage());
}

TEST(ProgramInModels, AScriptHasNoPictureAndRunsTheEditorsText) {
  const TemporaryFolder folder;
  ProgramDriver driver;
  driver.experiment.openFile(requestFor(folder.write("script.py", "print('on disk')\n")));
  driver.waitForRest();
  EXPECT_EQ(driver.scene().result, nullptr);
  EXPECT_EQ(driver.experiment.results().refusal(), "");
  EXPECT_EQ(driver.program.page(), Page::Run);
  EXPECT_EQ(driver.program.run(), nullptr);
  driver.experiment.document().type("import sys\nprint(sys.argv[1:], input())\n");
  driver.program.setArguments("a \"b c\"");
  driver.program.setInput("typed");
  driver.run();
  ASSERT_EQ(driver.program.problem(), "");
  EXPECT_EQ(driver.program.run()->output, "['a', 'b c'] typed\n");
}

TEST(ProgramInModels, ASavedRunThatKeptNoLaunchStillHasItsTable) {
  const TemporaryFolder folder;
  auto run = std::make_shared<ProgramRun>();
  run->name = "trainer";
  run->profile = defaultProfile();
  run->ending = ProgramRun::Ending::Exited;
  run->exitCode = 0;
  run->launchCount = 1;
  run->launches = {std::make_shared<LaunchRecord>(LaunchRecord{.kernel = "gemm", .whyUnchecked = "it has no PTX"})};
  run->kernels = {{.kernel = "gemm", .launches = 1, .untimed = 1, .verdict = LaunchVerdict::Incomplete}};
  ProgramDriver driver;
  driver.saving.open(experimentOfRun(run), folder / "run.warpdial");
  driver.waitForRest();
  EXPECT_EQ(driver.scene().result, nullptr);
  EXPECT_EQ(driver.program.page(), Page::Run);
  driver.program.pick(0);
  EXPECT_THAT(driver.program.unavailable().value().reason, HasSubstr("no PTX"));
  EXPECT_FALSE(driver.program.unavailable().value().canBeKept);
  driver.saving.saveTo(folder / "run.warpdial");
  EXPECT_EQ(loadSaved(folder / "run.warpdial").program->launchCount, 1U);
}

TEST(LaunchRows, GroupsByKernelAndRanksByTime) {
  using Rows = ui::LaunchRows;
  auto run = std::make_shared<ProgramRun>();
  run->launches = {listedLaunch(0, "step", 10), listedLaunch(1, "init", 25), listedLaunch(2, "step", 30)};
  run->kernels = {{.kernel = "step", .launches = 5, .microseconds = 75},
                  {.kernel = "init", .launches = 1, .microseconds = 25}};
  Rows rows;
  rows.setRun(run, false);
  const auto text = [&](int row, int column, const QModelIndex& parent = {}) {
    return rows.index(row, column, parent).data().toString().toStdString();
  };
  const auto timeHeading = [&] { return rows.headerData(Rows::Time, Qt::Horizontal, Qt::DisplayRole).toString(); };
  const QModelIndex step = rows.index(0, Rows::Name, {});
  EXPECT_EQ(text(0, Rows::Name), "step × 5");
  EXPECT_EQ(text(0, Rows::Share), "75%");
  EXPECT_EQ(rows.launchAt(rows.index(0, 0, step))->index, 2U);
  EXPECT_EQ(text(2, Rows::Name, step), "3 more, not listed");
  EXPECT_EQ(rows.placeOf(1), rows.index(1, Rows::Name, {}));
  EXPECT_EQ(timeHeading(), "Time, estimated");
  rows.setOrder(Rows::Order::AsLaunched);
  EXPECT_EQ(rows.placeOf(0).row(), 0);

  run->simulated = false;
  EXPECT_EQ(timeHeading(), "Time, measured");
  rows.setRun(run, true);
  EXPECT_EQ(timeHeading(), "Time, recorded");
}

TEST(RunText, NothingUnfinishedLooksLikeAPass) {
  ProgramRun run;
  run.ending = ProgramRun::Ending::Stopped;
  EXPECT_EQ(ui::runVerdictText(run).label, "Check incomplete");
  run.ending = ProgramRun::Ending::Exited;
  run.exitCode = 3;
  EXPECT_EQ(ui::runVerdictText(run).label, "Program failed");
  run.exitCode = 0;
  EXPECT_EQ(ui::runVerdictText(run).label, "No error");
  EXPECT_EQ(ui::launchVerdictText({.whyUnchecked = "it has no PTX"}).label, "Not checked");
}

TEST(RunText, OnlyALongNameIsShortened) {
  EXPECT_EQ(ui::shortKernelName("image::scale<4>"), "image::scale<4>");
  EXPECT_EQ(ui::shortKernelName("cub::detail::reduce::Kernel<cub::Policy<float>, cuda::std::plus<void>>"), "Kernel<…>");
}

TEST(RunText, ALongOutputShowsItsTwoEnds) {
  EXPECT_EQ(ui::excerptOf("a\nb\nc\nd", 2), "a\nb\nc\nd");
  EXPECT_EQ(ui::excerptOf("a\n\nc\nd\n\nf\n", 2), "a\n\n[… 4 B not shown here …]\n\nf\n");
  const std::string oneLine = ui::excerptOf(std::string(kMostOutputBytes, 'x'), 10);
  EXPECT_LT(oneLine.size(), 21'000U);
  EXPECT_THAT(linesOf(oneLine), SizeIs(21));
}

}  // namespace
}  // namespace warpdial::testing
