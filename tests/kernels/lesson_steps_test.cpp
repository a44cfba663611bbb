// How a lesson is cut into steps, and where the matmuls stand under the roofs.
#include "engine/experiment/lesson_steps.h"

#include <random>

#include "engine/base/error.h"
#include "engine/experiment/predictions.h"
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

std::string complaintAboutLesson(std::string lesson) {
  Manifest manifest = *kernelNamed("transpose");
  manifest.lesson = std::move(lesson);
  try {
    checkPredictions(manifest);
  } catch (const Error& error) {
    return error.what();
  }
  return {};
}

TEST(Predictions, ChoicesLeaveTheTextUnlessTheyAreAPartOfItsSentence) {
  const auto steps = stepsOfLesson(
      "Which is [read](view:data)?\r\n[`c[3]`](guess:wrong), [c[4]](guess:right) or [none](guess:wrong).\r\n\r\n"
      "Is it [4](guess:wrong) or [8](guess:right)?\n\n"
      "How many? [1](guess:right) [2](guess:right) Look [first](set:padding=1).");
  ASSERT_EQ(steps.size(), 3U);
  EXPECT_EQ(steps[0].text, "Which is [read](view:data)?");
  ASSERT_EQ(steps[0].choices.size(), 3U);
  EXPECT_EQ(steps[0].choices[0].text, "c[3]");
  EXPECT_EQ(steps[0].entry, "");
  EXPECT_EQ(rightChoicesOf(steps[0]), "c[4]");
  EXPECT_EQ(steps[1].text, "Is it 4 or 8?");
  EXPECT_EQ(steps[2].text, "How many? Look [first](set:padding=1).");
  EXPECT_EQ(rightChoicesOf(steps[2]), "1 or 2");
  EXPECT_EQ(summaryOfPredictions(steps, {{0, 1}, {1, 0}, {2, kSkippedGuess}}), "1 of your 2 predictions was right.");
  EXPECT_EQ(summaryOfPredictions(steps, {{0, kSkippedGuess}}), "");
}

TEST(Predictions, ThatCannotBeAskedAreRefusedWithTheirStep) {
  const std::string good = "Which? [a](guess:right) [b](guess:wrong)\n\n";
  EXPECT_EQ(complaintAboutLesson(good + "So."), "");
  EXPECT_EQ(complaintAboutLesson("No prediction."), "");
  for (const auto& [lesson, complaint] : std::vector<std::pair<std::string, std::string>>{
           {"First.\n\n**Why?**\n\n" + good, "step 2 ('Why?') is the last step"},
           {good + good + "So.", "is followed by another"},
           {"[a](guess:wrong) [b](guess:wrong)\n\nSo.", "has no right choice"},
           {"- [a](guess:right)\n- [b](guess:wrong)\n\nSo.", "has only one choice"},
           {"[](guess:right) [b](guess:wrong)\n\nSo.", "a choice with no text"},
           {"[a](guess:yes) [b](guess:wrong)\n\nSo.", "'guess:yes'"},
           {"# " + good + "So.", "not in a heading"}})
    EXPECT_THAT(complaintAboutLesson(lesson), HasSubstr(complaint));
}

TEST(Predictions, AreLetteredForATerminalAndAnsweredAtItsEnd) {
  Manifest manifest = *kernelNamed("transpose");
  manifest.lesson = "One? [4](guess:wrong) [8](guess:right)\n\nSo.\n\nTwo? [x](guess:right) [y](guess:wrong)\n\nSo.\n";
  EXPECT_EQ(withLetteredChoices(manifest),
            "One? (a) 4 (b) 8\n\nSo.\n\nTwo? (a) x (b) y\n\nSo.\n\nThe right predictions: (b) 8; (a) x.\n");
}

