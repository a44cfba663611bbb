// Whole programs on a real GPU, under the capture library. Without a GPU these are skipped.
#include "engine/measure/device.h"
#include "engine/platform/files.h"
#include "engine/platform/process.h"
#include "engine/program/running.h"
#include "engine/verify/kernel_outputs.h"
#include "tests/support/support.h"

namespace warpdial::testing {
namespace {

class ProgramOnGpu : public ::testing::Test {
 protected:
  void SetUp() override {
    if (!device().gpu) GTEST_SKIP() << device().whyNoGpu;
  }

  static const Device& device() {
    static const Device opened = openDevice({});
    return opened;
  }

  /// It runs in the test's folder.
  ProgramRun run(std::string_view name, std::string_view text, ProgramRequest request = {.keepsLaunches = true}) const {
    request.files = {folder.write(name, text)};
    request.folder = folder / "";
    request.profile = device().profile;
    request.gpu = 0;
    request.collectsOutput = request.collectsErrorOutput = true;
    ProgramRun done = runProgram(request, sharedCompiler());
    EXPECT_THAT(done.notes, Each(Not(HasSubstr("differs"))));
    return done;
  }

  /// The GPU's replay, and the tracer's where it can follow the kernel, must leave in that buffer what the program
  /// wrote to the file of its name.
  void expectReplay(const LaunchRecord& launch, const std::string& buffer) const {
    ASSERT_TRUE(launch.kept) << launch.kernel << ": " << launch.whyUnchecked;
    const auto manifest = std::make_shared<const Manifest>(manifestOfRun("launch", launch.kept.value()));
    const Plan plan = makePlan(manifest, settingsOf(*manifest, {}), device().profile, sharedCompiler());
    const std::string wanted = readFile(folder / buffer, 1 << 30);
    for (Gpu* gpu : {device().gpu.get(), static_cast<Gpu*>(nullptr)}) {
      if (gpu == nullptr && launch.verdict == LaunchVerdict::Incomplete) continue;
      const std::string got = computeOutputs(plan, gpu, {}).at(plan.experiment.bufferIndex(buffer)).bytes();
      EXPECT_TRUE(!wanted.empty() && got.starts_with(wanted)) << buffer << (gpu == nullptr ? " traced" : " on the GPU");
    }
  }

  static const LaunchRecord& launchOf(const ProgramRun& run, std::string_view kernel) {
    for (const auto& launch : run.launches) {
      if (launch->kernel.find(kernel) != std::string::npos) return *launch;
    }
    throw std::runtime_error("no launch of " + std::string(kernel) + run.endingText + run.errorOutput);
  }

