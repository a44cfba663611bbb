// Step: moving through a block, its notes and watches, and what happens to them when the experiment changes.
#include "engine/debug/brief_numbers.h"
#include "tests/models/step_driver.h"
#include "ui/model/moved_lines.h"

namespace warpdial::testing {
namespace {

using ::testing::Pair;
using ui::Heading;
using ui::Stride;

TEST(Stepping, NotesAreOfTheChosenThreadInThisPass) {
  StepDriver driver(kSteppedSum);
  EXPECT_EQ(driver.debug.frame(), nullptr);
  driver.start();
  EXPECT_EQ(driver.debug.headline(), "Block 0");
  EXPECT_EQ(driver.debug.detail(), "16 threads · at the start");
  driver.chooseThread(1);
  driver.runTo(9, 2);
  EXPECT_EQ(driver.debug.detail(), "16 threads · pass 2 of the loop");
  EXPECT_THAT(driver.debug.lineNotes(), ElementsAre(Pair(3, "t = 1"), Pair(4, "s[1] ← 1"), Pair(6, "gap = 4"),
                                                    Pair(8, "true in 4 of 16"), Pair(9, "s[1]: 10 → 28")));
  EXPECT_EQ(driver.value("s[t]", 1), "10");
  EXPECT_EQ(driver.value("s[t + gap]", 3), "22");
  EXPECT_EQ(driver.frame().places[4].status, debug::ThreadStatus::Waits);

  driver.chooseThread(5);
  EXPECT_EQ(driver.note(8), "false here; true in 4 of 16");
  EXPECT_EQ(driver.note(9), "") << "thread 5 ran it only in the first pass";
  driver.chooseThread(1);
  driver.step(Heading::Forward);
  EXPECT_EQ(driver.note(6), "gap: 4 → 2");
  driver.step(Heading::Forward);
  EXPECT_EQ(driver.debug.detail(), "16 threads · pass 3 of the loop");
  EXPECT_EQ(driver.note(8) + driver.note(9), "");
  driver.runTo(11);
  driver.step(Heading::Back);
  EXPECT_EQ(driver.note(6), "gap = 1 · the loop ends");
  driver.step(Heading::Forward);
  driver.chooseThread(0);
  EXPECT_EQ(driver.note(6) + driver.note(9), "");
  EXPECT_THAT(driver.note(11), ::testing::EndsWith(" → 120 · true in 1 of 16"));
}

TEST(Stepping, EveryMomentLooksTheSameOnTheWayBack) {
  StepDriver driver(kSteppedSum);
  driver.start();
  std::vector<std::map<int, std::string>> notes;
  while (driver.debug.line() != 0) {
    notes.push_back(driver.debug.lineNotes());
    driver.step(Heading::Forward);
  }
  EXPECT_EQ(driver.debug.detail(), "16 threads · all have finished");
  // This forgets the notes that were kept for thread 0.
  driver.chooseThread(1);
  driver.chooseThread(0);
  for (; !notes.empty(); notes.pop_back()) {
    driver.step(Heading::Back);
    EXPECT_EQ(driver.debug.lineNotes(), notes.back()) << driver.debug.moment();
  }
  EXPECT_EQ(driver.frame().moment, 0U);
}

TEST(Stepping, RunsToBarriersAndBreakpointsAndPlays) {
  StepDriver driver(kSteppedSum);
  driver.start();
  // Moves add up, though none has been answered.
  for (int i = 0; i < 3; ++i) driver.debug.step(Heading::Forward, Stride::Barrier);
  driver.settle();
  EXPECT_EQ(driver.debug.line(), 7);
  EXPECT_EQ(driver.value("gap", 0), "2");
  driver.step(Heading::Back, Stride::Barrier);
  EXPECT_EQ(driver.value("gap", 0), "4");

  driver.debug.toggleBreakpoint(5);
  EXPECT_THAT(driver.debug.notice(), StartsWith("No step of this block is on line 5"));
  driver.debug.toggleBreakpoint(4);
  EXPECT_FALSE(driver.debug.hasBreakpointAhead(Heading::Forward));
  driver.step(Heading::Back, Stride::Breakpoint);
  EXPECT_EQ(driver.debug.line(), 4);
  driver.debug.toggleBreakpoint(11);
  driver.debug.setStepsPerSecond(1000);
  for (const int stop : {11, 0, 4}) {
    driver.debug.setPlaying(true);
    waitUntil([&] { return !driver.debug.isPlaying() && driver.debug.isSettled(); });
    EXPECT_EQ(driver.debug.line(), stop);
  }
}

TEST(Stepping, TheCallStackHasInlinedCalls) {
  StepDriver driver(R"(__device__ __forceinline__ int twice(int x) {
  int y = 2 * x;
  return y;
}
__global__ void k(int* out) {
  out[threadIdx.x] = twice(threadIdx.x);
}
void run(int* out) { k<<<1, 8>>>(out); }
)");
  driver.start();
  driver.runTo(2, 1);
  EXPECT_THAT(driver.frame().calls, ElementsAre(::testing::FieldsAre("k", 6), ::testing::FieldsAre("twice", 2)));
}

TEST(Stepping, NotesFollowCallsNestedLoopsAndEveryShapeOfCondition) {
  StepDriver driver(R"(struct Pair { int low, high; };
__device__ int twice(int x) {
  int y = 2 * x;
  return y;
}
__global__ void k(int* out) {
  int t = threadIdx.x, total = 0;
  Pair p = {t, 7};
  if (t >= 6) return;
  for (int i = 0; i < 2; ++i)
    for (int j = 0; j < 3; ++j) {
      if (j == 1 || t == 5) continue;
      total += twice(j + 1);
    }
  if (t < 2) {
    p.high = total;
  } else if (t < 5) {
    p.low = 0;
  }
  while (t < 3) ++t;
  out[threadIdx.x] = p.low + p.high + t;
}
void run(int* out) { k<<<1, 8>>>(out); }
)");
  driver.start();
  driver.runTo(4, 4);
  EXPECT_EQ(driver.debug.detail(), "8 threads · pass 2 of the outer loop, 3 of the inner");
  EXPECT_THAT(driver.frame().calls, ElementsAre(::testing::FieldsAre("k", 13), ::testing::FieldsAre("twice", 4)));
  EXPECT_EQ(driver.note(2), "x = 3");
  EXPECT_EQ(driver.note(3), "y = 6");
  EXPECT_EQ(driver.note(9), "false here; true in 2 of 8");
  EXPECT_EQ(driver.note(12), "false here; true in 1 of 6");
  driver.step(Heading::Forward);
  EXPECT_EQ(driver.note(13), "total: 10 → 16");
  EXPECT_EQ(driver.note(3), "") << "the call has returned";
  driver.step(Heading::Back, Stride::OverCalls);
  EXPECT_EQ(driver.debug.line(), 13);

  driver.runTo(20);
  EXPECT_EQ(driver.note(7), "t = 0, total = 16");
  EXPECT_EQ(driver.note(15), "true in 2 of 6");
  EXPECT_EQ(driver.note(16), "p.high: 7 → 16");
  EXPECT_EQ(driver.note(20), "t: 0 → 1 · true in 3 of 6");
  driver.chooseThread(3);
  EXPECT_EQ(driver.note(17), "true in 3 of 4");
}

TEST(Stepping, AConditionIsCountedRightlyOrNotAtAll) {
  StepDriver driver(R"(#define MIN(a, b) ((a) < (b) ? (a) : (b))
__device__ bool isBig(int x) { return x > 40; }
__global__ void k(int2* out) {
  int t = threadIdx.x, a = 0;
  if (!(t < 10)) a = 1;
  if (MIN(t, 20) == 20) a = 2; else a = 3;
  if (t < 32 && isBig(t + 20)) a = 5;
  if (t > 1 &&
      t < 9) a = 7;
  if (t >= 0) out[t] = make_int2(a, t);
  for (int i = 0; i < 3; ++i) a += i;
}
void run(int2* out) { k<<<1, 64>>>(out); }
)");
  driver.start();
  driver.chooseThread(63);
  driver.runTo(11, 2);
  EXPECT_EQ(driver.note(5), "a: 0 → 1 · true in 54 of 64");
  EXPECT_EQ(driver.note(6), "a: 1 → 2 · true in 44 of 64");
  EXPECT_EQ(driver.note(7) + driver.note(8) + driver.note(9), "");
  EXPECT_EQ(driver.note(10), "out[63] becomes {2, 63} · true in all 64");
  EXPECT_EQ(driver.note(11), "a: 2 → 3, i: 1 → 2");
  EXPECT_EQ(driver.debug.detail(), "64 threads · pass 2 of the loop");
}

TEST(Stepping, WatchesAreCheckedAndBelongToTheirKernel) {
  StepDriver driver(kSteppedSum);
  driver.start();
  std::vector<std::string> refusals;
  QObject::connect(&driver.debug, &ui::DebugModel::watchRefused,
                   [&](const std::string& /*expression*/, const std::string& why) { refusals.push_back(why); });
  for (const char* watch : {" 2 * t + 1 ", "nothing", "2 * t + 1", "s["}) driver.debug.addWatch(watch);
  driver.runTo(9);
  EXPECT_THAT(driver.debug.watches(), ElementsAre("2 * t + 1"));
  EXPECT_THAT(refusals, ElementsAre(HasSubstr("nothing"), Not(IsEmpty())));
  EXPECT_EQ(driver.value("2 * t + 1", 7), "15");
  driver.debug.toggleBreakpoint(9);

  driver.choose("daxpy");
  driver.settle();
  EXPECT_THAT(driver.debug.watches(), IsEmpty());
  EXPECT_THAT(driver.debug.breakpoints(), IsEmpty());
  EXPECT_EQ(driver.frame().moment, 0U);
  driver.choose("k.cu");
  driver.settle();
  EXPECT_THAT(driver.debug.watches(), ElementsAre("2 * t + 1"));
  EXPECT_THAT(driver.debug.breakpoints(), ElementsAre(9));
}

TEST(Stepping, AChangeDropsTheFrameAtOnceAndComesBackToItsPlace) {
  StepDriver driver(kSteppedSum);
  driver.start();
  driver.runTo(9, 2);
  driver.debug.toggleBreakpoint(9);

  const debug::StepFrame* before = driver.debug.frame();
  driver.experiment.refresh();
  EXPECT_EQ(driver.debug.frame(), before) << "the same result again is no change";
  driver.debug.chooseBlock(2);
  EXPECT_EQ(driver.scene().step, nullptr);
  driver.settle();
  EXPECT_EQ(driver.debug.headline(), "Block 2");
  EXPECT_EQ(driver.value("s[t]", 1), "410");

  driver.experiment.document().type("// A new line.\n" + replaceAll(std::string(kSteppedSum), "100 *", "1000 *"));
  EXPECT_EQ(driver.scene().step, nullptr);
  EXPECT_THAT(driver.debug.lineNotes(), IsEmpty());
  EXPECT_THAT(driver.debug.breakpoints(), ElementsAre(10));
  driver.settle();
  EXPECT_EQ(driver.debug.line(), 10);
  EXPECT_EQ(driver.value("s[t]", 1), "4010");

  const std::string good = driver.text();
  driver.type(replaceAll(good, "gap /= 2", "oops"));
  driver.settle();
  EXPECT_THAT(driver.debug.status(), AllOf(StartsWith("Cannot step"), HasSubstr("does not compile")));
  driver.type(good);
  driver.settle();
  driver.experiment.settings().move(findAxis(driver.experiment.manifest(), "grid.x"), 2);
  EXPECT_EQ(driver.scene().step, nullptr);
  driver.settle();
  EXPECT_EQ(driver.debug.headline(), "Block 1");
  EXPECT_EQ(driver.value("gap", 0), "4");

  const std::weak_ptr<const debug::Timeline> timeline = driver.frame().timeline;
  driver.debug.setOn(false);
  EXPECT_EQ(driver.scene().step, nullptr);
  waitUntil([&] { return timeline.expired(); });
}

TEST(Stepping, TheThreadIsTheSelectionsAndFarRowsAreWorkedOutWhenInSight) {
  StepDriver driver(
      "__global__ void k(int* out) {\n  int t = threadIdx.y * 32 + threadIdx.x;\n  out[t] = t;\n}\n"
      "void run(int* out) { k<<<1, dim3(32, 32)>>>(out); }\n");
  driver.start();
  driver.runTo(3);
  driver.experiment.results().select({.warp = 30, .lane = 5});
  driver.debug.setThreadsInSight(1016, 10);
  driver.settle();
  EXPECT_EQ(driver.debug.threadName(), "(5, 30)");
  EXPECT_EQ(driver.note(2), "t = 965");
  EXPECT_EQ(driver.value("t", 1023), "1023");
  driver.chooseThread(33);
  EXPECT_EQ(driver.scene().selection.warp, 1U);
  EXPECT_EQ(driver.scene().selection.lane, 1U);
}

TEST(BriefNumbers, NeverHideAChangeOrMakeANumberLookWhole) {
  EXPECT_EQ(debug::withBriefNumbers("{x = -1.5470574, n = 123456789, p = &a[10000000]}"),
            "{x = -1.547, n = 123456789, p = &a[10000000]}");
  EXPECT_EQ(debug::withBriefNumbers("{0.99999994, 12345.678, 1.2345678e-12, inf}"),
            "{0.99999994, 12345.678, 1.235e-12, inf}");
  EXPECT_EQ(debug::describeChange("0.5138296", "0.69860417"), "0.5138 → 0.6986");
  EXPECT_EQ(debug::describeChange("0.5138296", "0.5138297"), "0.5138296 → 0.5138297");
}

TEST(MovedLines, FollowInsertionsDeletionsAndEdits) {
  const auto moved = [](std::string_view after, int line) { return ui::MovedLines("a\nb\nc\nd\n", after).find(line); };
  EXPECT_EQ(moved("x\na\nb\nc\nd\n", 2), 3);
  EXPECT_EQ(moved("a\nc\nd\n", 2), std::nullopt);
  EXPECT_EQ(moved("a\nc\nd\n", 4), 3);
  EXPECT_EQ(moved("a\nbb\nc\nd\n", 2), 2);
  EXPECT_EQ(moved("a\nx\n  b\nc\ny\nd\n", 2), 3);
  EXPECT_EQ(moved("", 1), std::nullopt);
  EXPECT_EQ(moved("a\nb\nc\nd\n", 9), std::nullopt);
}

}  // namespace
}  // namespace warpdial::testing
