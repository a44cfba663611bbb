// nvcc's build of a user's file, and the bounds of the window's check of a whole grid.
#include "engine/plan/builds.h"

#include "engine/compile/nvcc.h"
#include "engine/fix/fixes.h"
#include "engine/schedule/grid_check.h"
#include "engine/source/include_policy.h"
#include "engine/study/search.h"
#include "tests/support/support.h"
#include "tests/support/traced_gpu.h"

namespace warpdial::testing {
namespace {

class NvccsBuild : public ::testing::Test {
 protected:
  void SetUp() override {
    if (const std::string problem = errorOf(findNvcc); problem != "no error") GTEST_SKIP() << problem;
  }

  static Result traceWithNvcc(const std::string& source, const Strings& given) {
    FileRequest request = requestOf(source, {}, given);
    request.program.compiler = CompilerKind::Nvcc;
    Result result{.plan = planFile(request)};
    result.trace = traceAll(result.plan);
    return result;
  }
};

TEST_F(NvccsBuild, MergesTheSharedLoadsThatUsersGetMerged) {
  const Result result = traceWithNvcc(R"(__global__ void quads(const float* in, float* out, unsigned rows) {
  __shared__ float table[8 * 128];
  for (unsigned i = threadIdx.x; i < 1024; i += 32) table[i] = in[i];
  __syncthreads();
  float sums[4] = {};
#pragma unroll 1
  for (unsigned row = 0; row < rows; ++row)
    for (unsigned i = 0; i < 4; ++i) sums[i] += table[row * 128 + threadIdx.x * 4 + i];
  for (int i = 0; i < 4; ++i) out[i * 32 + threadIdx.x] = sums[i];
})",
                                      {"block=32", "grid=1", "rows=8", "in=f32[1024]", "out=f32[128]"});
  EXPECT_EQ(result.plan.kernel->compiler, CompilerKind::Nvcc);
  // The source makes 8 × 4 loads. ptxas cannot merge those in NVRTC's PTX.
  EXPECT_LE(totalOf(result.trace, Space::Shared, Operation::Load).requests, 8U * 2);
}

TEST_F(NvccsBuild, NeedsNoHeaderThatOnlyTheHostUses) {
  const Result result = traceWithNvcc(R"(#include <cusparse_not_installed.h>
#include "helper_math.h"
template <int N> static __global__ void k(float* out) { *out = dot(make_float2(N, 1) * 2, make_float2(1)); }
int main() { k<3><<<1, 1>>>(nullptr); not_even_cpp })",
                                      {"block=1", "grid=1", "out=f32[1]"});
  EXPECT_EQ(result.plan.kernel->compiler, CompilerKind::Nvcc) << describeBuild(result.plan);
  EXPECT_THAT(tracedOutput<float>(result.plan), ElementsAre(8));
}

TEST_F(NvccsBuild, IsWhatFixesAreConfirmedOn) {
  const Result result = traceWithNvcc(R"(__global__ void turn(float* out) {
  __shared__ float tile[32][32];
  tile[threadIdx.x][0] = threadIdx.x;
  __syncthreads();
  out[threadIdx.x] = tile[31 - threadIdx.x][0];
})",
                                      {"block=32", "grid=1", "out=f32[32]"});
  const auto fixes = findFixes(result, sharedCompiler());
  ASSERT_THAT(fixes, Not(IsEmpty()));
  for (const Fix& fix : fixes) EXPECT_EQ(fix.plan.kernel->compiler, CompilerKind::Nvcc);
}

