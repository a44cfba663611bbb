// How a manifest's rungs are read and chosen.
#include "engine/experiment/kernel_files.h"
#include "tests/support/support.h"

namespace warpdial::testing {
namespace {

constexpr const char* kLadderManifest = R"json({
  "knobs": [{"id": "n", "range": [1, 4096], "doubling": [64, 4096], "default": 256},
            {"id": "way", "choices": ["once", "twice"]}, {"id": "step", "range": [1, 99]}],
  "block": [64], "grid": ["ceil(n / block.threads)"],
  "arguments": {"out": "i32[n]:zeros", "other": "i32[n]:zeros", "n": "n"},
  "constants": {"STEP": "step", "IS_LARGE": "step > 9"},
  "rungs": [
    {"source": "once.cu", "when": "way.once", "general": "general.cu", "needs": [{"that": "n > 1", "else": "n is 1"}]},
    {"source": "once.cu", "shown": "1",
     "launches": [{"kernel": "raise", "block": [32], "grid": ["ceil(n / 32)"]},
                  {"kernel": "raise", "passes": {"out": "other"}}, {"kernel": "raise", "when": "step > 1"}]}]
})json";

std::shared_ptr<const Manifest> smallLadder(std::string manifest = kLadderManifest) {
  const KernelFiles files{{std::string(kManifestName), std::move(manifest)},
                          {"once.cu", R"(constexpr int STEP = 1;
constexpr bool IS_LARGE = false;
__global__ void raise(int* out, int n) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < n) out[i] += STEP;
})"},
                          {"general.cu", "__global__ void raise(int* out) {}"}};
  return std::make_shared<const Manifest>(manifestOf(files, "ladder", "ladder"));
}

Plan planLadder(const Strings& knobs) {
  const auto manifest = smallLadder();
  return makePlan(manifest, settingsOf(*manifest, knobs), defaultProfile(), sharedCompiler());
}

TEST(Ladder, TheTextThatRunsHasTheKnobsValues) {
  const Plan plan = planLadder({"step=42"});
  EXPECT_THAT(plan.program().source,
              ::testing::StartsWith("constexpr int STEP = 42;\nconstexpr bool IS_LARGE = true;\n"));
  EXPECT_THAT(plan.program().defines, IsEmpty());
  EXPECT_THAT(tracedOutput<int>(plan), Each(42));
}

TEST(Ladder, TheGeneralFormSaysWhyItRuns) {
  const auto reason = [](const Strings& knobs) { return planLadder(knobs).experiment.form.value().whyGeneral; };
  EXPECT_EQ(reason({}), "");
  EXPECT_EQ(reason({"grid.x=9"}), "");
  EXPECT_EQ(reason({"grid.x=3"}), "the grid is too small for the data");
  EXPECT_EQ(reason({"block.y=2"}), "the block has more than one thread along y");
  EXPECT_EQ(reason({"grid.x=4", "grid.z=2"}), "the grid has more than one block along z");
  EXPECT_EQ(reason({"grid.x=33554432"}), "an int cannot number so many threads");
  EXPECT_EQ(reason({"n=1"}), "n is 1");
  EXPECT_EQ(planLadder({"n=1"}).program().fileName, "general.cu");
  EXPECT_EQ(errorOf([] {
              planLadder({"way=twice", "grid.x=3"});
            }),
            "ladder cannot run like this, because the grid is too small for the data");
}

TEST(Ladder, ARungsLaunchesRunInTurn) {
  const Plan plan = planLadder({"way=twice", "step=5"});
  EXPECT_EQ(plan.experiment.shownStep, 1U);
  EXPECT_EQ(std::get<LaunchStep>(plan.experiment.steps[0]).launch.grid.x, 8U);
  EXPECT_THAT(tracedOutput<int>(plan), Each(10));
  EXPECT_THAT(tracedOutput<int>(plan, "other"), Each(5));
  EXPECT_THAT(planLadder({"way=twice"}).experiment.steps, SizeIs(2));
}

TEST(Ladder, AConstantThatNoSourceDeclaresIsNamed) {
  std::string manifest = kLadderManifest;
  manifest.replace(manifest.find("STEP"), 4, "STRIDE");
  EXPECT_THAT(errorOf([&] { smallLadder(manifest); }), HasSubstr("constexpr int STRIDE = 1;"));
}

TEST(Ladder, OnlyAConstantsOwnLiteralIsFound) {
  EXPECT_EQ(literalOfConstant("constexpr int BIG_N = 1, N = 23;", "N"), "23");
  EXPECT_EQ(literalOfConstant("// constexpr int N = 1;\n  static constexpr size_t N=4ull;", "N"), "4");
  EXPECT_EQ(literalOfConstant("constexpr int A = 1,\n  N = 7;", "N"), "7");
  for (const char* other :
       {"constexpr int N = 2 * M;", "const int N = 2;", "constexpr float N = 1.5f;", "constexpr int N = 0x10;",
        "if constexpr (A) { int N = 2; }", "constexpr int f(int N = 2);", "constexpr ", "constexpr N ="})
    EXPECT_EQ(literalOfConstant(other, "N"), "") << other;
}

}  // namespace
}  // namespace warpdial::testing
