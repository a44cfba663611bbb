// How a lesson is cut into steps, and where the matmuls stand under the roofs.
#include "engine/experiment/lesson_steps.h"

#include <random>

#include "engine/measure/benchmarker.h"
#include "engine/study/lesson_figures.h"
#include "engine/study/roofline.h"
#include "kernels/catalogue.h"
#include "tests/support/support.h"

namespace warpdial::testing {
namespace {

std::vector<LessonStep> stepsOfLesson(std::string lesson) {
  Manifest manifest = *kernelNamed("transpose");
  manifest.lesson = std::move(lesson);
  return lessonSteps(manifest);
}

TEST(LessonSteps, AReleasedLessonHasOneForEachParagraphAndItem) {
  const auto steps = stepsOfLesson(
      "**Why pad?**\n\nTurn **Padding**, and watch.\n\n"
      "1. [Straight](set:memory=global): slow.\n"
      "2. [Pad](set:padding=1), or\n   [swizzle](set:swizzle=on,size=64).\n\n"
      "**Why 32?** A warp is a row.\n\n**Tile** is no heading.\n");
  ASSERT_EQ(steps.size(), 5U);
  EXPECT_EQ(steps[0].heading, "Why pad?");
  EXPECT_EQ(steps[0].entry, "");
  EXPECT_THAT(steps[0].axes, ElementsAre("padding"));
  EXPECT_EQ(steps[1].text, "[Straight](set:memory=global): slow.");
  EXPECT_EQ(steps[2].heading, "Why pad?");
  EXPECT_EQ(steps[2].entry, "set:padding=1");
  EXPECT_THAT(steps[2].axes, ElementsAre("n", "padding", "swizzle"));
  EXPECT_EQ(steps[3].heading, "Why 32?");
  EXPECT_EQ(steps[3].text, "A warp is a row.");
  EXPECT_EQ(steps[4].heading, "Why 32?");
  EXPECT_THAT(steps[4].axes, ElementsAre("tile"));
}

TEST(LessonSteps, TakeHeadingsOfAnyKindAndKeepCodeWhole) {
  const auto steps = stepsOfLesson(
      "No heading yet.\r\n\r\n## The `tile`\r\nSee [it](view:banks), and [step](step:n=8).\r\n\r\n"
      "```\r\n# not a heading\r\n\r\n- nor an item\r\n```\r\n\r\nUnderlined\r\n----\r\n- One\r\n  - inside\r\n- Two");
  ASSERT_EQ(steps.size(), 4U);
  EXPECT_EQ(steps[0].heading, "Transpose");
  EXPECT_EQ(steps[1].heading, "The tile");
  EXPECT_EQ(steps[1].view, "banks");
  EXPECT_EQ(steps[1].entry, "step:n=8");
  EXPECT_THAT(steps[1].text, HasSubstr("- nor an item"));
  EXPECT_EQ(steps[2].heading, "Underlined");
  EXPECT_THAT(steps[2].text, HasSubstr("inside"));
  EXPECT_EQ(steps[3].text, "Two");
  EXPECT_TRUE(stepsOfLesson(" \n").empty());
  EXPECT_EQ(stepsOfLesson("# Only this").at(0).heading, "Only this");
}

TEST(LessonSteps, AnyJumbleOfMarkupIsReadAndItsLinksSurvive) {
  const std::array pieces{"[",    "]",   "](", ")",   "set:", "step:", "view:", "**", "#", " ",    "\n",
                          "\n\n", "1. ", "- ", "```", "---",  "n=8",   ",",     "=",  "?", "\xff", "[a](set:n=8)"};
  std::mt19937 random(15);
  Manifest manifest = *kernelNamed("transpose");
  const auto same = [](const WrittenLink& link) { return fmt::format("[{}]({})", link.text, link.address()); };
  for (int round = 0; round < 3000; ++round) {
    manifest.lesson.clear();
    for (size_t count = random() % 24; count > 0; --count) manifest.lesson += pieces.at(random() % pieces.size());
    ASSERT_EQ(replaceLinks(manifest.lesson, same), manifest.lesson);
    ASSERT_EQ(lessonSteps(manifest).empty(), trim(manifest.lesson).empty()) << manifest.lesson;
  }
}

TEST(LessonSteps, OfTheCatalogueAreShortAndStartWhereTheKernelOpens) {
  constexpr size_t kMostLetters = 180;  // Two lines of the card, on a screen of 1366 pixels.
  const Profile& profile = defaultProfile();
  for (const auto& kernel : builtInCatalogue()) {
    SCOPED_TRACE(kernel->id);
    const auto steps = lessonSteps(*kernel);
    ASSERT_GE(steps.size(), 4U);
    for (const LessonStep& step : steps) {
      const std::string shown = replaceLinks(step.text, [&](const WrittenLink& link) {
        if (link.scheme == kStepScheme) parseLessonLink(*kernel, link.target);
        if (link.scheme != kLessonScheme) return std::string(link.text);
        return fmt::format("{} (1,508 GB/s)", link.text);
      });
      EXPECT_LE(replaceAll(shown, "**", "").size(), kMostLetters) << shown;
      EXPECT_TRUE(step.heading.ends_with('?')) << step.heading;
    }
    if (steps[0].entry.empty()) continue;
    EXPECT_EQ(resolve(*kernel, parseLessonLink(*kernel, steps[0].entry.substr(kLessonScheme.size())).settings, profile),
              resolve(*kernel, initialSettings(*kernel), profile));
  }
}

TEST(LessonSteps, ATerminalGetsNoLinkThatOnlyTheWindowCanFollow) {
  const std::string text =
      lessonWithFigures(*kernelNamed("reduction"), {}, [](const LessonLink& link) { return link.text; });
  EXPECT_THAT(text, HasSubstr("Step through one block"));
  EXPECT_THAT(text, ::testing::Not(HasSubstr("](")));
}

TEST(Roofs, TilingMovesAMatmulToTheRight) {
  Benchmarker benchmarker(openDevice({"h100", {}}), sharedCompiler());
  const auto matmul = kernelNamed("matmul");
  std::vector<double> atL1;
  for (const std::string method : {"naive", "coalesced", "shared", "registers"}) {
    SCOPED_TRACE(method);
    const Plan plan = benchmarker.plan(matmul, settingsOf(*matmul, {"n=256", "method=" + method}));
    const Estimate estimate = estimateOf(plan);
    EXPECT_NEAR(estimate.traffic.flops / plan.experiment.flops, 1, 0.01);
    const auto roofs = levelRoofs(plan, &estimate, 3000);
    ASSERT_EQ(roofs.size(), 3U);
    atL1.push_back(roofs[0].flopPerByte.value());
    const LevelRoof* lowest = lowestRoof(roofs, 60'000);
    EXPECT_EQ(lowest == roofs.data(), method != "registers");
  }
  // A warp's multiply-add is 64 FLOP. With no tile it reads two rows of A and one of B: three passes of 128 bytes.
  EXPECT_NEAR(atL1[1], 64.0 / (3 * 128), 0.005);
  EXPECT_LT(4 * atL1[0], atL1[1]);
  EXPECT_LT(atL1[1], atL1[2]);
  EXPECT_LT(4 * atL1[2], atL1[3]);
}

}  // namespace
}  // namespace warpdial::testing