  TemporaryFolder folder;
};

TEST_F(ProgramOnGpu, ReplaysGiveTheProgramsOutput) {
  const ProgramRun done = run("main.cu", R"(
#include <thrust/device_vector.h>
#include <thrust/sequence.h>
#include <cstdio>
__constant__ int weights[4];
__device__ int bias;
struct Rows { int count; int** rows; };
__global__ void raise() { bias += 5; }
__global__ void weigh(Rows in, int* sums) {
  int sum = bias;
  for (int row = 0; row < in.count; ++row) sum += weights[row] * in.rows[row][threadIdx.x];
  sums[threadIdx.x] = sum;
}
__global__ void sample(cudaTextureObject_t image, float* texels) { texels[threadIdx.x] = tex2D<float>(image, threadIdx.x, 1); }
void save(const char* name, const void* device, size_t bytes) {
  char host[256];
  cudaMemcpy(host, device, bytes, cudaMemcpyDeviceToHost);
  FILE* file = fopen(name, "wb");
  fwrite(host, 1, bytes, file);
  fclose(file);
}
int main() {
  thrust::device_vector<int> numbers(128), sums(64);
  thrust::sequence(numbers.begin(), numbers.end());
  int *pinned, **rows, factors[4] = {2, 3};
  cudaMallocHost(&pinned, 256);
  for (int i = 0; i < 64; ++i) pinned[i] = i * i;
  int* table[2] = {numbers.data().get() + 7, pinned};
  cudaMalloc(&rows, sizeof table);
  cudaMemcpy(rows, table, sizeof table, cudaMemcpyHostToDevice);
  cudaMemcpyToSymbol(weights, factors, sizeof factors);
  raise<<<1, 1>>>();
  weigh<<<1, 64>>>({2, rows}, sums.data().get());
  save("sums", sums.data().get(), 256);

  float pixels[32], *texels;
  for (int i = 0; i < 32; ++i) pixels[i] = i;
  cudaResourceDesc resource = {};
  const cudaChannelFormatDesc format = cudaCreateChannelDesc<float>();
  cudaMallocArray(&resource.res.array.array, &format, 16, 2);
  cudaMemcpy2DToArray(resource.res.array.array, 0, 0, pixels, 64, 64, 2, cudaMemcpyHostToDevice);
  cudaTextureDesc sampling = {};
  cudaTextureObject_t image;
  cudaCreateTextureObject(&image, &resource, &sampling, nullptr);
  cudaMalloc(&texels, 64);
  sample<<<1, 16>>>(image, texels);
  save("texels", texels, 64);
  printf("%d\n", thrust::reduce(sums.begin(), sums.end()));
})");
  EXPECT_EQ(done.output, "261280\n");
  EXPECT_FALSE(done.simulated);
  EXPECT_EQ(done.verdict(), LaunchVerdict::Clean);
  for (const auto& launch : done.launches) {
    EXPECT_EQ(launch->whyUnchecked, "") << launch->kernel;
    EXPECT_EQ(launch->measurement.timing.value().origin, Origin::Measured);
  }
  EXPECT_EQ(launchOf(done, "weigh").caller.line, 33);
  expectReplay(launchOf(done, "weigh"), "sums");
  expectReplay(launchOf(done, "sample"), "texels");
  // The program's own copy of that size, and none of those that capture it.
  EXPECT_EQ(std::ranges::count(done.transfers, 256, &TransferRecord::bytes), 1);
}

TEST_F(ProgramOnGpu, ListsGraphsAndChildrenAndKeepsThemAfterACrash) {
  const ProgramRun done = run("main.cu", R"(
#include <sys/wait.h>
#include <unistd.h>
__global__ void inChild() {}
__global__ void first() {}
__global__ void second() {}
__global__ void last() {}
int main() {
  if (fork() == 0) { inChild<<<1, 1>>>(); cudaDeviceSynchronize(); _exit(0); }
  wait(nullptr);
  cudaStream_t stream;
  cudaStreamCreate(&stream);
  cudaStreamBeginCapture(stream, cudaStreamCaptureModeGlobal);
  first<<<2, 32, 0, stream>>>();
  second<<<3, 32, 0, stream>>>();
  cudaGraph_t graph;
  cudaStreamEndCapture(stream, &graph);
  cudaGraphExec_t ready;
  cudaGraphInstantiate(&ready, graph, 0);
  for (int i = 0; i < 2; ++i) cudaGraphLaunch(ready, stream);
  if (fork() == 0) exit(0);
  wait(nullptr);
  for (int i = 0; i < 2; ++i) last<<<1, 1>>>();
  cudaDeviceSynchronize();
  abort();
})",
                              {});
  Strings kernels;
  for (const auto& launch : done.launches) {
    kernels.push_back(launch->kernel);
    EXPECT_EQ(launch->measurement.status, Status::Timed) << launch->index;
  }
  EXPECT_THAT(kernels, ElementsAre("inChild", "first", "second", "first", "second", "last", "last"));
  EXPECT_EQ(launchOf(done, "second").launch.grid, Dim3(3));
  EXPECT_EQ(launchOf(done, "second").stream, 1);
  EXPECT_EQ(launchOf(done, "last").stream, 0);
  EXPECT_EQ(done.ending, ProgramRun::Ending::Crashed);
}

TEST_F(ProgramOnGpu, FindsARefusedLaunchAndAFault) {
  constexpr std::string_view kSource = R"(__global__ void set(int* out) { *out = 1; }
int main() {
  int* out;
  cudaMalloc(&out, 4);
  set<<<1, 2000>>>(out);
  for (int i = 0; i < 30; ++i) set<<<1, 1>>>(i == 20 ? nullptr : out);
  cudaDeviceSynchronize();
})";
  const ProgramRun done = run("main.cu", kSource);
  std::map<FindingKind, Finding> found;
  for (const HostFinding& host : done.findings) found[host.finding.kind] = host.finding;
  EXPECT_EQ(found[FindingKind::BadLaunch].line, 5);
  EXPECT_EQ(found[FindingKind::OutOfBounds].line, 6);
  EXPECT_THAT(found[FindingKind::OutOfBounds].message, HasSubstr("(set) failed on the GPU"));