TEST(LessonSteps, AnyJumbleOfMarkupIsReadAndItsLinksSurvive) {
  const std::array pieces{"[",
                          "]",
                          "](",
                          ")",
                          "set:",
                          "step:",
                          "view:",
                          "**",
                          "#",
                          " ",
                          "\n",
                          "\n\n",
                          "1. ",
                          "- ",
                          "```",
                          "---",
                          "n=8",
                          ",",
                          "=",
                          "?",
                          "\xff",
                          "[a](set:n=8)",
                          "guess:",
                          "[b](guess:right)",
                          "[c](guess:wrong)",
                          " or "};
  std::mt19937 random(15);
  Manifest manifest = *kernelNamed("transpose");
  const auto same = [](const WrittenLink& link) { return fmt::format("[{}]({})", link.text, link.address()); };
  for (int round = 0; round < 3000; ++round) {
    manifest.lesson.clear();
    for (size_t count = random() % 24; count > 0; --count) manifest.lesson += pieces.at(random() % pieces.size());
    ASSERT_EQ(replaceLinks(manifest.lesson, same), manifest.lesson);
    ASSERT_EQ(lessonSteps(manifest).empty(), trim(manifest.lesson).empty()) << manifest.lesson;
    if (!complaintAboutLesson(manifest.lesson).empty()) continue;
    const auto steps = lessonSteps(manifest);
    ASSERT_TRUE(steps.empty() || !steps.back().isPrediction()) << manifest.lesson;
    ASSERT_GE(withLetteredChoices(manifest).size(), steps.size());
  }
}

TEST(LessonSteps, OfTheCatalogueAreShortHaveAPredictionAndStartWhereTheKernelOpens) {
  // Two lines of the card and one of its heading, on a screen of 1366 pixels.
  constexpr size_t kMostLetters = 180;
  constexpr size_t kMostHeadingLetters = 60;
  const auto lettersIn = [](std::string_view text) {
    const auto isLetter = [](char byte) { return (byte & 0xC0) != 0x80 && byte != '*' && byte != '`'; };
    return static_cast<size_t>(std::ranges::count_if(text, isLetter));
  };
  const Profile& profile = defaultProfile();
  for (const auto& kernel : builtInCatalogue()) {
    SCOPED_TRACE(kernel->id);
    const auto steps = lessonSteps(*kernel);
    ASSERT_GE(steps.size(), 4U);
    EXPECT_NO_THROW(checkPredictions(*kernel));
    EXPECT_TRUE(std::ranges::any_of(steps, &LessonStep::isPrediction));
    EXPECT_TRUE(steps[0].heading.ends_with('?')) << steps[0].heading;
    for (const LessonStep& step : steps) {
      const std::string shown = replaceLinks(step.text, [&](const WrittenLink& link) {
        if (link.scheme == kStepScheme) parseLessonLink(*kernel, link.target);
        if (link.scheme != kLessonScheme) return std::string(link.text);
        return fmt::format("{} (1,508 GB/s)", link.text);
      });
      EXPECT_LE(lettersIn(shown), kMostLetters) << shown;
      EXPECT_LE(lettersIn(step.heading), kMostHeadingLetters) << step.heading;
      EXPECT_LE(step.choices.size(), 4U) << step.heading;
    }
    if (steps[0].entry.empty()) continue;
    EXPECT_EQ(resolve(*kernel, parseLessonLink(*kernel, steps[0].entry.substr(kLessonScheme.size())).settings, profile),
              resolve(*kernel, initialSettings(*kernel), profile));
  }
}

TEST(LessonSteps, ATerminalGetsNoLinkThatOnlyTheWindowCanFollow) {
  const std::string text =
      lessonWithFigures(*kernelNamed("reduction"), {}, [](const LessonLink& link) { return link.text; });
  EXPECT_THAT(text, HasSubstr("The right predictions"));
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

TEST(LessonSteps, EveryArrayThatAStepNamesIsOneOfItsKernel) {
  for (const auto& kernel : builtInCatalogue()) {
    for (const LessonStep& step : lessonSteps(*kernel)) {
      if (step.array.empty()) continue;
      EXPECT_THAT(kernel->arguments, Contains(::testing::Field(&ArgumentSpec::name, step.array))) << kernel->id;
    }
  }
}

}  // namespace
}  // namespace warpdial::testing
