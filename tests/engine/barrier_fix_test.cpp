// The edit that is offered for a missing barrier.
#include "engine/fix/fixes.h"
#include "tests/support/support.h"

namespace warpdial::testing {
namespace {

constexpr std::string_view kBarrierHead =
    "__global__ void k(float* p, int n) {\n  __shared__ float s[128];\n  int t = threadIdx.x;\n";

/// The kernel's body starts on line 4.
std::optional<Fix> barrierFixOf(const std::string& body, const std::string& block = "block=128",
                                const std::string& helpers = "") {
  const std::string source = helpers + std::string(kBarrierHead) + body + "}\n";
  const Plan plan = planFile(requestOf(source, "k", {block, "grid=1", "n=128", "p=f32[1024]"}));
  const TraceReport trace = traceAll(plan);
  EXPECT_THAT(trace.findings, Contains(Field(&Finding::kind, FindingKind::Race))) << source;
  const std::vector<Fix> fixes = findFixes({.plan = plan, .trace = trace}, sharedCompiler());
  if (fixes.empty() || fixes[0].barriers == 0) return std::nullopt;
  EXPECT_FALSE(traceAll(fixes[0].plan).hasError()) << source;
  return fixes[0];
}

std::string bodyAfter(const std::optional<Fix>& fix) {
  if (!fix) return "no fix";
  const std::string& source = fix.value().plan.program().source;
  const size_t start = source.find(kBarrierHead) + kBarrierHead.size();
  return source.substr(start, source.size() - start - 2);
}

TEST(BarrierFix, GoesAtTheEndOfTheOuterLoop) {
  const std::string loop = R"(  float sum = 0;
  for (int i = 0; i < n / 32; ++i) {
    s[t] = p[i * 128 + t];
    __syncthreads();
    for (int j = 0; j < 128; ++j)
      sum += s[j];  // All of the tile.
)";
  const auto fix = barrierFixOf(loop + "  }\n  p[512 + t] = sum;\n");
  EXPECT_EQ(bodyAfter(fix), loop + "    __syncthreads();\n  }\n  p[512 + t] = sum;\n");
  EXPECT_EQ(fix.value().description, "Add __syncthreads() after line 9");
  EXPECT_EQ(fix.value().kindName(), "barrier");
  EXPECT_EQ(fix.value().array, "s");
  EXPECT_THAT(fix.value().lines, ElementsAre(6, 9));
}

TEST(BarrierFix, AReductionGetsBothItsBarriersAndBraces) {
  EXPECT_EQ(bodyAfter(barrierFixOf(R"(  s[t] = p[t];
  for (int step = n / 2; step > 0; step /= 2)
    if (t < step) s[t] += s[t + step];
  if (t == 0) p[512] = s[0];
)")),
            R"(  s[t] = p[t];
  __syncthreads();
  for (int step = n / 2; step > 0; step /= 2) {
    if (t < step) s[t] += s[t + step];
    __syncthreads();
  }
  if (t == 0) p[512] = s[0];
)");
}

TEST(BarrierFix, OneAtTheTopOfALoopIsPreferredToTwo) {
  const std::string head = "  s[t] = p[t];\n  for (int step = n / 2; step > 0; step /= 2) {\n";
  const std::string rest = "    if (t < step) s[t] += s[t + step];\n  }\n  if (t == 0) p[512] = s[0];\n";
  EXPECT_EQ(bodyAfter(barrierFixOf(head + rest)), head + "    __syncthreads();\n" + rest);
}

TEST(BarrierFix, OneBarrierServesSeveralRaces) {
  const auto fix = barrierFixOf(
      "  __shared__ float u[128];\n  s[t] = p[t];\n  u[t] = p[t + 128];\n"
      "  float a = s[127 - t];\n  p[512 + t] = a + u[127 - t];\n");
  EXPECT_EQ(fix.value().description, "Add __syncthreads() after line 6");
  EXPECT_FALSE(fix.value().keepsOutput);
}

TEST(BarrierFix, StatementsOnOneLineStayOnIt) {
  EXPECT_EQ(bodyAfter(barrierFixOf("  s[t] = p[t]; p[512 + t] = s[127 - t];\n")),
            "  s[t] = p[t]; __syncthreads(); p[512 + t] = s[127 - t];\n");
}

TEST(BarrierFix, ItStaysOutsideABranchOfOneThread) {
  EXPECT_EQ(bodyAfter(barrierFixOf("  if (t == 0) {\n    s[0] = p[0];\n  }\n  p[512 + t] = s[0];\n")),
            "  if (t == 0) {\n    s[0] = p[0];\n  }\n  __syncthreads();\n  p[512 + t] = s[0];\n");
}

TEST(BarrierFix, NoneGoesWhereAnotherLaunchWouldDiverge) {
  for (const char* head :
       {"if (t < n)", "for (int i = t; i < n; i += 128)", "int i = t + 1; bool in = i <= n; if (in)"})
    EXPECT_FALSE(barrierFixOf(fmt::format("  {} {{\n    s[t] = p[t];\n    p[512 + t] = s[127 - t];\n  }}\n", head)))
        << head;
  EXPECT_TRUE(
      barrierFixOf("  for (int i = t; i < n; i += 128) p[256 + i] = 0;\n"
                   "  for (int i = 0; i < n; i += 128) {\n    s[t] = p[t];\n    p[512 + t] = s[127 - t];\n  }\n"));
}

TEST(BarrierFix, AReadAndAWriteInOneStatementGetNone) {
  EXPECT_FALSE(
      barrierFixOf("  s[t] = p[t];\n  for (int step = 1; step < n; step *= 2) {\n"
                   "    if (t >= step) s[t] += s[t - step];\n  }\n  p[512 + t] = s[t];\n"));
}

TEST(BarrierFix, AWarpsBarrierIsOfferedOnlyWhereLargerBlocksShowItIsEnough) {
  const std::string swap = "  s[t] = p[t];\n  p[512 + t] = s[t ^ 1];\n";
  EXPECT_THAT(bodyAfter(barrierFixOf(swap)), HasSubstr("  __syncwarp();\n"));
  EXPECT_THAT(bodyAfter(barrierFixOf(swap, "block=32")), HasSubstr("  __syncthreads();\n"));
  EXPECT_THAT(bodyAfter(barrierFixOf("  if (t < 32) {\n    s[t] = p[t];\n    p[512 + t] = s[31 - t];\n  }\n")),
              HasSubstr("    __syncwarp();\n"));
}

TEST(BarrierFix, ItGoesBetweenTheCallsOfFunctions) {
  EXPECT_EQ(bodyAfter(barrierFixOf("  put(s, p, t);\n  p[512 + t] = take(s, t);\n", "block=128",
                                   "__device__ void put(float* s, float* p, int t) { s[t] = p[t]; }\n"
                                   "__device__ float take(float* s, int t) { return s[127 - t]; }\n")),
            "  put(s, p, t);\n  __syncthreads();\n  p[512 + t] = take(s, t);\n");
}

TEST(BarrierFix, ThePatchHasTheFilesLineEnds) {
  const auto fix = barrierFixOf("  s[t] = p[t];\n  p[512 + t] = s[127 - t];\n");
  const std::string& source = fix.value().plan.manifest->file().request.program.source;
  EXPECT_THAT(fix::unifiedDiff(source, fix.value().insertions, "k.cu", replaceAll(source, "\n", "\r\n")),
              HasSubstr("   s[t] = p[t];\r\n+  __syncthreads();\r\n"));
}

}  // namespace
}  // namespace warpdial::testing
