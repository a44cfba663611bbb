// Each kernel at the setting that Find best gives, beside the vendor's routine: the same buffers, the same timing, runs
// interleaved.
#include <QCoreApplication>

#include "benchmarks/benchmarks.h"
#include "engine/gpu/loaded_job.h"
#include "engine/gpu/local_gpu.h"
#include "engine/platform/system.h"
#include "engine/study/search.h"
#include "kernels/catalogue.h"

namespace warpdial {
namespace {

constexpr int kRounds = 51;

/// What a peer is given. The buffers are in the manifest's order.
struct Job {
  std::vector<CUdeviceptr> buffers{};
  CUdeviceptr out = 0;
  int n = 0;
  uint64_t firstBytes = 0;
  CUstream stream = nullptr;
};

/// The libraries are loaded at run time, so their functions are declared by the arguments that they are called with.
template <typename... Arguments>
void call(const std::string& library, const char* name, Arguments... arguments) {
  int (*function)(Arguments...) = nullptr;
  SharedLibrary(library).bind(function, name);
  if (const int status = function(arguments...); status != 0) fail("{} failed with status {}", name, status);
}

void* blas(CUstream stream) {
  static void* handle = nullptr;
  if (handle == nullptr) {
    call(WARPDIAL_CUBLAS_PATH, "cublasCreate_v2", &handle);
    call(WARPDIAL_CUBLAS_PATH, "cublasSetStream_v2", handle, stream);
  }
  return handle;
}

constexpr int kDeviceToDevice = 3;
constexpr int kPlain = 0;
constexpr int kTransposed = 1;
constexpr float kOne = 1;
constexpr float kZero = 0;
constexpr double kFactor = 1.5;

void memcpyPeer(const Job& job) {
  call(WARPDIAL_CUDART_PATH, "cudaMemcpyAsync", job.out, job.buffers[0], job.firstBytes, kDeviceToDevice, job.stream);
}

void daxpyPeer(const Job& job) {
  call(WARPDIAL_CUBLAS_PATH, "cublasDaxpy_v2", blas(job.stream), job.n, &kFactor, job.buffers[0], 1, job.buffers[1], 1);
}

void callCub(const char* name, const Job& job) {
  call(QCoreApplication::applicationDirPath().toStdString() + "/libwarpdial-cub.so", name, job.buffers[0],
       job.buffers[1], job.n, job.stream);
}

void sumPeer(const Job& job) { callCub("cubSum", job); }
void scanPeer(const Job& job) { callCub("cubScan", job); }

void transposePeer(const Job& job) {
  call(WARPDIAL_CUBLAS_PATH, "cublasSgeam", blas(job.stream), kTransposed, kPlain, job.n, job.n, &kOne, job.buffers[0],
       job.n, &kZero, job.buffers[1], job.n, job.buffers[1], job.n);
}

// cuBLAS's default math mode uses no TF32. It stores by columns, so it is asked for B × A.
void matmulPeer(const Job& job) {
  call(WARPDIAL_CUBLAS_PATH, "cublasSgemm_v2", blas(job.stream), kPlain, kPlain, job.n, job.n, job.n, &kOne,
       job.buffers[1], job.n, job.buffers[0], job.n, &kZero, job.buffers[2], job.n);
}

// Halves in and out, with f32 sums. Both matrices have k along their rows, which is the layout that cuBLAS likes best.
void hgemmPeer(const Job& job) {
  constexpr int kHalves = 2;
  constexpr int kFloatSums = 68;
  constexpr int kDefaultAlgorithm = -1;
  call(WARPDIAL_CUBLAS_PATH, "cublasGemmEx", blas(job.stream), kTransposed, kPlain, job.n, job.n, job.n, &kOne,
       job.buffers[1], kHalves, job.n, job.buffers[0], kHalves, job.n, &kZero, job.out, kHalves, job.n, kFloatSums,
       kDefaultAlgorithm);
}

struct Contest {
  std::string_view kernel;
  std::string_view peerName;
  void (*peer)(const Job&);
  double target;
  KnobValues knobs{};
  bool checksPeer = false;  ///< It computes what the kernel does, however often it has run.
};

void requireRightOutput(const Plan& plan, CUdeviceptr out, std::string_view whose) {
  const auto read = [&](uint64_t offset, std::span<std::byte> bytes) {
    WARPDIAL_CUDA(cuMemcpyDtoH_v2, bytes.data(), out + offset, bytes.size());
  };
  const ResultCheck check = checkOutput(plan.experiment, plan.manifest->reference(), read, Coverage::Sample);
  if (check.mismatch) fail("in the output of {}, {}", whose, *check.mismatch);
}

void compare(const Contest& contest, Benchmarker& benchmarker, Compiler& compiler) {
  const auto manifest = findKernel(builtInCatalogue(), contest.kernel);
  Settings start = initialSettings(*manifest);
  start.knobs = contest.knobs;
  const Best best = findBest(manifest, start, benchmarker, kSearchBudget);
  if (!best.measurement.timing) fail("no setting gave the right result");
  const Plan plan = makePlan(manifest, best.settings, benchmarker.device().profile, compiler);
  auto& gpu = dynamic_cast<LocalGpu&>(*benchmarker.device().gpu);
  LoadedJob loaded(gpu, plan.job());
  Job job{.out = loaded.address(plan.experiment.bufferIndex(manifest->reference().buffer)),
          .n = static_cast<int>(plan.settings.knobs.at("n")),
          .firstBytes = plan.experiment.buffers[0].bytes(),
          .stream = gpu.timedStream().stream()};
  for (size_t buffer = 0; buffer < plan.experiment.buffers.size(); ++buffer)
    job.buffers.push_back(loaded.address(buffer));

  std::vector<double> ours;
  std::vector<double> theirs;
  for (int round = 0; round <= kRounds; ++round) {
    const Pass pass = round == 0 ? Pass::WarmUp : Pass::Timed;
    const double own = loaded.time(pass).microseconds;
    const double other = gpu.timedStream().time(pass, [&] { contest.peer(job); }).microseconds;
    if (pass == Pass::WarmUp) continue;
    ours.insert(std::ranges::upper_bound(ours, own), own);
    theirs.insert(std::ranges::upper_bound(theirs, other), other);
  }
  if (contest.checksPeer) requireRightOutput(plan, job.out, contest.peerName);
  const auto speed = [&](const std::vector<double>& times) {
    Timing timing = *best.measurement.timing;
    timing.time.microseconds = percentile(times, 0.5);
    return describeSpeed(*manifest, timing);
  };
  fmt::print("{:<10} {}; {} {}; ratio {:.3f}  target: {:.2f}\n           best of {}: {}, block {}, grid {}\n",
             contest.kernel, speed(ours), contest.peerName, speed(theirs),
             percentile(theirs, 0.5) / percentile(ours, 0.5), contest.target, best.tried,
             describeKnobs(*manifest, plan.settings), formatExtent(plan.settings.block),
             formatExtent(plan.launch().grid));
}

}  // namespace

void benchmarkVendor() {
  const Device device = openDevice({});
  if (!device.gpu) {
    fmt::print("kernels beside the vendor's: skipped, {}\n", device.whyNoGpu);
    return;
  }
  Compiler compiler;
  Benchmarker benchmarker(device, compiler);
  for (const Contest& contest :
       {Contest{.kernel = "copy", .peerName = "cudaMemcpy", .peer = memcpyPeer, .target = 1},
        {.kernel = "daxpy", .peerName = "cublasDaxpy", .peer = daxpyPeer, .target = 1},
        {.kernel = "reduction", .peerName = "cub::DeviceReduce::Sum", .peer = sumPeer, .target = 1},
        {.kernel = "transpose", .peerName = "cublasSgeam", .peer = transposePeer, .target = 1, .checksPeer = true},
        {.kernel = "stencil", .peerName = "cudaMemcpy", .peer = memcpyPeer, .target = 0.95},
        {.kernel = "scan", .peerName = "cub::DeviceScan::InclusiveSum", .peer = scanPeer, .target = 0.95},
        {.kernel = "softmax", .peerName = "cudaMemcpy", .peer = memcpyPeer, .target = 0.9},
        {.kernel = "matmul",
        .peerName = "cublasSgemm",
        .peer = matmulPeer,
        .target = 0.95,
        .knobs = {{"n", 4096}},
        .checksPeer = true},
        {.kernel = "hgemm",
        .peerName = "cublasGemmEx",
        .peer = hgemmPeer,
        .target = 1,
        .knobs = {{"n", 4096}},
        .checksPeer = true},
        {.kernel = "hgemm",
        .peerName = "cublasGemmEx",
        .peer = hgemmPeer,
        .target = 1,
        .knobs = {{"n", 8192}},
        .checksPeer = true}}) {
    try {
      compare(contest, benchmarker, compiler);
    } catch (const Error& error) {
      fmt::print("{:<10} not compared: {}\n", contest.kernel, error.what());
    }
  }
}

}  // namespace warpdial
