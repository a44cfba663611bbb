#include <cstdlib>

#include "engine/compile/binding.h"
#include "engine/compile/disk_cache.h"
#include "engine/platform/files.h"
#include "engine/source/include_policy.h"
#include "tests/support/support.h"

namespace warpdial::testing {
namespace {

Strings parameterNames(const std::string& source, const std::string& kernel = {}) {
  const Plan plan = planSource(source, {.kernel = kernel});
  Strings names;
  for (const Parameter& parameter : plan.kernel->parameters) names.push_back(parameter.name);
  return names;
}

TEST(Signature, NamesComeFromTheDefinition) {
  EXPECT_THAT(parameterNames(R"(
    // k(wrong, names, here, too, yes) {
    __global__ void k(const float* p, float (*)[16], int, unsigned, float);
    __global__ void __launch_bounds__(64) k(const float* __restrict__ in /* , x */,
                                            float out[][16], int const n, unsigned int, float scale) {}
  )"),
              ElementsAre("in", "out", "n", "3", "scale"));
}

TEST(Signature, FindsKernelsInEveryKindOfScope) {
  const std::string source = R"(
    extern "C" __global__ void plain(int a) {}
    namespace outer { __global__ void inner(int b) {} }
    static __global__ void hidden(int c) {}
    template <typename T, int N> __global__ void tiled(T* d) {}
  )";
  EXPECT_THAT(parameterNames(source, "plain"), ElementsAre("a"));
  EXPECT_THAT(parameterNames(source, "inner"), ElementsAre("b"));
  EXPECT_THAT(parameterNames(source, "hidden"), ElementsAre("c"));
  EXPECT_THAT(parameterNames(source, "tiled<float, 16>"), ElementsAre("d"));
  EXPECT_THAT(errorOf([&] { parameterNames(source); }), AllOf(HasSubstr("--kernel"), HasSubstr("outer::inner")));
  EXPECT_THAT(errorOf([&] { parameterNames(source, "absent"); }), HasSubstr("no kernel 'absent'"));
}

TEST(Signature, FollowsTheBranchThatWasCompiled) {
  EXPECT_THAT(
      parameterNames("#if 0\n__global__ void k(int old) {}\n#else\n\n\n__global__ void k(int now) {}\n#endif\n"),
      ElementsAre("now"));
}

TEST(Compile, ErrorsNameTheUsersFileAndLine) {
  EXPECT_THAT(errorOf([] { planSource("\n__global__ void k() { oops = 1; }", {}); }),
              AllOf(HasSubstr("test.cu(2)"), HasSubstr("oops")));
  for (const char* body : {"p[0] = oops;", "p[0] = p.field;", "T x = \"text\"; *p = x;"}) {
    const std::string source = std::string("template <typename T> __global__ void k(T* p) { ") + body + " }";
    EXPECT_THAT(errorOf([&] { planSource(source, {.kernel = "k<float>"}); }), HasSubstr("does not compile")) << body;
  }
  EXPECT_THAT(errorOf([] { planSource("template <Oops N> __global__ void k(Bad* p) {}", {.kernel = "k<1>"}); }),
              HasSubstr("Oops"));
}

TEST(Compile, CommonHeadersAreThere) {
  const Plan plan = planSource(
      "#include <cstdint>\n#include <stdio.h>\n#include <cfloat>\n#include <cuda_runtime.h>\n#include <cuda_fp16.h>\n"
      "__global__ void k(float* out, __half h, std::uint64_t n) { *out = FLT_MAX > 1 ? __half2float(h) + n : 0; }",
      {.arguments = {"out=f32[1]", "h=1.5", "n=2"}});
  EXPECT_THAT(tracedOutput<float>(plan), ElementsAre(3.5));
}

TEST(Compile, ReportsRealRegistersAndSharedMemory) {
  const KernelResources few = planKernel("copy", {}).kernel->resources;
  const KernelResources many = planKernel("copy", {"width=16", "items=16"}).kernel->resources;
  EXPECT_THAT(few.registers, AllOf(::testing::Gt(4), ::testing::Le(32)));
  EXPECT_GT(many.registers, 64);
  EXPECT_EQ(planKernel("transpose", {"padding=1"}).kernel->resources.staticSharedBytes, 32U * 33 * 4);
}

TEST(Binding, NamesTheArgumentThatIsWrong) {
  const auto bind = [](const Strings& arguments) {
    return errorOf([&] {
      const Plan plan =
          planSource("__constant__ float w[2]; __global__ void k(float* out, int n) { out[0] = n * w[1]; }",
                     {.arguments = arguments});
      bindLaunch(plan.experiment, plan.experiment.shown(), *plan.kernel);
    });
  };
  EXPECT_EQ(bind({"out=f32[1]", "1=5", "w=f32[2]"}), "no error");
  EXPECT_THAT(bind({"out=f32[1]"}), HasSubstr("--arg n="));
  EXPECT_THAT(bind({"out=f32[1]", "m=1"}), HasSubstr("'m' is not a parameter of k(float* out, int n)"));
  EXPECT_THAT(bind({"out=3", "n=1"}), HasSubstr("'out' is a pointer"));
  EXPECT_THAT(bind({"out=f32[1]", "n=i32[1]"}), HasSubstr("'n' is not a pointer"));
  EXPECT_THAT(bind({"out=f32[1]", "n=0.5"}), HasSubstr("'n' is an integer"));
  EXPECT_THAT(bind({"out=f32[1]", "n=2147483648"}), HasSubstr("cannot hold"));
  EXPECT_THAT(bind({"out=f32[1]", "n=1", "w=f32[3]"}), HasSubstr("'w' holds 8 bytes"));
}

TEST(DiskCache, ReturnsWhatWasStoredAndIgnoresDamage) {
  const TemporaryFolder folder;
  setenv("WARPDIAL_CACHE", (folder / "cache").c_str(), 1);
  const std::string cubin("a\0b", 3);
  storeCached("abc1", {.ptx = "ptx", .cubin = cubin, .log = "log", .loweredName = ""});
  EXPECT_EQ(loadCached("abc1").value_or(NvrtcOutput()).cubin, cubin);
  EXPECT_FALSE(loadCached("abc2"));
  folder.write("cache/kernels/abc", readFile(folder / "cache/kernels/abc", 1000) + "x");
  EXPECT_FALSE(loadCached("abc1"));
  unsetenv("WARPDIAL_CACHE");
}

// The sandbox is a second guard, and not every system has it, so the first is tested alone.
TEST(IncludePolicy, BlocksEveryIncludeButOfItsOwnHeadersAndTheToolkits) {
  const auto isolated = [](const std::string& text) {
    Program program{.fileName = "k.cu", .source = text, .headers = {{"warpdial-header-1.h", ""}}};
    source::blockOutsideIncludes(program);
    return program.source;
  };
  for (const char* kept : {"#include \"warpdial-header-1.h\"", "# include <cuda/std/array>",
                           "int include = 1, /**/ imports;", "printf(\"include\");"})
    EXPECT_EQ(isolated(kept), kept);
  EXPECT_EQ(isolated("#include \"mma.h\""), "#include <mma.h>");
  EXPECT_EQ(isolated("#inc\\\nlude </etc/passwd>"), "#err\\\nor   </etc/passwd>");
  for (const char* text :
       {"#include \"../x.h\"", "%: include <cuda/../../x>", "?\?=include NAME", "#/*\n*/include <x.h>",
        "#include /**/ <mma.h>", "#include_next <mma.h>", "#import <x>", "#embed <x>", "#\\\ninclude<x.h>"})
    EXPECT_THAT(isolated(text), HasSubstr("error")) << text;
}

}  // namespace
}  // namespace warpdial::testing
