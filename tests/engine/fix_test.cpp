#include "engine/fix/fixes.h"
#include "tests/support/support.h"

namespace warpdial::testing {
namespace {

std::vector<Fix> fixesOf(const std::string& source, const Strings& given = {"block=32,32"},
                         const std::string& kernel = {}) {
  const Plan plan = planFile(requestOf("#define x threadIdx.x\n#define y threadIdx.y\n" + source, kernel, given));
  return findFixes({.plan = plan, .trace = traceAll(plan)}, sharedCompiler());
}

/// Both kinds are found, and each leaves no conflict.
void expectMended(const std::vector<Fix>& fixes, std::string_view padded) {
  for (const bool pads : {false, true}) {
    const auto fix = std::ranges::find(fixes, pads, &Fix::pads);
    ASSERT_NE(fix, fixes.end()) << pads;
    EXPECT_EQ(std::ranges::count(traceAll(fix->plan).findings, FindingKind::BankConflict, &Finding::kind), 0);
    EXPECT_THAT(fix->plan.program().source, HasSubstr(pads ? std::string(padded) : "^"));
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

TEST(Fixes, OneThatWouldBreakAnotherKernelIsNotOffered) {
  const auto sharing = [](const char* other) {
    return fixesOf(
        std::string(
            "__device__ float column(float (*s)[32]) { return s[x][y]; }\n"
            "__global__ void k(float* p) { __shared__ float t[32][32]; t[y][x] = p[y * 32 + x]; __syncthreads(); p[y * "
            "32 + x] = column(t); }\n"
            "__global__ void other(float* p) { __shared__ float u[32][32]; u[y][x] = p[x]; __syncthreads(); p[x] = ") +
            other + "; }",
        {"block=32,32"}, "k");
  };
  EXPECT_THAT(sharing("column(u)"), IsEmpty());
  EXPECT_THAT(sharing("u[x][y]"), Not(IsEmpty()));
}

TEST(Fixes, ASwizzleMustSuitEveryInstanceAndEveryUseOfAMacro) {
  const std::string kernel =
      "#define AT(r, c) t[r][c]\ntemplate <int T> __global__ void k(float* p) { __shared__ float t[T][T]; "
      "AT(y, x) = p[y * T + x]; __syncthreads(); p[y * T + x] = AT(T - 1 - x, y); }\n";
  expectMended(fixesOf(kernel, {"block=32,32"}, "k<32>"), "t[T][T + 1]");
  EXPECT_THAT(
      fixesOf(kernel + "void go(float* p) { k<32><<<1, dim3(32, 32)>>>(p); k<24><<<1, dim3(24, 24)>>>(p); }", {}),
      AllOf(Not(IsEmpty()), Each(Field(&Fix::pads, true))));
}

TEST(Fixes, DynamicMemoryThatAClassHandsOut) {
  for (const char* taking : {"T* s = Shared<T>();", "Shared<T> all; T* s = all.get();"}) {
    expectMended(
        fixesOf(std::string(
                    "template <class T> struct Shared { __device__ T* get() { extern __shared__ int raw[]; return "
                    "(T*)raw; }\n"
                    "__device__ operator T*() { return get(); } };\ntemplate <class T> __global__ void k(T* p) { ") +
                taking + " s[y * 32 + x] = p[y * 32 + x]; __syncthreads(); p[y * 32 + x] = s[x * 32 + y]; }"),
        "s[raw_index(x * 32 + y)]");
  }
}

TEST(Fixes, ATileWhoseTypeHasANameIsSwizzled) {
  const auto fixes = fixesOf(
      "typedef float Tile[32][32];\n__global__ void k(Tile* p) { __shared__ Tile t; t[y][x] = (*p)[y][x]; "
      "__syncthreads(); (*p)[y][x] = t[x][y]; }");
  EXPECT_THAT(fixes, ElementsAre(AllOf(Field(&Fix::pads, false), Field(&Fix::wavefrontsAfter, 64))));
}

TEST(Fixes, PaddingForWmmaAlsoChangesTheStride) {
  const auto fixes = fixesOf(R"(#include <mma.h>
using namespace nvcuda::wmma;
__global__ void k(const half* in, float* out) {
  __shared__ half t[16][64];
  for (int i = x; i < 1024; i += 32) t[i / 64][i % 64] = in[i];
  __syncthreads();
  fragment<matrix_a, 16, 16, 16, half, row_major> a;
  fragment<matrix_b, 16, 16, 16, half, col_major> b;
  fragment<accumulator, 16, 16, 16, float> c;
  fill_fragment(c, 0);
  load_matrix_sync(a, &t[0][0], 64);
  load_matrix_sync(b, &t[0][16], 64);
  mma_sync(c, a, b, c);
  store_matrix_sync(out, c, 16, mem_row_major);
})",
                             {"block=32"});
  ASSERT_FALSE(fixes.empty());
  EXPECT_THAT(fixes[0].plan.program().source, AllOf(HasSubstr("t[16][64 + 8]"), HasSubstr("&t[0][16], 64 + 8)")));
}

TEST(Fixes, APatchQuotesLinesAsTheDiskHasThem) {
  EXPECT_EQ(fix::unifiedDiff("a b\nc[1]\nd", {{7, " + 1"}}, "k.cu", "\uFEFFa\u00A0b\nc[1]\r\nd"),
            "--- a/k.cu\n+++ b/k.cu\n@@ -1,3 +1,3 @@\n \uFEFFa\u00A0b\n-c[1]\r\n+c[1 + 1]\r\n d\n\\ No newline at end "
            "of file\n");
}

}  // namespace
}  // namespace warpdial::testing