  const ProgramRun chosen = run("main.cu", kSource, {.keepsLaunches = true, .chosenLaunches = {20}});
  EXPECT_EQ(chosen.launches.at(20)->measurement.status, Status::Failed);
  EXPECT_THAT(chosen.launches.at(20)->findings, ElementsAre(Field(&Finding::message, HasSubstr("null pointer"))));
}

TEST_F(ProgramOnGpu, CapturesTensorMapsAndClusters) {
  if (device().profile.architecture < 90) GTEST_SKIP() << "They need sm_90";
  folder.write("show.h", readFile(dataPath("runtime/show.h"), 1 << 20));
  const ProgramRun done = run("main.cu", readFile(dataPath("runtime/hopper.cu"), 1 << 20), {.keepsLaunches = true});
  for (const char* kernel : {"byValue", "byPointer", "byConstant", "anySize", "pairs"})
    EXPECT_EQ(launchOf(done, kernel).verdict, LaunchVerdict::Clean) << kernel << launchOf(done, kernel).whyUnchecked;
  EXPECT_EQ(launchOf(done, "anySize").launch.cluster, Dim3(4));
  EXPECT_EQ(launchOf(done, "pairs").launch.cluster, Dim3(2));
  // By then an attribute of the kernel gives the size.
  EXPECT_EQ(done.launches.at(10)->launch.cluster, Dim3(4));

  // The box starts at (4, 2) of rows of 16 counting numbers. The later maps start 256 further on.
  for (const auto& [kernel, first] : {std::pair("byValue", 36), {"byPointer", 292}, {"byConstant", 292}}) {
    std::array<int, 32> box{};
    for (int i = 0; i < 32; ++i) box.at(i) = first + i / 4 * 16 + i % 4;
    folder.write("box", {reinterpret_cast<const char*>(box.data()), sizeof box});
    expectReplay(launchOf(done, kernel), "box");
  }
}

TEST_F(ProgramOnGpu, CapturesTritonAmongPyTorchsKernels) {
  if (!findOnPath("python3") || !runTool({"python3", "-c", "import torch, triton"}, Seconds(120)).succeeded)
    GTEST_SKIP() << "PyTorch and Triton are not installed";
  const ProgramRun done = run("script.py", R"(import torch, triton, triton.language as tl
@triton.jit
def add(x_ptr, y_ptr, out_ptr, n, BLOCK: tl.constexpr):
    at = tl.program_id(0) * BLOCK + tl.arange(0, BLOCK)
    tl.store(out_ptr + at, tl.load(x_ptr + at, at < n) + tl.load(y_ptr + at, at < n), at < n)
@triton.jit
def multiply(a, b, c, N: tl.constexpr):
    at = tl.arange(0, N)[:, None] * N + tl.arange(0, N)[None, :]
    tl.store(c + at, tl.dot(tl.load(a + at), tl.load(b + at)))
a, b = torch.randint(4, (2, 64, 64), device="cuda").half()
c = torch.empty(64, 64, device="cuda")
multiply[(1,)](a, b, c, 64)
c.cpu().numpy().tofile("c")
from triton.tools.tensor_descriptor import TensorDescriptor
@triton.jit
def twice(tile, doubled):
    doubled.store([0, 0], 2 * tile.load([0, 0]))
d = torch.empty_like(c)
twice[(1,)](TensorDescriptor.from_tensor(c, [64, 64]), TensorDescriptor.from_tensor(d, [64, 64]))
x = torch.rand(1000, device="cuda")
y = (x[:, None] @ x[None, :]).sum(0)
out = torch.empty_like(x)
add[(4,)](x, y, out, 1000, 256)
out.cpu().numpy().tofile("out_ptr")
)");
  EXPECT_EQ(done.exitCode, 0) << done.errorOutput;
  const LaunchRecord& added = *done.launches.back();
  EXPECT_EQ(added.kernel, "add");
  EXPECT_EQ(added.verdict, LaunchVerdict::Clean) << added.whyUnchecked;
  expectReplay(added, "out_ptr");
  expectReplay(launchOf(done, "multiply"), "c");
  EXPECT_EQ(launchOf(done, "twice").verdict, LaunchVerdict::Clean) << launchOf(done, "twice").whyUnchecked;
  EXPECT_EQ(done.launches.front()->measurement.status, Status::Timed);
  EXPECT_THAT(done.launches.front()->whyUnchecked, HasSubstr("libtorch_cuda.so"));
  EXPECT_EQ(done.verdict(), LaunchVerdict::Incomplete);
}

}  // namespace
}  // namespace warpdial::testing
