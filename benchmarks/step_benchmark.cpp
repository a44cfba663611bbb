// How long the stepper takes to step and to jump, beside a replay from the start.
#include <fmt/core.h>

#include <chrono>
#include <random>

#include "benchmarks/benchmarks.h"
#include "engine/debug/debug_plan.h"
#include "engine/debug/stepper.h"
#include "engine/plan/compiler.h"
#include "engine/propose/open_file.h"

namespace warpdial {
namespace {

constexpr const char* kTiledProduct = R"(
__global__ void tiled(const float* a, const float* b, float* c, int n) {
  __shared__ float left[32][32], right[32][32];
  const int x = threadIdx.x, y = threadIdx.y;
  float sum = 0;
  for (int start = 0; start < n; start += 32) {
    left[y][x] = a[y * n + start + x];
    right[y][x] = b[(start + y) * n + x];
    __syncthreads();
    for (int k = 0; k < 32; ++k) sum += left[y][k] * right[k][x];
    __syncthreads();
    c[y * n + x] = sum;
  }
})";

Plan planToStep(Compiler& compiler, int n) {
  FileRequest request{.program = {.fileName = "bench.cu", .source = kTiledProduct}};
  request.block = parseExtents("32,32", "block");
  request.grid = parseExtents("1", "grid");
  request.set(parseArgument("n", std::to_string(n)));
  for (const char* matrix : {"a", "b", "c"}) request.set(parseArgument(matrix, "f32[n*n]"));
  const auto manifest = openFile(request, defaultProfile(), compiler);
  return debug::makeDebugPlan(makePlan(manifest, initialSettings(*manifest), defaultProfile(), compiler), compiler)
      .plan;
}

double millisecondsToDo(const std::function<void()>& work) {
  const auto start = std::chrono::steady_clock::now();
  work();
  return std::chrono::duration<double, std::milli>(std::chrono::steady_clock::now() - start).count();
}

void benchmarkBlock(const Plan& plan) {
  constexpr int kJumps = 50;
  constexpr int kStepsAfterJump = 20;
  // Learning the steps is a run from the start to the end, as each jump would be without snapshots.
  const double wholeRun = medianMilliseconds([&] { const debug::Stepper stepper(plan, 0); });
  debug::Stepper stepper(plan, 0);
  const debug::Timeline& timeline = *stepper.timeline();
  std::mt19937 random(1);
  double jump = 0;
  double back = 0;
  double forward = 0;
  for (int i = 0; i < kJumps; ++i) {
    const auto seekTo = [&](debug::Moment moment) { return millisecondsToDo([&] { stepper.seek(moment); }); };
    jump =
        std::max(jump, seekTo(std::uniform_int_distribution<debug::Moment>(kStepsAfterJump, timeline.end())(random)));
    for (int step = 0; step < kStepsAfterJump; ++step) back = std::max(back, seekTo(stepper.moment() - 1));
    for (int step = 0; step < kStepsAfterJump; ++step) forward = std::max(forward, seekTo(stepper.moment() + 1));
  }
  fmt::print("  {} warp instructions in {}, slowest of {} jumps:\n", grouped(timeline.warpInstructions),
             counted(timeline.end(), "step"), kJumps);
  fmt::print(
      "    jump {:.1f} ms (target 200), step back {:.1f} ms and forward {:.2f} ms (target 16); a run from the start "
      "takes {:.0f} ms\n",
      jump, back, forward, wholeRun);
}

}  // namespace

void benchmarkStepper() {
  Compiler compiler;
  fmt::print("Stepping a block of 1,024 threads of a tiled matrix product\n");
  for (const int n : {1024, 8192}) benchmarkBlock(planToStep(compiler, n));
}

}  // namespace warpdial