TEST_F(NvccsBuild, IsAllThatFindBestReportsATimeOf) {
  const Result result = traceWithNvcc(R"(#define PAD 0
__global__ void turn(float* out) {
  __shared__ float tile[32][32 + PAD];
  tile[threadIdx.x % 32][threadIdx.x / 32] = threadIdx.x;
  __syncthreads();
  if (threadIdx.x < 32) out[threadIdx.x] = tile[31 - threadIdx.x][0];
})",
                                      {"block=32", "grid=1", "out=f32[32]"});
  const Plan& plan = result.plan;
  Benchmarker benchmarker(deviceOf(std::make_shared<TracedGpu>()), sharedCompiler());
  const auto isOfNvcc = [&](const Best& best) {
    const Plan leading = benchmarker.plan(plan.manifest, best.settings);
    const auto key = Recording::keyOf(leading.settings, leading.launch());
    return benchmarker.store()->find(*plan.manifest, leading.profile.name, key).has_value();
  };
  const auto check = [&](const Best& best) { EXPECT_TRUE(!best.measurement.timing || isOfNvcc(best)); };
  const Best best = findBest(plan.manifest, plan.settings, benchmarker, std::chrono::milliseconds(300), check);
  EXPECT_TRUE(best.measurement.timing && isOfNvcc(best));
  EXPECT_NE(identityOf(*plan.manifest), identityOf(*builtBy(*plan.manifest, CompilerKind::Nvrtc)));
}

TEST(Extraction, KeepsFunctionsThatAreOnlyAskedForTheirType) {
  const Plan plan = planSource(R"(struct Wide { double a, b; };
Wide widen(float);
int widen(...);
template <class T> T&& pretend();
void hostOnly(std::vector<int>& unknownHere);
template <class T> constexpr int kBytes = sizeof(decltype(widen(pretend<T>())));
__global__ void k(int* out) { out[0] = kBytes<float>; out[1] = kBytes<char*>; })",
                               {.arguments = {"out=i32[2]"}, .block = {1}});
  EXPECT_FALSE(plan.kernel->needsNvcc);
  EXPECT_THAT(tracedOutput<int>(plan), ElementsAre(16, 4));
}

TEST(StrangersPtx, NamesNoFileAndKeepsItsLines) {
  EXPECT_EQ(source::ptxWithoutPaths(".file 1 \"/home/a/warpdial-main.cu\"\n"
                                    ".file 2 \"/home/a/notes\" .file 3 \"notes\", 1, 2\n"
                                    "\t.pragma \"nounroll\";\n"
                                    ".file 4 \"/home\n/a\""),
            ".file 1 \"warpdial-main.cu\"\n"
            ".file 2 \"warpdial-other.h\" .file 3 \"warpdial-other.h\", 1, 2\n"
            "\t.pragma \"nounroll\";\n"
            ".file 4 \"warpdial-other.h\"\n/a\"warpdial-other.h\"");
}

TEST(CheckOfTheGrid, IsWholeWithinItsLimitsAndElseTakesBothEnds) {
  Result sample{.plan = planSource("__global__ void k(float* out) { out[blockIdx.x * 32 + threadIdx.x] = 1; }",
                                   {.arguments = {"out=f32[32000]"}, .grid = {1000}})};
  sample.trace = traceAndAnalyse(sample.plan.job(), {});
  EXPECT_TRUE(checkOptionsFor(sample, {}).allBlocks);
  for (const CheckLimits& limits : {CheckLimits{.instructions = 25 * sample.trace.work}, {.touchedBytes = 12'800}}) {
    const TraceOptions options = checkOptionsFor(sample, limits);
    EXPECT_FALSE(options.allBlocks);
    EXPECT_THAT(options.blocks, AllOf(Contains(30), Contains(500), Contains(970), Not(Contains(100))));
    const TraceReport report = combineFindings(sample.trace, traceAndAnalyse(sample.plan.job(), options));
    EXPECT_EQ(report.tracedBlocks, options.blocks.size());
    EXPECT_FALSE(report.truncated);
  }
}

TEST(CheckOfTheGrid, ThatIsCutShortKeepsWhatTheSampleFound) {
  TraceReport sample;
  sample.findings = {{.kind = FindingKind::OutOfBounds, .line = 7}};
  TraceReport check;
  check.findings = {{.kind = FindingKind::Incomplete, .line = 3}};
  check.truncated = true;
  EXPECT_THAT(combineFindings(sample, check).findings, ElementsAre(Field(&Finding::line, 7), Field(&Finding::line, 3)));
}

}  // namespace
}  // namespace warpdial::testing
