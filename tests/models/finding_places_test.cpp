// A finding, a write or a wrong output leads to its block, thread and moment.
#include "tests/models/step_driver.h"
#include "tests/support/small_program.h"

namespace warpdial::testing {
namespace {

/// The body starts on line 4. It has 2 blocks of 64 threads, and 100 elements.
std::string faultyKernel(std::string_view body) {
  return fmt::format(
      "__global__ void k(int* out) {{\n  __shared__ int s[64];\n  const int t = threadIdx.x;\n{}\n}}\n"
      "void run() {{ int* out; cudaMalloc(&out, 100 * sizeof(int)); k<<<2, 64>>>(out); }}\n",
      body);
}

TEST(FindingPlace, ARaceLeadsToItsSecondAccessOnTheNextPass) {
  StepDriver driver(kSteppedRace);
  const Finding race = driver.goTo(FindingKind::Race);
  ASSERT_EQ(race.examples.size(), 2U);
  EXPECT_EQ(race.examples[0].offset, 4 * (63 - race.threads[0]));
  EXPECT_EQ(race.examples[1].offset, 4 * race.threads[1]);
  EXPECT_TRUE(driver.debug.isOn());
  EXPECT_EQ(driver.debug.headline(), "Block 2");
  EXPECT_EQ(driver.scene().result->trace.shownBlock, 2U);
  EXPECT_EQ(driver.debug.line(), 5);
  EXPECT_EQ(driver.debug.detail(), "64 threads · pass 2 of the loop");
  EXPECT_EQ(driver.frame().thread, race.threads[1]);
  EXPECT_EQ(driver.scene().selection.warp, race.threads[1] / 32);
  EXPECT_EQ(driver.scene().selection.lane, race.threads[1] % 32);
  EXPECT_THAT(driver.debug.notice(), StartsWith("Step keeps the block's threads together."));
  const auto& accesses = driver.frame().motion.fault.value().accesses;
  ASSERT_EQ(accesses.size(), 2U);
  EXPECT_EQ(std::pair(accesses[0].thread, accesses[0].line), std::pair(race.threads[0], 7));
  waitUntil([&] { return !driver.debug.faultMarks().empty(); });
  EXPECT_EQ(driver.debug.faultMarks()[0].moment, driver.frame().moment);

  driver.choose("daxpy");
  driver.settle();
  EXPECT_FALSE(driver.frame().motion.fault);
  EXPECT_THAT(driver.debug.faultMarks(), IsEmpty());
}

TEST(FindingPlace, ARaceBetweenBlocksLeadsToEachInTurn) {
  StepDriver driver(faultyKernel("  if (t == 7 + blockIdx.x)\n    out[0] = t;"));
  const Finding race = driver.goTo(FindingKind::Race);
  for (const ExampleAccess& example : race.examples) {
    EXPECT_EQ(driver.frame().block, example.block);
    EXPECT_EQ(driver.frame().thread, 7 + example.block);
    EXPECT_EQ(driver.debug.line(), 5);
    EXPECT_THAT(driver.debug.notice(), StartsWith(fmt::format("The other access is in block {}.", 1 - example.block)));
    driver.debug.goToFinding(race);
    driver.settle();
  }
  EXPECT_EQ(race.examples.size(), 2U);
}

TEST(FindingPlace, EachKindOfFaultLeadsToItsThreadAndLine) {
  struct Case {
    FindingKind kind;
    std::string_view body;
    uint64_t block;
    unsigned thread;
    int line;
    std::string_view note;
  };
  const std::vector<Case> cases{
      {FindingKind::OutOfBounds, "  for (int i = 0; i < 3; ++i)\n    if (blockIdx.x == 1 && t == 40) out[98 + i] = 1;",
       1, 40, 5, "out[100] is out of bounds"},
      {FindingKind::Uninitialized,
       "  if (t != 9) s[t] = t;\n  __syncthreads();\n  if (blockIdx.x == 0) out[t] = s[63 - t];", 0, 54, 6, ""},
      {FindingKind::DivergentBarrier,
       "  s[t] = t;\n  if (t >= 32)\n    __syncthreads();\n  if (blockIdx.x == 0) out[t] = s[t];", 0, 32, 6, ""},
      {FindingKind::Trap, "  if (blockIdx.x == 1 && t == 37)\n    __trap();", 1, 37, 5, ""},
      {FindingKind::Hang,
       "  volatile int* flag = s;\n  if (t == 0) *flag = 0;\n  __syncthreads();\n  while (t == 33 && *flag == 0) {}", 0,
       33, 7, ""},
  };
  StepDriver driver(kSteppedSum);
  for (const Case& one : cases) {
    SCOPED_TRACE(one.body);
    driver.debug.setOn(false);
    driver.open(driver.folder.write("k.cu", faultyKernel(one.body)));
    driver.goTo(one.kind);
    EXPECT_EQ(driver.frame().block, one.block);
    EXPECT_EQ(driver.frame().thread, one.thread);
    EXPECT_EQ(driver.frame().places[one.thread].line, one.line);
    EXPECT_THAT(driver.note(one.line), StartsWith(std::string(one.note)));
    EXPECT_THAT(driver.debug.notice(), Not(HasSubstr("not among")));
  }
}

TEST(FindingPlace, AdviceChoosesItsAccessAndStaysInExplore) {
  ModelDriver driver(setupOn());
  const auto& findings = driver.scene().checked().findings;
  const auto conflict = std::ranges::find(findings, FindingKind::BankConflict, &Finding::kind);
  ASSERT_NE(conflict, findings.end());
  const int line = conflict->line;
  driver.debug.goToFinding(*conflict);
  EXPECT_FALSE(driver.debug.isOn());
  EXPECT_EQ(driver.scene().selection.access.value().line, line);
  EXPECT_EQ(driver.scene().selection.access.value().space, Space::Shared);
}

TEST(FindingPlace, AnOutputLeadsToItsWriterOrToNobody) {
  StepDriver driver(kSteppedSum);
  driver.debug.goToWriter("out", 2 * sizeof(int));
  driver.settle();
  EXPECT_EQ(driver.debug.headline(), "Block 2");
  EXPECT_EQ(driver.debug.line(), 11);
  EXPECT_THAT(driver.note(11), HasSubstr(" → 3320"));

  const auto& arrays = driver.frame().motion.arrays;
  const int shared = std::ranges::find(arrays, "s", [](const auto& array) { return array.named.name; })->region;
  driver.debug.goToWrite(shared, 3 * sizeof(int), driver.debug.moment());
  driver.settle();
  EXPECT_EQ(driver.frame().thread, 3U);
  EXPECT_EQ(driver.note(9), "s[3]: 414 → 836");

  driver.debug.goToWriter("out", 3 * sizeof(int));
  driver.settle();
  EXPECT_THAT(driver.debug.notice(), StartsWith("No thread of this launch writes out[3]."));
  driver.step(ui::Heading::Forward);
  EXPECT_EQ(driver.debug.notice(), "");
}

TEST(FindingPlace, OneOfAProgramsRunLeadsIntoItsLaunch) {
  StepDriver driver(kSmallProgram);
  waitUntil([&] { return driver.program.canRun(); });
  driver.program.start();
  waitUntil([&] { return !driver.program.isRunning(); });
  driver.program.pick(0);
  driver.waitForPoint();
  // A saved run has no examples.
  Finding race = driver.program.run()->launches.at(1)->findings.at(0);
  race.examples.clear();
  driver.program.showFinding(1, race);
  driver.settle();
  EXPECT_EQ(driver.plan().kernel->name, "turn");
  EXPECT_EQ(driver.debug.line(), 9);
  EXPECT_EQ(driver.frame().motion.fault.value().accesses.size(), 2U);
  EXPECT_EQ(driver.note(7), fmt::format("tile[{0}] ← {1}", race.threads[1], race.threads[1] + 3));
}

}  // namespace
}  // namespace warpdial::testing
