// The tracer beside the same kernels as scalar C++ loops, and how its time grows with the grid.
#include <fmt/core.h>

#include <chrono>
#include <thread>

#include "benchmarks/benchmarks.h"
#include "engine/plan/compiler.h"

#include "engine/analysis/launch_trace.h"
#include "engine/gpu/sampling.h"
#include "engine/platform/mapped_memory.h"
#include "engine/platform/system.h"
#include "engine/propose/open_file.h"

namespace warpdial {
namespace {

constexpr const char* kSource = R"(
__global__ void daxpy(double a, const double* x, double* y, int n) {
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < n) y[i] = a * x[i] + y[i];
}
__global__ void transpose(const float* in, float* out, int n) {
  __shared__ float tile[32][33];
  for (int y = threadIdx.y; y < 32; y += 8) tile[y][threadIdx.x] = in[(blockIdx.y * 32 + y) * n + blockIdx.x * 32 + threadIdx.x];
  __syncthreads();
  for (int y = threadIdx.y; y < 32; y += 8) out[(blockIdx.x * 32 + y) * n + blockIdx.y * 32 + threadIdx.x] = tile[threadIdx.x][y];
}
__global__ void matmul(const float* a, const float* b, float* c, int n) {
  const int x = blockIdx.x * blockDim.x + threadIdx.x, y = blockIdx.y * blockDim.y + threadIdx.y;
  float sum = 0;
  for (int k = 0; k < n; ++k) sum += a[y * n + k] * b[k * n + x];
  c[y * n + x] = sum;
}
__global__ void naive(const float* in, float* out, int n) {
  const int x = blockIdx.x * blockDim.x + threadIdx.x, y = blockIdx.y * blockDim.y + threadIdx.y;
  out[x * n + y] = in[y * n + x];
}
__global__ void tiled(const float* a, const float* b, float* c, int n) {
  __shared__ float left[16][16], right[16][16];
  const int x = blockIdx.x * 16 + threadIdx.x, y = blockIdx.y * 16 + threadIdx.y;
  float sum = 0;
  for (int start = 0; start < n; start += 16) {
    left[threadIdx.y][threadIdx.x] = a[y * n + start + threadIdx.x];
    right[threadIdx.y][threadIdx.x] = b[(start + threadIdx.y) * n + x];
    __syncthreads();
    for (int k = 0; k < 16; ++k) sum += left[threadIdx.y][k] * right[k][threadIdx.x];
    __syncthreads();
  }
  c[y * n + x] = sum;
})";

Plan planOf(Compiler& compiler, const std::string& source, const char* kernel, const char* block, const char* grid,
            const std::vector<std::string>& arguments) {
  FileRequest request{.program = {.fileName = "bench.cu", .source = source, .kernel = kernel}};
  request.block = parseExtents(block, "block");
  request.grid = parseExtents(grid, "grid");
  for (const std::string& assignment : arguments) {
    const auto [name, value] = splitAssignment(assignment, "an argument");
    request.set(parseArgument(name, value));
  }
  const auto manifest = openFile(request, defaultProfile(), compiler);
  return makePlan(manifest, initialSettings(*manifest), defaultProfile(), compiler);
}

double traceMilliseconds(const Plan& plan, unsigned threads) {
  return medianMilliseconds([&] { traceAndAnalyse(plan.job(), {.allBlocks = true, .threads = threads}); });
}

/// As `exec` runs a launch: on memory that holds the data already. Otherwise the tracer makes the data up as it goes.
double millisecondsOnProgramMemory(Plan plan, const TraceOptions& options) {
  std::deque<MappedMemory> allocations;
  for (Buffer& buffer : plan.experiment.buffers) {
    std::byte* bytes = allocations.emplace_back(roundUp(buffer.bytes(), trace::LazyBuffer::kPageBytes)).data();
    buffer.initialBytes(0, {bytes, buffer.bytes()});
    buffer.live = bytes;
  }
  return medianMilliseconds([&] {
    trace::DeviceMemory memory(plan.job());
    memory.keepAllWrites();
    for (size_t i = 0; options.onlyComputes && i < memory.globalCount(); ++i) memory.global(i).useInPlace();
    LaunchTrace(memory, plan.job(), 0, options, {}).run();
    for (size_t i = 0; i < memory.globalCount(); ++i) memory.global(i).writeBack();
  });
}

void report(const char* name, const Plan& plan, const std::function<void()>& loop) {
  const double scalar = medianMilliseconds(loop);
  fmt::print("{:<15} scalar loop {:7.1f} ms\n", name, scalar);
  for (const bool onlyComputes : {true, false}) {
    const TraceOptions one{.allBlocks = true, .threads = 1, .onlyComputes = onlyComputes};
    TraceOptions all = one;
    all.threads = 0;
    const double madeUp = medianMilliseconds([&] { traceAndAnalyse(plan.job(), one); });
    const double ofProgram = millisecondsOnProgramMemory(plan, one);
    fmt::print(
        "  {:<14}  made-up data {:6.1f} ms {:4.1f}×   a program's {:6.1f} ms {:4.1f}×   target: {:2}×   a program's on "
        "{} "
        "cores {:6.1f} ms\n",
        onlyComputes ? "only computing" : "every check", madeUp, madeUp / scalar, ofProgram, ofProgram / scalar,
        onlyComputes ? 3 : 15, std::thread::hardware_concurrency(), millisecondsOnProgramMemory(plan, all));
  }
}

