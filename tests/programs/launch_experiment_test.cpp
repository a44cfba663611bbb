// One launch of a real program as an experiment: sliders, edits, fixes and comparisons, all on the program's data.
#include "engine/experiment/npy.h"
#include "engine/experiment/recorded_data.h"
#include "engine/platform/files.h"
#include "engine/saved/file_format.h"
#include "engine/saved/program_launch.h"
#include "tests/app/command.h"

namespace warpdial::testing {
namespace {

using ::testing::StartsWith;

constexpr const char* kSteps = R"(#pragma once
struct Span { float* data; int count; };
)";

constexpr const char* kProgram = R"(#include <vector>
#include "span.h"
#define SIDE 32
static __constant__ float gain;
template <unsigned Times> __global__ void amplify(Span span, float bias) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < span.count) span.data[i] = span.data[i] * gain * Times + bias;
}
__global__ void flip(const float* in, float* out, int n) {
  __shared__ float tile[SIDE][SIDE];
  tile[threadIdx.y][threadIdx.x] = in[(blockIdx.y * SIDE + threadIdx.y) * n + blockIdx.x * SIDE + threadIdx.x];
  __syncthreads();
  out[(blockIdx.x * SIDE + threadIdx.y) * n + blockIdx.y * SIDE + threadIdx.x] = tile[threadIdx.x][threadIdx.y];
}
__global__ void mirror(float* data) {
  __shared__ float row[64];
  row[threadIdx.x] = data[threadIdx.x];
  data[threadIdx.x] = row[63 - threadIdx.x];
}
__global__ void flipPlainly(int n, const float* in, float* out) {
  for (int x = threadIdx.x; x < n; x += blockDim.x) out[x * n + blockIdx.x] = in[blockIdx.x * n + x];
}
int main(int argc, char**) {
  const int n = 64;
  std::vector<float> host(n * n);
  for (int i = 0; i < n * n; ++i) host[i] = i;
  float *a, *b, three = 3;
  cudaMalloc(&a, n * n * 4);
  cudaMalloc(&b, n * n * 4);
  cudaMemcpy(a, host.data(), n * n * 4, cudaMemcpyHostToDevice);
  cudaMemcpyToSymbol(gain, &three, 4);
  amplify<2><<<8 * argc, 128>>>(Span{a + 16, 1000}, 0.5f);
  flip<<<dim3(n / SIDE, n / SIDE), dim3(SIDE, SIDE)>>>(a, b, n);
  mirror<<<1, 64>>>(b);
  if (argc > 1) flipPlainly<<<n, 32>>>(n, a, b);
}
)";

class LaunchExperiment : public ::testing::Test {
 protected:
  void SetUp() override {
    folder_.write("span.h", kSteps);
    const Outcome run = warpdial({"exec", "--device", "h100", folder_.write("main.cu", kProgram), "--save", saved_});
    ASSERT_EQ(run.status, 1) << run.err;
  }

  Outcome command(const std::string& name, int launch, Strings options = {}) const {
    options.insert(options.begin(), {name, saved_, "--json", "--launch", std::to_string(launch)});
    return warpdial(options);
  }

  std::vector<float> dumped(int launch, const std::string& buffer, Strings options = {}) const {
    options.insert(options.end(), {"--no-fixes", "--dump", buffer + '=' + folder_ / "out.npy"});
    const Outcome traced = command("trace", launch, options);
    EXPECT_EQ(traced.status, 0) << traced.err;
    const std::string bytes = readNpy(folder_ / "out.npy").bytes;
    const auto raw = std::as_bytes(std::span(bytes));
    return elementsOf<float>({raw.begin(), raw.end()});
  }

  TemporaryFolder folder_;
  std::string saved_ = folder_ / "run.warpdial";
};

