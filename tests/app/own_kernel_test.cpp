// The command line, on users' files.
#include "engine/experiment/npy.h"
#include "engine/platform/files.h"
#include "tests/app/command.h"

namespace warpdial::testing {
namespace {

constexpr std::string_view kProgram = R"(#include <vector>
#include <cstdio>
#define TILE 32
#define SKIP 0
__global__ void transpose(const float* in, float* out, int n) {
  __shared__ float tile[TILE][TILE];
  const int x = threadIdx.x, y = threadIdx.y;
  tile[y][x] = in[(blockIdx.y * TILE + y) * n + blockIdx.x * TILE + x];
  __syncthreads();
  if (y >= SKIP) out[(blockIdx.x * TILE + y) * n + blockIdx.y * TILE + x] = tile[x][y];
  if (n == 32 && x + y == 0) printf("%d by %s, %5.2f%%\n", n, "rows", 1.5);
}
__global__ void plain(const float* from, float* to, int side) {
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  to[i % side * side + i / side] = from[i] + (i == 70 ? SKIP : 0);
}
int main() {
  int n = 64;
  std::vector<float> host(n * n);
  float *in, *out;
  cudaMalloc(&in, n * n * sizeof(float));
  cudaMalloc(&out, n * n * sizeof(float));
  transpose<<<dim3(n / TILE, n / TILE), dim3(TILE, TILE)>>>(in, out, n);
  plain<<<n * n / 128, 128>>>(in, out, n);
}
)";

class OwnKernel : public ::testing::Test {
 protected:
  Outcome run(const std::string& command, Strings more, const std::string& kernel = "transpose") const {
    more.insert(more.begin(), {command, path, "--kernel", kernel, "--json"});
    return warpdial(more);
  }