/// The compiler must take the data to be seen from elsewhere.
template <typename Number>
Number* escaped(std::vector<Number>& data) {
  static Number* volatile seen = nullptr;
  seen = data.data();
  return seen;
}

void compareWithLoops(Compiler& compiler) {
  constexpr size_t kLength = 1 << 24;
  std::vector<double> doubles(2 * kLength, 0.5);
  report("daxpy", planOf(compiler, kSource, "daxpy", "256", "n/256", {"a=2", "n=16777216", "x=f64[n]", "y=f64[n]"}),
         [x = escaped(doubles)] {
           for (size_t i = 0; i < kLength; ++i) x[kLength + i] += 2 * x[i];
         });
  doubles = std::vector<double>();
  constexpr size_t kSide = 4096;
  std::vector<float> floats(2 * kSide * kSide, 0.5F);
  report("transpose",
         planOf(compiler, kSource, "transpose", "32,8", "n/32,n/32", {"n=4096", "in=f32[n*n]", "out=f32[n*n]"}),
         [in = escaped(floats)] {
           std::array<std::array<float, 33>, 32> tile{};
           for (size_t block = 0; block < kSide * kSide / 1024; ++block) {
             const size_t across = block % (kSide / 32) * 32;
             const size_t down = block / (kSide / 32) * 32;
             for (size_t i = 0; i < 1024; ++i) tile[i / 32][i % 32] = in[(down + i / 32) * kSide + across + i % 32];
             for (size_t i = 0; i < 1024; ++i)
               in[(kSide + across + i / 32) * kSide + down + i % 32] = tile[i % 32][i / 32];
           }
         });
  report("naive transpose",
         planOf(compiler, kSource, "naive", "16,16", "n/16,n/16", {"n=4096", "in=f32[n*n]", "out=f32[n*n]"}),
         [in = escaped(floats)] {
           for (size_t i = 0; i < kSide * kSide; ++i) {
             const size_t x = i / 256 % (kSide / 16) * 16 + i % 16;
             const size_t y = i / 256 / (kSide / 16) * 16 + i / 16 % 16;
             in[(kSide + x) * kSide + y] = in[y * kSide + x];
           }
         });
  constexpr size_t kOrder = 384;
  const auto multiply = [a = escaped(floats)] {
    for (size_t i = 0; i < kOrder * kOrder; ++i) {
      float sum = 0;
      for (size_t k = 0; k < kOrder; ++k) sum += a[i / kOrder * kOrder + k] * a[(kOrder + k) * kOrder + i % kOrder];
      a[2 * kOrder * kOrder + i] = sum;
    }
  };
  const std::vector<std::string> matrices{"n=384", "a=f32[n*n]", "b=f32[n*n]", "c=f32[n*n]"};
  report("matmul, 32×8", planOf(compiler, kSource, "matmul", "32,8", "n/32,n/8", matrices), multiply);
  report("matmul, 16×16", planOf(compiler, kSource, "matmul", "16,16", "n/16,n/16", matrices), multiply);
  report("tiled matmul", planOf(compiler, kSource, "tiled", "16,16", "n/16,n/16", matrices), multiply);
}

void measureSmallLaunch(Compiler& compiler) {
  const Plan plan = planOf(compiler, kSource, "daxpy", "256", "4", {"a=2", "n=1024", "x=f64[n]", "y=f64[n]"});
  fmt::print("one launch of 1,024 threads: {:.0f} µs only computing, {:.0f} µs with every check\n",
             1000 * millisecondsOnProgramMemory(plan, {.allBlocks = true, .onlyComputes = true}),
             1000 * millisecondsOnProgramMemory(plan, {.allBlocks = true}));
}

void measureGrowth(Compiler& compiler) {
  const auto blocks = [&](const char* length) {
    return traceMilliseconds(
        planOf(compiler, kSource, "daxpy", "256", "n/256", {"a=2", length, "x=f64[n]", "y=f64[n]"}), 1);
  };
  const double few = blocks("n=10240000");
  const double many = blocks("n=102400000");
  fmt::print("ten times the blocks: {:.1f}× the time  target: 12×   peak memory {:.0f} MB\n", many / few,
             static_cast<double>(peakResidentBytes()) / 1e6);
}

}  // namespace

double medianMilliseconds(const std::function<void()>& work) {
  std::vector<double> times;
  for (int run = 0; run < 5; ++run) {
    const auto start = std::chrono::steady_clock::now();
    work();
    times.push_back(std::chrono::duration<double, std::milli>(std::chrono::steady_clock::now() - start).count());
  }
  std::ranges::sort(times);
  return percentile(times, 0.5);
}

void benchmarkTracer() {
  Compiler compiler;
  compareWithLoops(compiler);
  measureGrowth(compiler);
  measureSmallLaunch(compiler);
}

}  // namespace warpdial
