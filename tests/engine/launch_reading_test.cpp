// A launch that the file shows is followed, faults and all.
#include <cstring>

#include "engine/verify/kernel_outputs.h"
#include "engine/verify/validation.h"
#include "tests/support/support.h"

namespace warpdial::testing {
namespace {

std::vector<std::string> notesOf(const Plan& plan) { return plan.manifest->file().notes; }

bool finds(const Plan& plan, FindingKind kind) {
  return std::ranges::count(traceAll(plan).findings, kind, &Finding::kind) > 0;
}

TEST(FileLaunch, ItsBlockIsKeptThoughAnotherWouldHideAFault) {
  const std::string kernel =
      "template <int T> __global__ void k(float* p, int n) { __shared__ float s[T]; s[threadIdx.x] = n; "
      "__syncthreads(); p[threadIdx.x] = s[0]; }\n";
  for (const char* launches :
       {"k<64><<<1, 128>>>(p, atoi(argv[1]));", "k<64><<<1, 128>>>(p, 1); k<256><<<1, 256>>>(p, 1);"}) {
    const Plan plan = planFile(requestOf(kernel + "int main(int, char** argv) { float* p; " + launches + " }"));
    EXPECT_EQ(plan.launch().block, Dim3{128}) << launches;
    EXPECT_TRUE(finds(plan, FindingKind::OutOfBounds)) << launches;
  }
  EXPECT_THAT(planFile(requestOf(kernel + "int main() { k<2048><<<1, 2048>>>(0, 1); }")).experiment.badLaunches,
              ElementsAre(Field(&BadLaunch::message, HasSubstr("over the limit of 1024"))));
}

/// The grid's x where it is said to be the file's, or else "guess".
std::string gridFrom(const std::string& host) {
  const Plan plan = planFile(requestOf("__global__ void k(int* p, int n) { p[blockIdx.x] = n; }\n" + host));
  if (plan.experiment.guessed.grid) return "guess";
  return std::to_string(plan.launch().grid.x);
}

TEST(FileLaunch, ANameMeansTheVariableThatIsInScope) {
  EXPECT_EQ(gridFrom("int main() { int n = 96; { int n = 8; n *= 2; } k<<<n / 8, 1>>>(0, n); }"), "12");
  EXPECT_EQ(gridFrom("int main() { int n = 96; for (int i = 0, n = 8; i < n; ++i) {} k<<<n / 8, 1>>>(0, n); }"), "12");
  EXPECT_EQ(gridFrom("int main() { int n = 96, g = n / 8; { int n = 5; k<<<g, 1>>>(0, n); } }"), "12");
  EXPECT_EQ(gridFrom("void go(int n, int g) { k<<<g, 1>>>(0, n); } int main() { int n = 96; go(5, n / 8); }"), "12");
  EXPECT_EQ(gridFrom("int g = 3; int main() { int g = blocks(); k<<<g, 1>>>(0, 1); }"), "guess");
  EXPECT_EQ(gridFrom("int main() { int g = 3; k<<<Config::g, 1>>>(0, 1); }"), "guess");
}

TEST(FileLaunch, NoValueIsBorrowedFromAnotherCall) {
  EXPECT_EQ(gridFrom("int part(int a, int b) { return a / b; } int few() { return part(96, 3); }"
                     "int main() { k<<<part(96, Wide::width), 1>>>(0, 1); }"),
            "guess");
  EXPECT_EQ(gridFrom("void go(int g, int n) { k<<<g, 1>>>(0, n); } int main() { go(count(), 1); go(7, 2); }"), "guess");
  EXPECT_EQ(gridFrom("void pick(int& g) { g = 9; } int main() { int g = 1; pick(g); k<<<g, 1>>>(0, 1); }"), "guess");
  EXPECT_EQ(gridFrom("void go(int g) { g /= 2; k<<<g, 1>>>(0, 1); } int main() { go(8); }"), "guess");
}

TEST(FileLaunch, AKernelThatDoesNothingIsNotChosenOverOneThatWorks) {
  const TemporaryFolder folder;
  folder.write("work.cuh", "__global__ void fill(int* p) { *p = 1; }\n__global__ void bump(int* p) { ++*p; }\n");
  const auto open = [&](const char* own, const char* launches) {
    return requestOf(folder.write("main.cu", fmt::format("#include \"work.cuh\"\n__global__ void own(int* p) {{ {} }}\n"
                                                         "int main() {{ own<<<1, 1>>>(0); {} }}",
                                                         own, launches)));
  };
  const Plan plan = planFile(open("int unused = threadIdx.x;", "bump<<<1, 1>>>(0);"));
  EXPECT_EQ(plan.kernel->name, "bump");
  EXPECT_THAT(notesOf(plan), ElementsAre("chose bump, because own does nothing"));
  EXPECT_THAT(kernelsOf(open("", "")), ElementsAre("fill", "bump", "own"));
  EXPECT_THAT(errorOf([&] { planFile(open("", "fill<<<1, 1>>>(0); bump<<<1, 1>>>(0);")); }),
              HasSubstr("choose one with --kernel"));
  EXPECT_THAT(notesOf(planFile(open("*p = 0;", "bump<<<1, 1>>>(0);"))),
              ElementsAre(AllOf(HasSubstr("chose own"), HasSubstr("bump"))));
}

TEST(FileLaunch, NumbersAreReadInEveryBase) {
  for (const char* threads : {"96", "0x60", "0X60U", "0140", "0b1100000", "0B110'0000"}) {
    const Plan plan = planFile(
        requestOf(fmt::format("__global__ void k(int* p) {{ *p = 1; }} int main() {{ k<<<1, {}>>>(0); }}", threads)));
    EXPECT_EQ(plan.launch().block, Dim3{96}) << threads;
  }
}

TEST(FileLaunch, ABlockThatIsMeantForAnotherInstanceIsReplacedWithANote) {
  const Plan plan = planFile(requestOf(
      R"(template <int T> __global__ void k(float* p) { __shared__ float s[T]; s[threadIdx.x] = 1; __syncthreads(); p[threadIdx.x] = s[0]; }
int main() { int threads = 256; switch (threads) { case 64: k<64><<<1, threads>>>(0); break; case 256: k<256><<<1, threads>>>(0); } })",
      "k<64>"));
  EXPECT_FALSE(traceAll(plan).hasError());
  EXPECT_THAT(notesOf(plan), ElementsAre(HasSubstr("the file's own (256)")));
}

TEST(FileLaunch, AFileWithNoKernelGetsAdviceThatFitsIt) {
  const auto advice = [](const char* text) { return errorOf([&] { planFile(requestOf(text)); }); };
  EXPECT_THAT(advice(" \n"), HasSubstr("is empty"));
  EXPECT_THAT(advice("int main() {}"), HasSubstr("open the file that defines one"));
  EXPECT_THAT(advice("#ifdef GPU\n__global__ void k() {}\n#endif"), HasSubstr("-D"));
}

TEST(FileLaunch, MarkdownRoundTheCodeIsPassedOver) {
  const std::string kernel = "__global__ void k(int* p) { p[threadIdx.x * STEP] = 1; }\n";
  const std::string step = "#define STEP 2\n";
  const std::string host = "int main() { k<<<1, 32>>>(0); }\n";
  const std::vector<std::string> texts{"\n```cuda\n" + step + kernel + host + "```",
                                       "Here's the code:\n```\n" + step + kernel + "```\n## Now (the host\n```c++\n" +
                                           host + "```\nBuild src/*.cu with nvcc.",
                                       "\n\n" + step + kernel + host + "```\nIt's done.",
                                       step + "```cpp\n\n" + kernel + host, "/*\n``` */\n" + step + kernel + host};
  for (const std::string& text : texts) {
    const TraceReport trace = traceAll(planFile(requestOf(text)));
    ASSERT_EQ(trace.accesses.size(), 1) << text;
    EXPECT_EQ(trace.accesses[0].site.line, 4) << text;
    EXPECT_EQ(countersOf(trace)[3], 8) << text;
  }
}

TEST(FileLaunch, ABadNumberIsBlamedBeforeTheGridThatUsesIt) {
  FileRequest request = requestOf("__global__ void k(int* p, int n) { p[blockIdx.x] = n; }");
  request.arguments.push_back(parseArgument("n", "abc"));
  EXPECT_THAT(errorOf([&] { planFile(request); }), HasSubstr("argument 'n': cannot work out 'abc'"));
}

TEST(FileLaunch, AGuessedPitchHoldsARowOfFloats) {
  const Plan plan =
      planFile(requestOf("__global__ void k(char* p, int width, size_t pitch) { if (threadIdx.x < width) ((float*)(p + "
                         "blockIdx.y * pitch))[threadIdx.x] = 1; }"));
  EXPECT_EQ(plan.settings.knobs.at("pitch"), 4 * plan.settings.knobs.at("width"));
}

TEST(FileLaunch, ForgottenSharedBytesAreAnError) {
  const Plan plan =
      planFile(requestOf("__global__ void k(float* p) { extern __shared__ float s[]; s[threadIdx.x] = 1; "
                         "__syncthreads(); p[threadIdx.x] = s[0]; }\n"
                         "int main() { float* p; cudaMalloc(&p, 128); k<<<1, 32>>>(p); }"));
  EXPECT_TRUE(finds(plan, FindingKind::OutOfBounds));
  EXPECT_THAT(notesOf(plan), ElementsAre(HasSubstr("no third number")));
}

TEST(FileLaunch, ASizeThatFollowsAGivenNumberStaysFirm) {
  const auto overruns = [](const char* bytes, const char* given) {
    return finds(
        planFile(requestOf(
            fmt::format(
                "__global__ void k(float* p, int n) {{ p[blockIdx.x * blockDim.x + threadIdx.x] = n; }}\n"
                "int main() {{ int n = 1000; float* p; cudaMalloc(&p, {}); k<<<(n + 255) / 256, 256>>>(p, n); }}",
                bytes),
            "k", {given})),
        FindingKind::OutOfBounds);
  };
  EXPECT_TRUE(overruns("n * sizeof(float)", "n=2000"));
  EXPECT_FALSE(overruns("n * sizeof(float)", "n=2048"));
  EXPECT_TRUE(overruns("4000", "n=1000"));
  EXPECT_FALSE(overruns("4000", "n=2000"));
}

TEST(FileLaunch, TheGridAndTheBuffersFollowAProductAndALiteralBlock) {
  const FileRequest request = requestOf(
      "__global__ void k(float* p, int count) { int i = blockIdx.x * blockDim.x + threadIdx.x; if (i < count) p[i] = "
      "1; }\n"
      "int main() { int n = 100; float* p; cudaMalloc(&p, sizeof(float) * n * n); k<<<(n * n + 255) / 256, 256>>>(p, n "
      "* n); }");
  const Plan plan = planFile(request, {"count=1000", "block.x=64"});
  EXPECT_EQ(plan.manifest->fittedGrid[0], "ceil(count / block.x)");
  EXPECT_EQ(plan.launch().grid, Dim3{16});
  EXPECT_EQ(plan.experiment.buffers[0].bytes(), 4000U);
}

TEST(FileLaunch, MembersOfAStructAreRead) {
  for (const char* setting : {"Job job; job.size = job.step = 96; job.out = p;", "Job job{p, 96, 96};",
                              "Job job = {.out = p, .size = 96, .step = 96};"}) {
    const FileRequest request = requestOf(
        std::string("struct Job { float* out; int size, step; };\n"
                    "__global__ void k(Job job) { job.out[blockIdx.x * 32 + threadIdx.x] = job.size + job.step; }\n"
                    "int main() { float* p; cudaMalloc(&p, 1024); ") +
        setting + " k<<<job.size / 32, 32>>>(job); }");
    EXPECT_THAT(tracedOutput<float>(planFile(request), "job.out"), AllOf(SizeIs(256), Contains(192).Times(96)))
        << setting;
    EXPECT_EQ(planFile(request, {"job.size=64"}).launch().grid, Dim3{2}) << setting;
  }
}

TEST(FileLaunch, SumsStartAtZeroAndConstantsAreSet) {
  const std::string source = R"(__constant__ float weights[4]; __constant__ int step;
__global__ void k(int* count, float* data) { atomicAdd(&count[0], step); data[threadIdx.x] *= weights[1]; }
int main() {
  int* count; float* data; int three = 3;
  cudaMalloc(&count, 4); cudaMemset(count, 0, 4); cudaMemset(data, 0, 128);
  cudaMemcpyToSymbol(step, &three, sizeof(int));
  k<<<1, 32>>>(count, data);
})";
  FileRequest request = requestOf(source);
  const Plan plan = planFile(request);
  EXPECT_THAT(tracedOutput<int>(plan, "count"), ElementsAre(96));
  EXPECT_THAT(tracedOutput<float>(plan, "data"), Each(Gt(0)));