TEST_F(LaunchExperiment, WorksOnTheCommandLine) {
  EXPECT_THAT(readFile(saved_, kMaxSavedBytes), Not(HasSubstr(folder_ / "span.h")));
  std::filesystem::remove(folder_ / "main.cu");
  std::filesystem::remove(folder_ / "span.h");

  // With no --launch it is the one with the race.
  const Outcome racy = warpdial({"trace", saved_, "--json"});
  EXPECT_EQ(racy.status, 1);
  EXPECT_THAT(racy.err, HasSubstr("launch 2 (mirror) of the 3"));
  EXPECT_EQ(racy.json()["data"], "program");
  EXPECT_EQ(racy.json()["saved_ptx"], true);
  EXPECT_THAT(racy.json()["fixes"].at(0)["patch"].get<std::string>(), HasSubstr("+  __syncthreads();"));
  EXPECT_EQ(command("trace", 1).json()["fixes"].at(0)["wavefronts_after"], 256);

  // The pointer into the middle of a buffer and the constant hold through every change, as does the rest of the data.
  const std::string buffer = loadSaved(saved_).program->launches[0]->kept.value().experiment->buffers.at(0).name;
  EXPECT_EQ(dumped(0, buffer, {"--block", "32"}).at(1015), 1015 * 6 + 0.5);
  const std::vector<float> changed =
      dumped(0, buffer, {"--set", "Times=4", "--set", "span.count=4", "--arg", "bias=1"});
  EXPECT_THAT(std::span(changed).subspan(15, 6), ElementsAre(15, 193, 205, 217, 229, 20));

  // The second kernel sees the first one's output, and its block follows the macro.
  EXPECT_EQ(dumped(1, "out", {"--set", "SIDE=8"}).at(size_t{20} * 64), 20 * 6 + 0.5);
  const Json points = command("sweep", 1, {"--over", "SIDE=16,32"}).json()["points"];
  EXPECT_EQ(points.at(0)["launch"]["grid"], Json({4, 4, 1}));
  EXPECT_EQ(points.at(0)["status"], "ok");
  EXPECT_EQ(command("trace", 1, {"--no-fixes", "--compare", "flipPlainly"}).json()["comparison"]["equal"], true);
  EXPECT_EQ(command("trace", 1, {"--no-fixes", "--arg", "in=f32[4096]"}).json()["data"], "mixed");

  // Nothing is a guess, so a fault is an error.
  const Outcome overrun = command("trace", 1, {"--no-fixes", "--grid", "3,3"});
  EXPECT_EQ(overrun.json()["findings"].at(0)["severity"], "error");

  command("trace", 0, {"--no-fixes", "--block", "64", "--save", saved_});
  EXPECT_EQ(warpdial({"trace", saved_, "--json"}).json()["launch"]["grid"], Json({16, 1, 1}));
  EXPECT_THAT(loadSaved(saved_).program->launches, SizeIs(3));
  EXPECT_EQ(warpdial({"trace", saved_, "--json", "--no-fixes", "--kernel", "flip"}).json()["index"], 1);
  EXPECT_THAT(command("trace", 3).err, HasSubstr("has no launch 3"));
  EXPECT_THAT(warpdial({"trace", "copy", "--launch", "0"}).err, HasSubstr("--launch is for a run"));
}

TEST_F(LaunchExperiment, GoesOntoTheOpenFileAndItsEdits) {
  const SavedExperiment launch = experimentOfLaunch(loadSaved(saved_).program, 1);
  FileRequest request = withLaunch(requestFor(folder_ / "main.cu"), launch).value();
  request.program.compiler = CompilerKind::Nvcc;
  const Plan asItRan = planFile(request);
  EXPECT_TRUE(asItRan.kernel->isSaved);
  EXPECT_EQ(dataOriginOf(*asItRan.manifest), DataOrigin::Program);

  request.program.compiler = CompilerKind::Nvrtc;
  request.program.source = replaceAll(kProgram, "SIDE 32", "SIDE 16");
  const Plan edited = planFile(request);
  EXPECT_EQ(edited.launch().block, Dim3(16, 16));
  EXPECT_EQ(tracedOutput<float>(edited), tracedOutput<float>(asItRan));

  for (const char* parameters : {"(const float* in, float* out, long n)", "(float* out, const float* in, int n)"}) {
    request.program.source = replaceAll(kProgram, "(const float* in, float* out, int n)", parameters);
    EXPECT_THAT(errorOf([&] { planFile(request); }), StartsWith("the program passed its arguments to flip("));
  }
  EXPECT_FALSE(withLaunch(requestFor(folder_ / "span.h"), launch));
}

TEST(DataOrigin, SaysWhoseDataAFileHas) {
  const auto originOf = [](const Strings& given) {
    const char* source = "__global__ void k(const int* a, int* b) { b[0] = a[0]; }";
    return describeData(*planFile(requestOf(source, {}, given)).manifest);
  };
  EXPECT_EQ(originOf({}), "made up");
  EXPECT_EQ(originOf({"a=i32[2]:1,2"}), "made up, but for a");
  EXPECT_EQ(originOf({"a=i32[2]:1,2", "b=i32[1]:0"}), "as you gave it");
}

TEST(RegisterCap, ReachesAFilesCompiler) {
  FileRequest request = requestOf("__global__ void k(int* a) { a[0] = 1; }");
  request.program.maxRegisters = 24;
  EXPECT_EQ(planFile(request).program().maxRegisters, 24);
}

}  // namespace
}  // namespace warpdial::testing
