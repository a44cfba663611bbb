// The copy kernel at its best setting beside cudaMemcpy: the same buffers, the same timing, runs interleaved.
#include <filesystem>

#include "benchmarks/benchmarks.h"
#include "engine/base/platform.h"
#include "engine/explore/meter.h"
#include "engine/gpu/local_gpu.h"
#include "kernels/catalogue.h"

namespace warpdial {
namespace {

constexpr int kRounds = 101;
constexpr int kDeviceToDevice = 3;

Settings findBest(const std::shared_ptr<const Manifest>& copy, Meter& meter) {
  Settings best;
  double fastest = 0;
  for (const int64_t width : {8, 16}) {
    for (const int64_t items : {1, 2, 4}) {
      for (const uint32_t threads : {128, 256, 512, 1024}) {
        const Settings settings{{{"width", width}, {"items", items}}, {threads}, {}, {}};
        const auto timing = meter.measure(copy, settings, {kQuickMeasure, {}}).timing;
        if (!timing || timing->gbPerSecond() <= fastest) continue;
        fastest = timing->gbPerSecond();
        best = settings;
      }
    }
  }
  if (fastest == 0) fail("no setting of copy gave the right result");
  return best;
}

}  // namespace

void benchmarkCopy() {
  const Device device = openDevice({});
  if (!device.gpu) {
    fmt::print("copy beside cudaMemcpy: skipped, {}\n", device.whyNoGpu);
    return;
  }
  int (*cudaMemcpyAsync)(CUdeviceptr to, CUdeviceptr from, size_t bytes, int kind, CUstream stream) = nullptr;
  SharedLibrary(WARPDIAL_CUDART_PATH).bind(cudaMemcpyAsync, "cudaMemcpyAsync");

  Compiler compiler;
  Meter meter(device, compiler);
  const auto copy = findKernel(builtInCatalogue(), "copy");
  const Plan plan = makePlan(copy, findBest(copy, meter), device.profile, compiler);
  auto& gpu = dynamic_cast<LocalGpu&>(*device.gpu);
  LocalGpu::Loaded loaded(gpu, plan.experiment, *plan.kernel);
  const uint64_t bytes = plan.experiment.usefulBytes / 2;
  const auto peer = [&] {
    const int error = cudaMemcpyAsync(loaded.address(plan.experiment.bufferIndex("out")),
                                      loaded.address(plan.experiment.bufferIndex("in")), bytes, kDeviceToDevice,
                                      gpu.workbench().stream());
    if (error != 0) fail("cudaMemcpyAsync failed with error {}", error);
  };
  loaded.launch(Pass::WarmUp);
  gpu.workbench().time(Pass::WarmUp, peer);
  std::vector<double> ours;
  std::vector<double> theirs;
  for (int round = 0; round < kRounds; ++round) {
    ours.push_back(loaded.launch(Pass::Timed).microseconds);
    theirs.push_back(gpu.workbench().time(Pass::Timed, peer).microseconds);
  }
  const auto gbPerSecond = [&](std::vector<double>& times) {
    std::ranges::sort(times);
    return 2 * static_cast<double>(bytes) / percentile(times, 0.5) / 1e3;
  };
  fmt::print("copy ({}, block {}) {}; cudaMemcpy {}; ratio {:.3f}  target: 1.00\n", describeKnobs(*copy, plan.settings),
             formatExtent(plan.settings.block), formatBandwidth(gbPerSecond(ours)),
             formatBandwidth(gbPerSecond(theirs)), gbPerSecond(ours) / gbPerSecond(theirs));
}

}  // namespace warpdial
