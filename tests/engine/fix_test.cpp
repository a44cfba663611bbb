#include "engine/fix/fixes.h"
#include "tests/support/support.h"

namespace warpdial::testing {
namespace {

std::vector<Fix> fixesOf(const std::string& source, const Strings& given = {"block=32,32"},
                         const std::string& kernel = {}) {
  const Plan plan = planFile(requestOf("#define x threadIdx.x\n#define y threadIdx.y\n" + source, kernel, given));
  return findFixes({plan, traceAll(plan)}, sharedCompiler());
}

/// Both kinds are found, and each leaves no conflict.
void expectMended(const std::vector<Fix>& fixes, std::string_view padded) {
  for (const bool pads : {false, true}) {
    const auto fix = std::ranges::find(fixes, pads, &Fix::pads);
    ASSERT_NE(fix, fixes.end()) << pads;
    EXPECT_EQ(std::ranges::count(traceAll(fix->plan).findings, FindingKind::BankConflict, &Finding::kind), 0);
    EXPECT_THAT(fix->plan.experiment.program.source, HasSubstr(pads ? std::string(padded) : "^"));
  }
  EXPECT_TRUE(
      std::ranges::is_sorted(fixes, {}, [](const Fix& fix) { return std::pair(fix.wavefrontsAfter, fix.bytesAdded); }));
}

TEST(Fixes, RowsSizedByAMacroOrATemplate) {
  expectMended(fixesOf("#define T 32\n__global__ void k(float* p) { __shared__ float t[T][T]; t[y][x] = p[y * T + x]; "
                       "__syncthreads(); p[y * T + x] = t[x][y]; }"),
               "t[T][T + 1]");
  expectMended(fixesOf("template <typename V, int L> __global__ void k(V* p) { constexpr int T = 1 << L; __shared__ V "
                       "t[T][1 << L];\n"
                       "t[y][x] = p[y * T + x]; __syncthreads(); p[y * T + x] = t[x][y]; }",
                       {"block=32,32"}, "k<double, 5>"),
               "t[T][(1 << L) + 1]");
}

TEST(Fixes, AnArrayFlattenedByHandAndPassedOn) {
  expectMended(
      fixesOf("#define AT(r, c) t[(r) * 32 + (c)]\n__device__ float column(const float* s) { return s[x * 32 + y]; }\n"
              "__global__ void k(float* p) { __shared__ float t[32 * 32]; AT(y, x) = p[y * 32 + x]; __syncthreads(); "
              "p[y * 32 + x] = column(t) + AT(y, x); }"),
      "t[t_index(32 * 32)]");
}

TEST(Fixes, DynamicMemoryThatIsCutIntoParts) {
  const auto fixes = fixesOf(
      "__global__ void k(float* p) { extern __shared__ char raw[]; float* a = (float*)raw; float* b = a + 1024;\n"
      "a[y * 32 + x] = p[y * 32 + x]; b[y * 32 + x] = x; __syncthreads(); p[y * 32 + x] = a[x * 32 + y] + b[x * 32 + "
      "y]; }\n"
      "void go(float* p) { k<<<1, dim3(32, 32), 2048 * sizeof(float)>>>(p); }",
      {});
  expectMended(fixes, "(2048 * sizeof(float)) * 33 / 32");
  EXPECT_EQ(fixes.back().bytesAdded, 256);
}

TEST(Fixes, VectorsStayAligned) {
  const auto fixes = fixesOf(
      "__global__ void k(float4* p) { __shared__ __align__(16) float t[32][32];\n"
      "*(float4*)&t[y][4 * (x % 8)] = p[y * 8 + x % 8]; __syncthreads(); p[256 + y * 32 + x] = *(float4*)&t[x][4 * (y "
      "% 8)]; }");
  expectMended(fixes, "t[32][32 + 4]");
}

TEST(Fixes, TheUsualPaddingFailsOnABlockOfSixteenAndAnotherIsFound) {
  const auto fixes = fixesOf(
      "__global__ void k(float* p) { __shared__ float t[16][17]; t[y][x] = p[y * 16 + x]; __syncthreads(); p[y * 16 + "
      "x] = t[y][15 - x]; }",
      {"block=16,16"});
  EXPECT_EQ(fixes.at(0).summary(), "Pad each row of t by 31 elements: 32 wavefronts become 16, for 1,984 more bytes.");
}

TEST(Fixes, OneThatWouldChangeTheOutputIsNotOffered) {
  EXPECT_THAT(fixesOf("__global__ void k(float* p) { __shared__ float t[32][32]; (&t[0][0])[y * 32 + x] = p[y * 32 + "
                      "x]; __syncthreads(); p[y * 32 + x] = t[x][y]; }"),
              IsEmpty());
}

}  // namespace
}  // namespace warpdial::testing