  TemporaryFolder folder;
  std::string path = folder.write("my kernel.cu", kProgram);
};

TEST_F(OwnKernel, TheKernelsNameIsEnough) {
  const Json json = run("trace", {}).json();
  EXPECT_EQ(json.at("launch").at("block"), (Json{32, 32, 1}));
  EXPECT_EQ(json.at("launch").at("grid"), (Json{2, 2, 1}));
  for (const Json& proposal : json.at("proposals")) EXPECT_EQ(proposal.at("from"), "file") << proposal;
  EXPECT_EQ(run("trace", {"--set", "TILE=16"}).json().at("launch").at("grid"), (Json{4, 4, 1}));
  EXPECT_EQ(run("trace", {"--arg", "n=32"}).json().at("printf"), "32 by rows,  1.50%\n");
  EXPECT_THAT(warpdial({"trace", path}).err, AllOf(HasSubstr("--kernel"), HasSubstr("transpose, plain")));
}

TEST_F(OwnKernel, EveryFixIsAPatchThatApplies) {
  std::string windows;
  for (const char letter : kProgram) windows += letter == '\n' ? "\r\n" : std::string(1, letter);
  for (const std::string_view text : {kProgram, std::string_view(windows)}) {
    folder.write("my kernel.cu", text);
    const Json fixes = run("trace", {}).json().at("fixes");
    ASSERT_EQ(fixes.size(), 2U);
    for (const Json& fix : fixes) {
      folder.write("my kernel.cu", text);
      folder.write("fix.patch", fix.at("patch").get<std::string>());
      ASSERT_EQ(runProgram("git", {"apply", "fix.patch"}, folder / "").status, 0) << fix.at("patch");
      EXPECT_EQ(run("trace", {}).json().at("findings"), Json::array());
    }
  }
}

TEST_F(OwnKernel, AMissingBarrierComesBackAsAPatch) {
  folder.write("my kernel.cu", replaceAll(std::string(kProgram), "  __syncthreads();\n", ""));
  const Json fix = run("trace", {}).json().at("fixes").at(0);
  EXPECT_EQ(fix.at("kind"), "barrier");
  EXPECT_EQ(fix.at("array"), "tile");
  EXPECT_EQ(fix.at("output_unchanged"), false);
  folder.write("fix.patch", fix.at("patch").get<std::string>());
  ASSERT_EQ(runProgram("git", {"apply", "fix.patch"}, folder / "").status, 0) << fix.at("patch");
  EXPECT_EQ(readFile(path, 10'000), kProgram);
}

TEST_F(OwnKernel, ALaunchThatCudaRefusesIsAnError) {
  folder.write("my kernel.cu", replaceAll(std::string(kProgram), "128, 128>>>", "2048, 2048>>>"));
  const Outcome outcome = run("trace", {}, "plain");
  EXPECT_EQ(outcome.status, 1);
  EXPECT_EQ(outcome.json().at("findings").at(0).at("kind"), "bad-launch");
  EXPECT_EQ(run("trace", {"--block", "2048"}, "plain").status, 2);
}

TEST_F(OwnKernel, SavesAndComparesWhatItComputed) {
  const std::string saved = folder / "out.npy";
  ASSERT_EQ(run("trace", {"--arg", "in=f32[n*n]:iota", "--dump", "out=" + saved}).status, 0);
  const NpyArray array = readNpy(saved);
  EXPECT_EQ(array.count(), 4096U);
  EXPECT_EQ(elementValue(array.type, reinterpret_cast<const std::byte*>(&array.bytes[4])), 64);
  EXPECT_EQ(run("trace", {"--arg", "in=f32[n*n]:iota", "--expect", "out=" + saved}).status, 0);

  const Outcome wrong = run("run", {"--arg", "in=" + saved, "--expect", "out=" + saved});
  EXPECT_EQ(wrong.status, 1);
  EXPECT_EQ(wrong.json().at("comparison").at("message"),
            "out[1] is 1, not 64. Thread (1, 0) of block (0, 0) wrote it, on line 10.");
  EXPECT_TRUE(wrong.json().at("timing").is_null());
  EXPECT_EQ(run("trace", {"--compare", "plain"}).json().at("comparison").at("equal"), true);
  EXPECT_EQ(run("trace", {"--compare", "transpose", "--set", "SKIP=1"}, "plain").json().at("comparison").at("thread"),
            (Json{70, 0, 0}));
}

TEST_F(OwnKernel, ASweepFlagsAPointThatDoesLessWork) {
  for (const Strings& device : {Strings{}, Strings{"--runner", standInRunner()}}) {
    Strings options{"--over", "TILE=16,32", "--over", "SKIP=0,1"};
    options.insert(options.end(), device.begin(), device.end());
    const Json json = run("sweep", options).json();
    std::vector<bool> differs;
    for (const Json& point : json.at("points")) differs.push_back(point.at("output_differs"));
    EXPECT_THAT(differs, ElementsAre(false, true, false, true));
  }
  const Json best = run("best", {"--runner", standInRunner(), "--budget", "3"}).json();
  EXPECT_EQ(best.at("knobs").at("SKIP"), 0);
  const Json estimated = run("best", {"--budget", "3"}).json();
  EXPECT_EQ(estimated.at("knobs").at("SKIP"), 0);
  EXPECT_EQ(estimated.at("timing").at("origin"), "estimated");
}

TEST_F(OwnKernel, ASweepSaysWhichErrorMadeAPointDiffer) {
  path = folder.write("echo.cu",
                      "__global__ void echo(int* out) { __shared__ int s[64]; s[threadIdx.x] = 1; __syncthreads(); "
                      "out[blockIdx.x * blockDim.x + threadIdx.x] = s[threadIdx.x ^ 1]; }");
  const Json json = run("sweep", {"--block", "64", "--grid", "256/block.x", "--over", "block.x=128"}, "echo").json();
  EXPECT_THAT(json.at("points").at(0).at("difference").get<std::string>(), HasSubstr("s[64], but s has 64 elements"));
}

TEST_F(OwnKernel, ARunnerTimesItAndItsFixesAndReadsTheCounters) {
  const Json json =
      run("run", {"--runner", "echo Welcome; printf 'no line end'; " + standInRunner(), "--device", "1"}).json();
  EXPECT_EQ(json.at("timing").at("device"), "Second stand-in GPU");
  EXPECT_EQ(json.at("timing").at("useful_bytes"), 2 * 4096 * 4);
  EXPECT_EQ(json.at("timing").at("bytes_from"), "traced");
  EXPECT_TRUE(json.at("fixes").at(0).contains("timing"));
  EXPECT_EQ(run("validate", {"--runner", standInRunner()}).json().at("counters").at(0).at("measured"), 4096);
  const Outcome forbidden = run("validate", {"--runner", standInRunner(), "--device", "1"});
  EXPECT_EQ(forbidden.status, 2);
  EXPECT_THAT(forbidden.err, HasSubstr("may not read"));
  EXPECT_THAT(run("validate", {}).err, HasSubstr("need a GPU"));
  EXPECT_EQ(warpdial({"run", "copy", "--set", "n=4096", "--runner", standInRunner(), "--json"})
                .json()
                .at("check")
                .at("correct"),
            true);
}

TEST_F(OwnKernel, ARunnerThatDoesNotServeIsNamed) {
  for (const auto& [command, words] : {std::pair("no-such-program", "not found"),
                                       {"echo warpdial-runner protocol 999; cat", "another version"},
                                       {"cat", "did not answer"}}) {
    const Outcome outcome = run("run", {"--runner", command, "--runner-timeout", "0.3"});
    EXPECT_EQ(outcome.status, 2);
    EXPECT_THAT(outcome.err, HasSubstr(words));
  }
}

TEST_F(OwnKernel, APtxFileTakesItsArgumentsByPosition) {
  const std::string ptx = folder.write("k.ptx", planFile(requestOf(path, "plain")).kernel->ptx);
  const Json json = warpdial({"trace", ptx, "--block", "128", "--grid", "1", "--arg", "0=f32[128]", "--arg",
                              "1=f32[4096]", "--arg", "2=64", "--json"})
                        .json();
  EXPECT_EQ(json.at("accesses").at(1).at("sectors"), 128);
  EXPECT_EQ(warpdial({"trace", ptx}).status, 0);
  EXPECT_THAT(warpdial({"trace", folder.write("bad.ptx", ".version 8.0\n.target sm_90\noops")}).err,
              HasSubstr("line 3"));
}

TEST_F(OwnKernel, TakesNvccsOptions) {
  folder.write("my kernel.cu",
               "template <typename T> concept Small = sizeof(T) < 8;\n"
               "__global__ void k(float* p) { static_assert(Small<int> && __CUDA_ARCH_FEAT_SM90_ALL); if (*p > 2) "
               "asm(\"pmevent 1; wgmma.fence.sync.aligned;\"); *p = 1; }");
  EXPECT_EQ(run("trace", {"-std=c++20", "-arch=sm_90a", "--use_fast_math"}, "k").status, 0);
  const Outcome unknown = run("trace", {"-std=c++20", "--arg", "p=f32[1]:3"}, "k");
  EXPECT_EQ(unknown.status, 2);
  EXPECT_THAT(unknown.err, HasSubstr("pmevent"));
  EXPECT_THAT(run("run", {"-std=c++20", "--arg", "p=f32[1]:3"}, "k").json().at("not_traced").get<std::string>(),
              HasSubstr("pmevent"));
}

}  // namespace
}  // namespace warpdial::testing
