// An editable copy of a catalogue kernel: how it is launched, and whether its output is found right.
#include "engine/verify/copy_check.h"

#include "engine/experiment/kernel_files.h"
#include "engine/propose/catalogue_copy.h"
#include "tests/support/support.h"

namespace warpdial::testing {
namespace {

using CopyOutcome = CopyCheck::Outcome;

FileRequest editedCopy(const Plan& original, std::string_view from, std::string_view to) {
  FileRequest request = copyOf(original);
  EXPECT_THAT(request.program.source, HasSubstr(from));
  request.program.source = replaceAll(request.program.source, from, to);
  return request;
}

CopyCheck checkOf(const FileRequest& request, const Strings& assignments = {}) {
  return checkCopy(planFile(request, assignments), sharedCompiler());
}

class CopyOfKernel : public ::testing::TestWithParam<std::string> {};

TEST_P(CopyOfKernel, IsRightUntilItIsEdited) {
  const Plan original = planKernel(GetParam(), {});
  if (!original.manifest->launchesKernel()) {
    EXPECT_THAT(original.manifest->steps, Not(IsEmpty()));
    return;
  }
  const Plan copy = planFile(copyOf(original));
  EXPECT_EQ(copy.experiment.usefulBytes, original.experiment.usefulBytes);
  const CopyCheck check = checkCopy(copy, sharedCompiler());
  if (original.manifest->steps.empty()) {
    EXPECT_EQ(check.outcome, CopyOutcome::Right) << check.message;
  } else {
    EXPECT_EQ(check.outcome, CopyOutcome::NotChecked);
    EXPECT_THAT(check.message, HasSubstr("copies between the host and the GPU"));
  }
}

INSTANTIATE_TEST_SUITE_P(All, CopyOfKernel, ::testing::ValuesIn(kernelIds()),
                         [](const auto& kernel) { return kernel.param; });

TEST(CopyCheck, NamesTheFirstWrongElement) {
  const CopyCheck check = checkOf(editedCopy(planKernel("add", {}), "i < n", "i < 5"));
  EXPECT_EQ(check.outcome, CopyOutcome::Wrong);
  EXPECT_THAT(check.message, ::testing::StartsWith("c[5] is "));
  EXPECT_EQ(check.smallerSize, "");
}

TEST(CopyCheck, ALargeLaunchIsCheckedAtASmallerSize) {
  const CopyCheck check = checkOf(editedCopy(planKernel("add", {"n=2^26", "block.x=256"}), "+ b[i]", "- b[i]"));
  EXPECT_EQ(check.outcome, CopyOutcome::Wrong);
  EXPECT_EQ(check.smallerSize, "n = 262,144");
}

TEST(CopyCheck, AGridThatIsTooSmallStaysSoAtTheSmallerSize) {
  const FileRequest copy = copyOf(planKernel("add", {"n=2^26", "block.x=256"}));
  EXPECT_EQ(checkOf(copy, {"grid.x=262143"}).outcome, CopyOutcome::Wrong);
  EXPECT_EQ(checkOf(copy, {"grid.x=262145"}).outcome, CopyOutcome::Right);
  // It is not credited with the bytes that it leaves alone.
  EXPECT_EQ(planFile(copy, {"grid.x=262143"}).experiment.usefulBytes, 0);
}

TEST(CopyCheck, AnEditOfAnyOfSeveralLaunchesIsSeen) {
  const Plan original = planKernel("softmax", {"n=64", "columns=64"});
  const Plan copy = planFile(copyOf(original));
  EXPECT_THAT(copy.experiment.steps, SizeIs(3));
  EXPECT_EQ(planFile(withKernel(copyOf(original), "divide")).experiment.shownStep, 2);
  EXPECT_EQ(checkOf(editedCopy(original, "sums[row] = ", "sums[row] = 1 + ")).outcome, CopyOutcome::Wrong);
}

TEST(CopyCheck, AnEditedConstantTakesItsKnobAlong) {
  const Plan plan = planFile(editedCopy(planKernel("transpose", {"n=64"}), "PADDING = 0", "PADDING = 1"));
  EXPECT_EQ(plan.settings.knobs.at("padding"), 1);
  EXPECT_EQ(plan.kernel->resources.staticSharedBytes, 32 * 33 * 4);
  EXPECT_EQ(checkCopy(plan, sharedCompiler()).outcome, CopyOutcome::Right);
  EXPECT_THAT(idleKnobs(*plan.manifest, plan.settings), ::testing::IsSupersetOf({"memory", "swizzle"}));
}

TEST(CopyCheck, ParametersMayBeRenamedOrAdded) {
  const Plan original = planKernel("add", {});
  FileRequest renamed = editedCopy(original, "float* c, int n", "float* sum, int n, float unused");
  renamed.program.source = replaceAll(renamed.program.source, "c[i]", "sum[i]");
  EXPECT_EQ(checkOf(renamed).outcome, CopyOutcome::Right);
  EXPECT_EQ(checkOf(editedCopy(original, "void add(", "void mine(")).outcome, CopyOutcome::Right);
}

TEST(CopyCheck, SaysWhyItComparedNothing) {
  const Plan original = planKernel("add", {});
  FileRequest otherData = copyOf(original);
  otherData.set(parseArgument("a", "f32[n]:ones"));
  EXPECT_THAT(checkOf(otherData).message, HasSubstr("'a' is no longer the original's"));
  const CopyCheck endless = checkOf(editedCopy(original, "if (i < n)", "while (i < n)"));
  EXPECT_EQ(endless.outcome, CopyOutcome::NotChecked);
  EXPECT_THAT(endless.message, HasSubstr("too long"));
}

TEST(CopyCheck, ATeachersKernelIsComparedWithItsCheckOrItself) {
  const auto planOf = [](const std::string& body, const std::string& check) {
    const auto kernel = [](const std::string& statement) {
      return "__global__ void twice(const float* in, float* out) { int i = threadIdx.x; " + statement + " }";
    };
    const std::string manifest =
        R"({"block": [32, 1, 1], "grid": ["1"], "arguments": {"in": "f32[32]", "out": "f32[32]:zeros"})" + check + "}";
    const auto teachers = std::make_shared<const Manifest>(manifestOf(
        {{"manifest.json", manifest}, {"twice.cu", kernel(body)}, {"plain.cu", kernel("out[i] = in[i] + in[i];")}},
        "twice", "twice"));
    return makePlan(teachers, initialSettings(*teachers), defaultProfile(), sharedCompiler());
  };
  const Plan checked = planOf("out[i] = 3 * in[i];", R"(, "check": {"source": "plain.cu"})");
  EXPECT_TRUE(copyOf(checked).program.isolated);
  EXPECT_EQ(checkOf(copyOf(checked)).outcome, CopyOutcome::Wrong);
  EXPECT_EQ(checkOf(editedCopy(checked, "3 *", "2 *")).outcome, CopyOutcome::Right);

  const Plan unchecked = planOf("out[i] = 3 * in[i];", "");
  EXPECT_THAT(checkOf(copyOf(unchecked)).message, HasSubstr("agrees with the original kernel's"));
  EXPECT_EQ(checkOf(editedCopy(unchecked, "3 *", "2 *")).outcome, CopyOutcome::Wrong);
}

}  // namespace
}  // namespace warpdial::testing