  request.settled = plan.manifest->file().proposals;
  std::erase_if(request.settled, [](const Proposal& proposal) { return proposal.name == "weights"; });
  EXPECT_THAT(tracedOutput<float>(planFile(request), "data"), Each(0));
}

TEST(FileLaunch, AnArrayIsConvertedToTheTypeThatTheKernelReads) {
  const auto with = [](const char* type, double value) {
    FileRequest request = requestOf(
        fmt::format("__global__ void k(const {}* in, float* out) {{ *out = *(const char*)in ? -1 : in[1]; }}", type),
        "k", {"out=f32[1]"});
    NpyArray array{.type = ElementType::F64, .bytes = std::string(16, '\0')};
    std::memcpy(&array.bytes[8], &value, sizeof value);
    request.set(parseArgument("in", "in.npy", [&](const std::string& /*path*/) { return array; }));
    return planFile(request);
  };
  EXPECT_THAT(tracedOutput<float>(with("float", 2.5)), ElementsAre(2.5));
  EXPECT_THAT(tracedOutput<float>(with("int", -7)), ElementsAre(-7));
  EXPECT_THAT(notesOf(with("float", 1)), ElementsAre("converted the array for in from f64 to f32"));
  EXPECT_THAT(errorOf([&] { with("int", 2.5); }), HasSubstr("element 1 of its f64 array is 2.5"));
}

TEST(FileLaunch, ErrorsNameTheirCauseFirst) {
  const auto errorIn = [](const char* source) { return errorOf([&] { planFile(requestOf(source)); }); };
  EXPECT_THAT(errorIn("__global__ void k(int* p) { if (p) { *p = 1; }\nint main() { k<<<1, 1>>>(0); }"),
              AllOf(HasSubstr("closing brace is missing"), Not(HasSubstr("launches kernels"))));
  const std::string lacking = errorIn("#include \"lost.h\"\n__global__ void k(Lost* p) { *p = 1; }");
  EXPECT_THAT(split(lacking, '\n').at(1), HasSubstr("lost.h"));
  EXPECT_THAT(lacking, Not(HasSubstr("__nv_name_map")));
}

}  // namespace
}  // namespace warpdial::testing
