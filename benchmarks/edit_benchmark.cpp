// From a keystroke in the real window to new counts and a measured time, beside nvcc and Nsight Compute.
#include <QElapsedTimer>

#include "benchmarks/benchmarks.h"
#include "benchmarks/window_driver.h"
#include "engine/base/error.h"
#include "engine/compile/tools.h"
#include "engine/platform/files.h"
#include "engine/platform/process.h"
#include "ui/source/source_view.h"

namespace warpdial {
namespace {

constexpr std::string_view kProgram = R"(#include <cstdio>
#define TILE 32
__global__ void transpose(const float* in, float* out, int n) {{
  __shared__ float tile[TILE][TILE];
  for (int y = threadIdx.y; y < TILE; y += 8) tile[y][threadIdx.x] = in[(blockIdx.y * TILE + y) * n + blockIdx.x * TILE + threadIdx.x];
  __syncthreads();
  for (int y = threadIdx.y; y < TILE; y += 8) out[(blockIdx.x * TILE + y) * n + blockIdx.y * TILE + threadIdx.x] = tile[threadIdx.x][y] + {}.f;
}}
int main() {{
  const int n = 8192;
  float *in, *out;
  cudaMalloc(&in, sizeof(float) * n * n);
  cudaMalloc(&out, sizeof(float) * n * n);
  transpose<<<dim3(n / TILE, n / TILE), dim3(TILE, 8)>>>(in, out, n);
  return cudaDeviceSynchronize();
}}
)";

constexpr const char* kMetrics =
    "gpu__time_duration.sum,l1tex__data_pipe_lsu_wavefronts_mem_shared_op_ld.sum,l1tex__data_pipe_lsu_wavefronts_mem_"
    "shared_op_st.sum,"
    "l1tex__t_sectors_pipe_lsu_mem_global_op_ld.sum,l1tex__t_sectors_pipe_lsu_mem_global_op_st.sum";

double medianOf(std::vector<double> times) {
  std::ranges::sort(times);
  return percentile(times, 0.5);
}

}  // namespace

void benchmarkEdits() {
  const ScratchFolder folder;
  qputenv("WARPDIAL_CACHE", (folder / "cache").c_str());
  const std::string path = folder / "transpose.cu";
  writeFile(path, fmt::format(kProgram, 0));
  ui::WindowDriver driver([] { return openDevice({}); });
  driver.waitForPoint();
  driver.window().files().open(path);
  driver.waitForPoint();
  std::vector<double> ours;
  QElapsedTimer timer;
  for (int edit = 1; edit <= 11; ++edit) {
    timer.start();
    driver.window().panes().source->source().change(fmt::format(kProgram, edit));
    driver.waitForPoint();
    ours.push_back(static_cast<double>(timer.elapsed()));
    if (driver.window().experiment().device().isLive() && !driver.measurement().timing)
      fail("{}", driver.measurement().message);
  }
  std::string awaited = "new counts";
  if (driver.window().experiment().device().isLive()) awaited += " and a measured time";
  fmt::print("edit to {}: median {:.0f} ms, with the pause that ends a burst of typing\n", awaited, medianOf(ours));

  const auto nvcc = findTool("nvcc");
  const auto ncu = findTool("ncu");
  if (!driver.window().experiment().device().isLive() || !nvcc || !ncu) return;
  driver.pickKernel("Transpose");
  driver.waitForCurve();
  std::vector<double> theirs;
  for (int run = 0; run < 3; ++run) {
    timer.start();
    for (const std::vector<std::string>& command :
         {std::vector<std::string>{*nvcc, "-arch=native", "-lineinfo", path, "-o", folder / "a"},
          {*ncu, "--clock-control", "none", "--metrics", kMetrics, folder / "a"}}) {
      if (const ToolRun tool = runTool(command, Seconds(60)); !tool.succeeded) fail("{}", tool.messages);
    }
    theirs.push_back(static_cast<double>(timer.elapsed()));
  }
  fmt::print("nvcc and Nsight Compute, five metrics: median {:.0f} ms; Warpdial takes {:.3f} of that  target: 0.1\n",
             medianOf(theirs), medianOf(ours) / medianOf(theirs));
}

}  // namespace warpdial
