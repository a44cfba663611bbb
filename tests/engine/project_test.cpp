// Files that lean on their project, on the toolkit's libraries, or on what nvcc allows.
#include "engine/compile/tools.h"
#include "engine/verify/kernel_outputs.h"
#include "tests/support/support.h"

namespace warpdial::testing {
namespace {

TEST(Propose, HeadersAreReadAsTheFileIsAndFoundInItsProject) {
  const TemporaryFolder folder;
  for (const char* below : {".git", "src", "shared/deep"}) std::filesystem::create_directories(folder / below);
  folder.write(
      "shared/deep/util.cuh",
      "\xEF\xBB\xBF#pragma once\r\n#include <fstream>\r\n// caf\xE9\r\ninline void save() { std::ofstream out; }\r\n"
      "__device__ inline int seven() { return 7; }\r\n__global__ void inHeader(int* out) { *out = 1; }\r\n");
  const std::string path = folder.write(
      "src/a.cu", "#include \"util.cuh\"\n#include \"util.cuh\"\n__global__ void k(int* out) { *out = seven(); }");
  EXPECT_THAT(tracedOutput<int>(planFile(requestOf(path, "", {"out=i32[1]"}))), ElementsAre(7));
  const Plan inHeader = planFile(requestOf(path, "inHeader"));
  EXPECT_THAT(sourceName(inHeader), HasSubstr("util.cuh"));
  EXPECT_EQ(traceAll(inHeader).accesses.at(0).site.line, 6);
  folder.write("src/a.cu", "#include \"gone.h\"\n__global__ void k(int* out) { *out = eight(); }");
  EXPECT_THAT(errorOf([&] { planFile(requestOf(path)); }),
              AllOf(HasSubstr("a.cu(2)"), HasSubstr("gone.h"), HasSubstr("-I")));
}

TEST(HostHeaders, DoNotStopAKernelForWantOfTheBuildsConfiguration) {
  const TemporaryFolder folder;
  folder.write("timer.h", "#include \"config.h\"\n#if !HAVE_CLOCK\n#error no timer\n#endif\nclass Timer {};\n");
  const std::string kernel = "__global__ void k(float* out) { out[threadIdx.x] = 3; }\n";
  const auto plan = [&](const std::string& start) { return planFile(requestOf(folder.write("k.cu", start + kernel))); };
  EXPECT_EQ(tracedOutput<float>(plan("#include \"timer.h\"\n"))[0], 3);
  EXPECT_THAT(errorOf([&] { plan("#include \"timer.h\"\n#error set N\n"); }), HasSubstr("set N"));
  folder.write("made.h", "#if !__has_include(\"generated.h\")\n#error run the script\n#endif\n");
  EXPECT_EQ(tracedOutput<float>(plan("#include \"made.h\"\n"))[0], 3);
}

TEST(Fragment, IsReadAsPartOfTheFileThatIncludesIt) {
  const TemporaryFolder folder;
  const std::string path =
      folder.write("kernel.cu", "__global__ void k(real* out) {\n  out[threadIdx.x * STRIDE] = twice(1);\n}\n");
  EXPECT_THAT(errorOf([&] { planFile(requestOf(path)); }), HasSubstr("\"real\" is undefined"));
  folder.write("types.h", "typedef double real;\n");
  folder.write("all.cu",
               "#ifndef ALL\n__device__ real twice(real x) { return STRIDE * x; }\n#include \"kernel.cu\"\n#endif\n");
  folder.write("main.cu",
               "#include <stdio.h>\n#include \"types.h\"\n#define STRIDE 2\n#include \"all.cu\"\nint main() {}\n");
  const Plan plan = planFile(requestOf(path, "k", {"block=32", "grid=1", "out=f64[64]:zeros"}));
  EXPECT_EQ(tracedOutput<double>(plan)[62], 2);
  EXPECT_EQ(traceAll(plan).accesses.at(0).site.line, 2);
  EXPECT_THAT(plan.manifest->file().notes, ::testing::Contains(HasSubstr("all.cu, which includes it")));
}

Plan planOfOneWarp(const std::string& source) {
  return planFile(requestOf(source, "k", {"block=32", "grid=1", "out=f32[32]"}));
}

float firstOutput(const std::string& source) { return tracedOutput<float>(planOfOneWarp(source))[0]; }

TEST(Project, SuppliesTheMacrosOfItsBuildFiles) {
  for (const auto& [name, text] : {std::pair("Makefile", "ROWS ?= 3\nFLAGS = -DROWS=$(ROWS) -DREAL=float\n"),
                                   {"CMakeLists.txt", "set(R 3)\r\nadd_definitions(-DREAL=float -DROWS=${R})\r\n"}}) {
    const TemporaryFolder folder;
    const std::string path = folder.write("k.cu", "__global__ void k(REAL* out) { *out = ROWS; }\n");
    folder.write(name, text);
    EXPECT_EQ(firstOutput(path), 3) << name;
    EXPECT_EQ(tracedOutput<float>(planFile(requestOf(path), {"ROWS=5"}))[0], 5);
    EXPECT_THAT(planFile(requestOf(path)).manifest->file().notes, ::testing::Contains(HasSubstr("-DROWS=3")));
  }
}

TEST(Project, SuppliesTheFunctionsThatAFileIsLinkedWith) {
  const TemporaryFolder folder;
  const std::string path =
      folder.write("k.cu", "#include \"math.cuh\"\n__global__ void k(float* out) {\n  *out = halved(7);\n}\n");
  folder.write("math.cuh", "__device__ float halved(float);\nextern \"C\" __device__ float one();\n");
  EXPECT_THAT(errorOf([&] { firstOutput(path); }), HasSubstr("halved"));
  folder.write("a.cu", "#include \"math.cuh\"\n__device__ float halved(float x) { return x / (one() + 1); }\n");
  EXPECT_THAT(errorOf([&] { firstOutput(path); }), AllOf(HasSubstr("a.cu"), HasSubstr("'one'")));
  folder.write("b.cu", "#include <fstream>\nextern \"C\" __device__ float one() { return 1; }\nint main() {}\n");
  EXPECT_EQ(firstOutput(path), 3.5);
  EXPECT_EQ(traceAll(planFile(requestOf(path))).accesses.at(0).site.line, 3);
}

TEST(Project, SuppliesTheLaunchOfAKernelThatItsOwnFileDoesNotLaunch) {
  const TemporaryFolder folder;
  for (const char* below : {".git", "kernels", "bench"}) std::filesystem::create_directories(folder / below);
  const std::string kernel =
      "template <class T, int Rows> __global__ void k(T* out, int n) { out[threadIdx.x] = Rows * n; }\n";
  const std::string path = folder.write("kernels/k.cu", kernel);
  folder.write("kernels/older.cu", kernel + "int main() { k<int, 9><<<1, 9>>>(0, 9); }");
  folder.write(
      "bench/main.cu",
      "#include \"k.cu\"\nconst int kCount = 480;\nint main() { k<double, 3><<<kCount / 48, 48>>>(0, kCount); }");
  const Plan plan = planFile(requestOf(path));
  EXPECT_EQ(plan.kernel->name, "k<double, 3>");
  EXPECT_EQ(plan.launch(), (Launch{{10}, {48}}));
  EXPECT_EQ(tracedOutput<double>(plan)[0], 1440);
  EXPECT_THAT(plan.manifest->file().notes, ElementsAre(HasSubstr("bench/main.cu")));
  EXPECT_EQ(planFile(requestOf(path), {"n=960"}).launch().grid, Dim3{20});
}

TEST(Variables, HoldPointersAndTextures) {
  const std::string path = dataPath("variables.cu");
  const Plan plan = planFile(requestOf(path, "k", variablesLaunch()));
  EXPECT_EQ(tracedOutput<float>(plan, "sink")[5], 5 + 2 * 3 + 5 + 37);
  const Plan guessed = planFile(requestOf(path, "k"));
  const TraceReport report = traceAndAnalyse(guessed.job(), {});
  EXPECT_FALSE(report.hasError());
  for (const Space space : {Space::Texture, Space::Image})
    EXPECT_GT(totalOf(report, space, Operation::Load).requests, 0U);
}

TEST(Dialect, TakesWhatNvccTakes) {
  const std::string kernel = "\n__global__ void k(float* out) { *out = VALUE; }";
  for (const char* start : {
           "#ifdef __NVCC__\nconstexpr int VALUE = 4;\n#else\n#include <hip/hip_runtime.h>\n#endif",
           "#include <algorithm>\nconstexpr int VALUE = std::min(4, std::max(9, 2));",
           "#define VALUE (ceil(blockIdx.x + 1) * sqrt(4) * pow(2, 1))",
           "#include <atomic>\nstruct Lock { std::atomic<int> held; };\n#define VALUE sizeof(Lock)",
           "#define VALUE 4\nint main() {\n#error add the copies\n}",
           "template <class T> __device__ T log2(T x) { return x / 2; }\n#define VALUE log2(8)",
           "#include <stdint.h>\n#define VALUE (UINT64_C(1) << 42 >> 40)",
           "constexpr float kMost = INFINITY;\n#define VALUE (fmaxf(-kMost, 2) + isnan(NAN) + isinf(HUGE_VAL))",
           "#define VALUE std::rint(3.9)",
           "__device__ int four() { return [] __device__ () { return 4; }(); }\n#define VALUE four()",
           "template <class T> struct B {};\n#define TWO(T) using U = T; using V = B<T>;\nTWO(int)\n#define VALUE U(4)",
       }) {
    const Plan plan = planOfOneWarp(start + kernel);
    EXPECT_EQ(tracedOutput<float>(plan)[0], 4) << start;
    EXPECT_FALSE(plan.kernel->needsNvcc) << start;
  }
  EXPECT_EQ(firstOutput("namespace n { __global__ void k(float*); }\n__global__ void n::k(float* out) { *out = 4; }"),
            4);
}

TEST(Dialect, NvccStepsInForGnuExtensionsWithANote) {
  if (!findTool("nvcc")) GTEST_SKIP() << "nvcc is not installed";
  const Plan plan = planOfOneWarp(
      "#define LEAST(a, b) ({ __typeof__(a) x = a; x < b ? x : b; })\n"
      "__global__ void k(float* out) { *out = LEAST(4, 5); }");
  EXPECT_EQ(tracedOutput<float>(plan)[0], 4);
  EXPECT_THAT(plan.manifest->file().notes, ElementsAre(HasSubstr("only nvcc")));
}

// Isolated, so that nvcc cannot step in.
TEST(Dialect, CubsBlocksCompileFromItsWholeHeader) {
  FileRequest request = requestOf(R"(#include <cub/cub.cuh>
__global__ void k(float* out) {
  using Reduce = cub::BlockReduce<float, 64>;
  __shared__ Reduce::TempStorage room;
  const float most = Reduce(room).Reduce(threadIdx.x, cub::Max());
  if (threadIdx.x == 0) *out = most;
})",
                                  "k", {"block=64", "grid=1", "out=f32[1]"});
  request.program.isolated = true;
  EXPECT_THAT(tracedOutput<float>(planFile(request)), ElementsAre(63));
}

TEST(Dialect, VectorArithmeticStandsInForTheSamplesHeader) {
  const Plan plan = planFile(requestOf(R"(#include "helper_math.h"
__global__ void k(float* out) {
  float4 v = make_float4(make_float3(2), 1);
  v += 2 * make_float4(1, 2, 3, 4) - 1;
  const float3 u = make_float3(v);
  const int2 cell = clamp(make_int2(make_float2(u)), 0, 4);
  const float results[]{v.w, dot(u, u), length(normalize(-u)), cross(u, make_float3(1, 0, 0)).z, float(cell.x * 10 + cell.y),
                        lerp(u, u * 3, 0.25f).x, clamp(out[0] + 9, 0.f, 2.f), fmaxf(u, make_float3(4)).x, make_float4(u).w};
  for (int i = 0; i < 9; ++i) out[i] = results[i];
})",
                                       "k", {"block=1", "grid=1", "out=f32[9]:zeros"}));
  EXPECT_THAT(tracedOutput<float>(plan), ElementsAre(8, 83, ::testing::FloatNear(1, 1e-6F), -5, 34, 4.5, 2, 4, 0));
}

TEST(Dialect, WhatCannotCompileIsNamed) {
  EXPECT_THAT(errorOf([] {
                firstOutput(
                    "#include \"gl.h\"\ntexture<float4> heat;\n__global__ void k(float* out) { *out = tex1Dfetch(heat, "
                    "0).x; }");
              }),
              AllOf(HasSubstr("heat is a texture reference"), Not(HasSubstr("gl.h"))));
  EXPECT_THAT(
      errorOf([] { firstOutput("__global__ void child() {}\n__global__ void k(float* out) { child<<<1, 1>>>(); }"); }),
      HasSubstr("launches kernels"));
}

}  // namespace
}  // namespace warpdial::testing
