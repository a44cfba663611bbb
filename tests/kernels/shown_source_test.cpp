// What is shown of a rung: its name, and its text without the folds.
#include "engine/plan/shown_source.h"

#include "engine/plan/compiler.h"
#include "tests/support/stair_kernel.h"
#include "tests/support/support.h"

namespace warpdial::testing {
namespace {

Plan planStair(const Strings& knobs) {
  const auto manifest = stairKernel();
  return makePlan(manifest, settingsOf(*manifest, knobs), defaultProfile(), sharedCompiler());
}

/// As a file of its own, with no header and no macro.
std::string errorOfShownAlone(const Plan& plan) {
  const Program alone{
      .fileName = "shown.cu", .source = shownSource(plan), .kernel = plan.kernel->name, .flags = plan.program().flags};
  return errorOf([&] { sharedCompiler().get(alone, plan.profile.compiledFor()); });
}

TEST(ShownSource, NamesTheRungOrTheGeneralForm) {
  const Plan tiled = planStair({"way=tiled", "padding=7"});
  EXPECT_EQ(describeRung(tiled), "2 of 3 · Through a tile");
  EXPECT_EQ(describeGeneralForm(tiled), "");
  EXPECT_EQ(shownSource(tiled), replaceAll(stairFiles().at("tiled.cu"), "PADDING = 0", "PADDING = 7"));
  EXPECT_THAT(readSourceOutline(tiled).outline.axisLines.at("padding"), ElementsAre(2, 5));
  EXPECT_THAT(readSourceOutline(tiled).rungLines.at("way"), ElementsAre(2, 5, 6, 7, 8));

  const Plan general = planStair({"way=tiled", "grid.x=1"});
  EXPECT_EQ(describeRung(general), "General form");
  EXPECT_EQ(describeGeneralForm(general), "The general form runs, because the grid is too small for the data.");
  EXPECT_EQ(shownSource(general), stairFiles().at("general.cu"));
}

TEST(ShownSource, LeavesOutTheOtherKernelsAndTheDeadBranches) {
  const Plan first = planStair({"way=two"});
  EXPECT_THAT(shownSource(first), AllOf(HasSubstr("// Two kernels."), HasSubstr("// Only the first needs this.\n"),
                                        Not(HasSubstr("second")), Not(HasSubstr("PADS"))));
  const Plan second = planStair({"way=two", "shown=1"});
  EXPECT_THAT(shownSource(second), AllOf(HasSubstr("// The second.\n"), HasSubstr("PADS = false"),
                                         Not(HasSubstr("twice")), Not(HasSubstr("first")), Not(HasSubstr("1000"))));
  EXPECT_THAT(shownSource(planStair({"way=two", "shown=1", "padding=1"})), HasSubstr("1000"));
  EXPECT_EQ(errorOfShownAlone(first), "no error");
  EXPECT_EQ(errorOfShownAlone(second), "no error");
}

/// A rung that is shown whole is the very text that was compiled.
TEST(ShownSource, OfEveryFoldedRungCompilesAlone) {
  std::set<std::string> seen;
  for (const auto& [id, knobs] : kernelVariants()) {
    const Plan plan = planKernel(id, knobs);
    if (rungOf(plan) == nullptr || !seen.insert(id + plan.program().fileName + plan.kernel->name).second) continue;
    const Program& program = plan.program();
    if (shownSource(plan) == program.source && program.headers.empty() && program.defines.empty()) continue;
    EXPECT_EQ(errorOfShownAlone(plan), "no error") << id << ' ' << join(knobs, " ");
  }
  EXPECT_THAT(seen, Not(IsEmpty()));
}

TEST(ShownSource, AGeneralFormFindsTheCataloguesHeaderAnywhere) {
  const Plan plan = planSource("#include \"grid.cuh\"\n__global__ void k(int* out) { out[threadInBlock()] = 7; }",
                               {.arguments = {"out=i32[32]"}});
  EXPECT_THAT(tracedOutput<int>(plan), Each(7));
}

}  // namespace
}  // namespace warpdial::testing
