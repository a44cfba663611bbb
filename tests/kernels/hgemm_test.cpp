// The ladder of tensor cores: which GPU has which rung, and what its lesson says that the pictures show.
#include "engine/analysis/verdict.h"
#include "tests/support/support.h"

namespace warpdial::testing {
namespace {

std::string refusalOfHgemm(const std::string& method, std::string_view gpu) {
  const Manifest& manifest = *kernelNamed("hgemm");
  const Profile& profile = *std::ranges::find(storedProfiles(), gpu, &Profile::id);
  return errorOf(
      [&] { instantiate(manifest, resolve(manifest, settingsOf(manifest, {"method=" + method}), profile), profile); });
}

TEST(Hgemm, AGpuThatLacksARungSaysSo) {
  EXPECT_EQ(refusalOfHgemm("mma", "t4"), "no error");
  EXPECT_THAT(refusalOfHgemm("pipelined", "t4"), AllOf(HasSubstr("T4 (sm_75) lacks"), HasSubstr("sm_80 or later")));
  EXPECT_THAT(refusalOfHgemm("wgmma", "a100"), AllOf(HasSubstr("TMA and wgmma"), HasSubstr("sm_90a")));
  EXPECT_THAT(refusalOfHgemm("persistent", "rtx-5090"), HasSubstr("sm_90a"));
  EXPECT_EQ(refusalOfHgemm("persistent", "h200"), "no error");
}

TEST(Hgemm, TheBlockFollowsTheRungUntilItIsSet) {
  EXPECT_EQ(planKernel("hgemm", {"method=wgmma"}).launch().block, Dim3{256});
  const Launch launch = planKernel("hgemm", {"method=persistent"}).launch();
  EXPECT_EQ(launch.block, Dim3{384});
  EXPECT_EQ(launch.cluster, Dim3{2});
  EXPECT_EQ(launch.grid, Dim3{128}) << "512 tiles take four turns on 132 SMs too";
  EXPECT_THAT(errorOf([] { planKernel("hgemm", {"method=persistent", "block.x=256"}); }), HasSubstr("384"));
}

TEST(Hgemm, TheSwizzleEndsAnEightWayConflict) {
  const auto conflict = [](const std::string& swizzle) {
    const Plan plan = planKernel("hgemm", {"n=256", "method=mma", "swizzle=" + swizzle});
    return totalOf(traceAndAnalyse(plan.job(), {}), Space::Shared, Operation::Load).total.ratio();
  };
  EXPECT_EQ(conflict("off"), 8);
  EXPECT_EQ(conflict("on"), 1);
}

TEST(Hgemm, HoppersRungsAreCleanWhenABlockTakesSeveralTiles) {
  for (const Strings& knobs : {Strings{"n=512", "method=wgmma"}, Strings{"n=512", "method=persistent", "grid.x=2"}}) {
    const TraceReport report = traceAll(planKernel("hgemm", knobs));
    EXPECT_FALSE(report.truncated);
    for (const Finding& finding : report.findings) EXPECT_EQ(finding.severity(), Severity::Advice) << finding.message;
  }
}

}  // namespace
}  // namespace warpdial::testing
