// The launches of a file that CUDA would refuse, and those that must not be blamed.
#include "tests/support/support.h"

namespace warpdial::testing {
namespace {

/// The host code is on line 3.
FileRequest withHost(const std::string& host, const Strings& given = {}) {
  return requestOf(
      "__global__ void k(float* p, int n) { int i = blockIdx.x * blockDim.x + threadIdx.x; if (i < n) p[i] = 1; }\n"
      "__global__ void other() {}\n" +
          host,
      "k", given);
}

std::string inMain(const std::string& body) { return "int main(int argc, char** argv) { float* p; " + body + " }"; }

std::string refusalIn(const Plan& plan) {
  std::vector<std::string> messages;
  messages.reserve(plan.experiment.badLaunches.size());
  for (const BadLaunch& bad : plan.experiment.badLaunches)
    messages.push_back(fmt::format("{}: {}", bad.line, bad.message));
  return join(messages, "\n");
}

std::string refusalIn(const std::string& host, const Strings& given = {}) {
  return refusalIn(planFile(withHost(host, given)));
}

TEST(BadLaunch, ABlockOverTheLimitIsExaminedAtTheNearestLegalOne) {
  const FileRequest request = withHost(inMain("const int side = 64; dim3 b(side, side); k<<<1, b>>>(p, 8);"));
  const Plan plan = planFile(request);
  EXPECT_THAT(refusalIn(plan), AllOf(HasSubstr("3: CUDA refuses the launch on line 3"), HasSubstr("4096 threads"),
                                     HasSubstr("limit of 1024"), HasSubstr("a block of 32×32")));
  EXPECT_EQ(plan.launch().block, (Dim3{32, 32}));
  EXPECT_TRUE(plan.experiment.guessed.block);
  const Plan mended = planFile(request, {"side=16"});
  EXPECT_EQ(refusalIn(mended), "");
  EXPECT_EQ(mended.launch().block, (Dim3{16, 16}));
}

TEST(BadLaunch, EachSideHasItsLimits) {
  EXPECT_THAT(refusalIn(inMain("k<<<1, dim3(1, 1, 128)>>>(p, 8);")), HasSubstr("block z is 128, over the limit of 64"));
  EXPECT_THAT(refusalIn(inMain("k<<<dim3(1, 70000), 32>>>(p, 8);")),
              HasSubstr("grid y is 70,000, over the limit of 65,535"));
  EXPECT_THAT(refusalIn(inMain("int n = 100; k<<<n / 256, 256>>>(p, n);")),
              AllOf(HasSubstr("grid x is 0"), HasSubstr("a grid of 1")));
  EXPECT_THAT(refusalIn(inMain("dim3 g(4, 4, 0); k<<<g, 256>>>(p, 8);")), HasSubstr("grid z is 0"));
  EXPECT_THAT(refusalIn(inMain("k<<<1, 32, 300000>>>(p, 8);")), HasSubstr("300,000 bytes of shared memory"));
}

TEST(BadLaunch, ItIsFollowedThroughCallsAndErrorChecks) {
  EXPECT_THAT(refusalIn("void go(float* p, int n) { k<<<1, n>>>(p, n); } " +
                        inMain("int n = 2048; if (cudaMalloc(&p, n * 4) != cudaSuccess) return 1; "
                               "for (int i = 0; i < n; ++i) printf(\"%d\", n); go(p, n);")),
              HasSubstr("2048 threads"));
  EXPECT_THAT(refusalIn(inMain("k<<<1, 32>>>(p, 8);\nk<<<1, 1025>>>(p, 8);")), HasSubstr("4: CUDA refuses"));
}

TEST(BadLaunch, LaunchBoundsAndRegistersCount) {
  EXPECT_THAT(
      refusalIn(planFile(requestOf("__global__ void __launch_bounds__(128) k(float* p) { p[threadIdx.x] = 1; }\n" +
                                   inMain("k<<<1, 256>>>(p);")))),
      AllOf(HasSubstr("__launch_bounds__ of 128"), HasSubstr("a block of 128")));
  EXPECT_THAT(
      refusalIn(planFile(requestOf(R"(__global__ void k(volatile float* p) { float a[100]; p += threadIdx.x * 100;
#pragma unroll
for (int i = 0; i < 100; ++i) a[i] = p[i];
#pragma unroll
for (int i = 0; i < 100; ++i) p[i] = a[99 - i];
})" + inMain("k<<<1, 1024>>>(p);")))),
      HasSubstr("registers each"));
}

TEST(BadLaunch, SharedMemoryOver48KiBMustBeAskedFor) {
  const auto optIn = [](const char* kernel, const char* bytes) {
    return fmt::format("cudaFuncSetAttribute({}, cudaFuncAttributeMaxDynamicSharedMemorySize, {});", kernel, bytes);
  };
  const std::string launch = "k<<<1, 32, 65536>>>(p, 8);";
  EXPECT_THAT(refusalIn(inMain(launch)), AllOf(HasSubstr("65,536 bytes"), HasSubstr("49,152")));
  EXPECT_THAT(refusalIn(inMain(launch), {"block=64", "grid=1", "n=4"}), HasSubstr("49,152"));
  EXPECT_THAT(refusalIn(inMain(optIn("other", "65536") + launch)), HasSubstr("49,152"));
  EXPECT_THAT(refusalIn(inMain(launch + optIn("k", "65536"))), HasSubstr("49,152"));
  EXPECT_THAT(refusalIn(inMain(optIn("k", "60000") + launch)), HasSubstr("60,000"));
  EXPECT_EQ(refusalIn(inMain(launch), {"smem=65536"}), "");
  EXPECT_EQ(refusalIn(inMain("k<<<1, 32, 49152>>>(p, 8);")), "");
  for (const std::string& setUp :
       {optIn("k", "65536"), optIn("(void*)k", "atoi(argv[1])"), "auto f = k;" + optIn("f", "65536"),
        std::string("allowMore(k);"), "\n#if NEW_ENOUGH\n" + optIn("k", "65536") + "\n#endif\n"})
    EXPECT_EQ(refusalIn(inMain(setUp + launch)), "") << setUp;
}

TEST(BadLaunch, ALaunchThatIsNotCertainIsNotBlamed) {
  for (const char* body :
       {"int t = argc > 1 ? atoi(argv[1]) : 2048; k<<<1, t>>>(p, 8);",
        "int t = 2048; t = atoi(argv[1]); k<<<1, t>>>(p, 8);",
        "int t = 2048; if (t > 1024) t = 1024; k<<<1, t>>>(p, 8);", "int t = 2048; if (t <= 1024) k<<<1, t>>>(p, 8);",
        "int t = 2048; bool fits = t <= 1024; if (!fits) return 1; k<<<1, t>>>(p, 8);",
        "int t = 2048; assert(t <= 1024); k<<<1, t>>>(p, 8);", "int t = 2048; std::cin >> t; k<<<1, t>>>(p, 8);",
        "int b = 0; choose(8, b); k<<<b, 32>>>(p, 8);",
        "int b = 0; cudaOccupancyMaxActiveBlocksPerMultiprocessor(&b, k, 32, 0); k<<<b, 32>>>(p, 8);",
        "float n = 100; k<<<ceil(n / 256), 256>>>(p, 8);",
        "int n = 100; for (int i = 0; i < n / 256; ++i) k<<<n / 256, 256>>>(p, n);",
        "int t = 256; { int t = 2048; } k<<<1, t>>>(p, 8);"})
    EXPECT_EQ(refusalIn(inMain(body)), "") << body;
  EXPECT_EQ(refusalIn("void go(int n) { k<<<1, n>>>(0, n); } " + inMain("int n = 2048; if (n < 1024) go(n);")), "");
  EXPECT_EQ(refusalIn("int t = 0; void init() { t = 32; } " + inMain("init(); k<<<1, t>>>(p, 8);")), "");
}

TEST(BadLaunch, WhatTheUserGivesTakesTheFilesPlace) {
  const std::string host = inMain("int n = 100; k<<<n / 256, 256>>>(p, n);");
  EXPECT_EQ(refusalIn(host, {"n=512"}), "");
  EXPECT_EQ(refusalIn(host, {"grid=1"}), "");
  EXPECT_EQ(refusalIn(planFile(withHost(host), {"n=512"})), "");
  EXPECT_THAT(errorOf([&] { planFile(withHost(host, {"block=2048"})); }), HasSubstr("over the limit of 1024"));
}

}  // namespace
}  // namespace warpdial::testing
