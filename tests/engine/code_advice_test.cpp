// Advice on accidental doubles, on spills, and on arrays in local memory.
#include "tests/support/support.h"

namespace warpdial::testing {
namespace {

std::vector<Finding> adviceOfKind(FindingKind kind, const Plan& plan) {
  std::vector<Finding> findings = traceAndAnalyse(plan.job(), {}).findings;
  std::erase_if(findings, [&](const Finding& finding) { return finding.kind != kind; });
  return findings;
}

/// `before` is line 1, and `body` starts on line 3. `x` is the thread's float, and `n` is 5.
Plan planAdvised(const std::string& body, const std::string& before = {}, const std::string& kernel = "k") {
  return planSource(
      before + "\n__global__ void k(const float* in, float* out, int n) { int t = threadIdx.x; float x = in[t];\n" +
          body + " }",
      {.arguments = {"in=f32[4096]:random", "out=f32[4096]", "n=5"}, .kernel = kernel});
}

/// The lines of the one finding of that kind, or none.
std::vector<int> advisedLines(FindingKind kind, const std::string& body, const std::string& before = {}) {
  const auto findings = adviceOfKind(kind, planAdvised(body, before));
  EXPECT_LE(findings.size(), 1U) << body;
  if (findings.empty()) return {};
  return findings[0].lines();
}

std::vector<int> doubleLines(const std::string& body, const std::string& before = {}) {
  return advisedLines(FindingKind::DoublePrecision, body, before);
}
std::vector<int> localLines(const std::string& body, const std::string& before = {}) {
  return advisedLines(FindingKind::LocalMemory, body, before);
}

TEST(DoubleAdvice, NamesTheBusiestLineAndMergesTheRest) {
  const auto findings = adviceOfKind(
      FindingKind::DoublePrecision,
      planAdvised("x /= 3.1;\nx += 0.5f;\nfor (int r = 0; r < 9 * n; ++r) x = x * 0.7 + 0.2;\nout[t] = x;"));
  ASSERT_THAT(findings, SizeIs(1));
  EXPECT_EQ(findings[0].line, 5);
  EXPECT_THAT(findings[0].moreLines, ElementsAre(3));
  EXPECT_THAT(findings[0].message, HasSubstr("lines 3 and 5"));
}

TEST(DoubleAdvice, FindsEachWayIntoDouble) {
  for (const char* body :
       {"out[t] = pow(x, 2.5);", "out[t] = exp(-0.3 * x);", "out[t] = t * 0.1;", "out[t] = x > 0.1;"})
    EXPECT_THAT(doubleLines(body), ElementsAre(3)) << body;
  EXPECT_THAT(doubleLines("out[t] = sinf(2 * M_PI * x);", "#include <math.h>"), ElementsAre(3));
  EXPECT_THAT(doubleLines("float doubleBuffer = x * kGain; out[t] = doubleBuffer;", "constexpr double kGain = 1.1;"),
              ElementsAre(3));
  EXPECT_THAT(doubleLines("out[t] = f(x);", "__device__ __noinline__ float f(float y) { return y * 0.3; }"),
              ElementsAre(1));
  EXPECT_THAT(doubleLines("out[t] = x * 0.3;", "__device__ double unused(double y) { return y; }"), ElementsAre(3));
}

TEST(DoubleAdvice, IsNotGivenWhereDoublesAreMeant) {
  EXPECT_THAT(doubleLines("double sum = 0; for (int i = 0; i < n; ++i) sum += in[i] * 0.1; out[t] = sum;"), IsEmpty());
  EXPECT_THAT(doubleLines("out[t] = Real(x) * 0.1;", "typedef double Real;"), IsEmpty());
  EXPECT_THAT(doubleLines("out[t] = x * ((const double2*)in)[t].x;"), IsEmpty());
  const Plan instance = planSource("template <typename T> __global__ void k(float* out) { *out = T(*out) * T(0.1); }",
                                   {.arguments = {"out=f32[1]"}, .block = {1}, .kernel = "k<double>"});
  EXPECT_THAT(adviceOfKind(FindingKind::DoublePrecision, instance), IsEmpty());
}

TEST(DoubleAdvice, IsNotGivenWhereNoFloatIsComputedInDouble) {
  for (const char* body :
       {"out[t] = x * 0.5;",  // The compiler does this in float, since the result is the same.
        R"(printf("%f %f\n", x, x * 100.1);)", "out[int(ceil(t / 2.1))] = x;", "if (n > 9) out[t] = x * 0.1;"})
    EXPECT_THAT(doubleLines(body), IsEmpty()) << body;
}

TEST(CodeAdvice, TheSlowPathsOfCudasOwnFunctionsGetNone) {
  const Plan plan = planAdvised("out[t] = sinf(x * 1e20f) + tanf(x * 1e12f) + in[n] * x;\nprintf(\"%f\", x);");
  ASSERT_GT(plan.kernel->resources.stackBytes, 0U);
  EXPECT_THAT(adviceOfKind(FindingKind::DoublePrecision, plan), IsEmpty());
  EXPECT_THAT(adviceOfKind(FindingKind::LocalMemory, plan), IsEmpty());
  EXPECT_THAT(localLines("out[t] = sin(double(x) * 1e20);"), IsEmpty());
}

TEST(CodeAdvice, WhatCurandDoesInsideGetsNone) {
  const Plan plan = planAdvised(
      "curandState a; curandStateMRG32k3a b; t += blockIdx.x * blockDim.x;\ncurand_init(n, t, 0, &a);\n"
      "curand_init(n, t, 0, &b);\nout[t] = curand_normal(&a) + curand_uniform(&b);",
      "#include <curand_kernel.h>");
  ASSERT_GT(plan.kernel->resources.stackBytes, 0U);
  EXPECT_THAT(adviceOfKind(FindingKind::DoublePrecision, plan), IsEmpty());
  EXPECT_THAT(adviceOfKind(FindingKind::LocalMemory, plan), IsEmpty());
}

TEST(LocalAdvice, ASpillIsToldWithItsBytes) {
  const Plan plan = planKernel("spill", {"n=64", "words=64", "registers=32"});
  const auto findings = adviceOfKind(FindingKind::LocalMemory, plan);
  ASSERT_THAT(findings, SizeIs(1));
  EXPECT_THAT(findings[0].message,
              HasSubstr(std::to_string(plan.kernel->resources.spillBytes) + " bytes of spill stores"));
  const auto lines = linesOf(plan.experiment.shownModule().source);
  EXPECT_THAT(std::string(lines.at(findings[0].line - 1)), HasSubstr("own[k] +="));
}

TEST(LocalAdvice, AnArrayIsToldWhereItIsIndexedOrPassed) {
  EXPECT_THAT(
      localLines("float bins[200] = {};\nfor (int i = 0; i < n; ++i) bins[int(in[i] * 99)] += x;\nout[t] = bins[7];"),
      ElementsAre(4));
  EXPECT_THAT(localLines("float a[16]; for (int i = 0; i < 16; ++i) a[i] = in[i];\nout[t] = pick(a, n);",
                         "__device__ __noinline__ float pick(const float* a, int i) { return a[i]; }"),
              ElementsAre(4));
}

TEST(LocalAdvice, WhatIsNoArrayOnTheStackGetsNone) {
  const Plan small =
      planAdvised("float a[4]; for (int i = 0; i < 4; ++i) a[i] = x = x * x + 1; out[t] = a[(t + n) & 3];");
  ASSERT_THAT(small.kernel->ptx, HasSubstr("ld.local"));
  ASSERT_EQ(small.kernel->resources.stackBytes, 0U);
  EXPECT_THAT(adviceOfKind(FindingKind::LocalMemory, small), IsEmpty());
  EXPECT_THAT(localLines(R"(assert(n > 0); printf("%f %f %f %f %f %d", x, x, x, x, x, t);)"), IsEmpty());
  EXPECT_THAT(localLines("set(&x, n); out[t] = x;", "__device__ __noinline__ void set(float* y, int i) { *y += i; }"),
              IsEmpty());
}

TEST(CodeAdvice, OfTheCatalogueOnlyTheKernelsThatSpillGetAny) {
  for (const auto& [id, knobs] : kernelVariants()) {
    const Plan plan = planKernel(id, knobs);
    // Launch bounds buy the fastest matmul two blocks on each SM, and attention its largest blocks, with a few spills.
    const bool mayUseLocalMemory =
        id == "spill" || ((id == "matmul" || id == "attention") && plan.kernel->entry().maxBlock);
    const bool usesLocalMemory = mayUseLocalMemory && plan.kernel->resources.stackBytes > 0;
    const auto findings = traceAndAnalyse(plan.job(), {.blocks = {0}}).findings;
    EXPECT_EQ(std::ranges::count(findings, FindingKind::DoublePrecision, &Finding::kind), 0) << id;
    EXPECT_EQ(std::ranges::count(findings, FindingKind::LocalMemory, &Finding::kind) > 0, usesLocalMemory)
        << id << ' ' << join(knobs, " ");
  }
}

}  // namespace
}  // namespace warpdial::testing
