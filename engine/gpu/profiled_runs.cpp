// LocalGpu's launches under the GPU's own profiler.
#include <chrono>
#include <cmath>

#include "engine/gpu/counters.h"
#include "engine/gpu/limited_runs.h"
#include "engine/gpu/local_gpu.h"
#include "engine/gpu/pc_sampler.h"

namespace warpdial {
namespace {

/// A line's share is then right to half a percent, 19 times in 20.
constexpr uint64_t kWantedPcSamples = 40'000;
constexpr std::chrono::milliseconds kPcSamplingTime{400};

/// Gives the shown launch the data and the cache that it has in a timing.
void prepareShownLaunch(LocalGpu& gpu, LoadedJob& loaded, const Experiment& experiment, const LaunchLimit& limit) {
  loaded.restore();
  if (experiment.timesAllSteps && !experiment.warmCache) gpu.timedStream().evictCache();
  runStepsWithin(limit, loaded, experiment.shownStep);
  if (!experiment.timesAllSteps && !experiment.warmCache) gpu.timedStream().evictCache();
  gpu.timedStream().finish();
}

/// Times the shown launch, to choose a period at which a few launches give the wanted samples.
unsigned choosePeriodExponent(LocalGpu& gpu, Job job, const LaunchLimit& limit) {
  // At 2^5 cycles an H200 drops two samples in three; at 2^8, none.
  constexpr double kLeast = 8;
  constexpr double kMost = 31;
  const Experiment& experiment = job.experiment;
  LoadedJob loaded(gpu, job);
  runStepsWithin(limit, loaded, experiment.shownStep + 1);
  prepareShownLaunch(gpu, loaded, experiment, limit);
  const Sample time = gpu.timedStream().time(
      Pass::WarmUp, [&] { runStepWithin(limit, loaded, experiment.shownStep); }, /*warmCache=*/true);
  const uint64_t busySms = std::min<uint64_t>(gpu.profile().multiprocessors, experiment.shown().launch.grid.count());
  const double smCycles = time.microseconds * time.megahertz * static_cast<double>(busySms);
  return static_cast<unsigned>(std::clamp(std::ceil(std::log2(1 + smCycles / kWantedPcSamples)), kLeast, kMost));
}

}  // namespace

Counters LocalGpu::count(Job job, const LaunchLimit& limit) {
  LoadedJob loaded(*this, job);
  const size_t shown = job.experiment.shownStep;
  runStepsWithin(limit, loaded, shown + 1);
  const auto prepare = [&] {
    loaded.restore();
    runStepsWithin(limit, loaded, shown);
  };
  const auto launch = [&] { runStepWithin(limit, loaded, shown); };
  return readCounters({.context = context_, .gpu = profile_, .prepare = prepare, .launch = launch}, job.shownKernel());
}

InstructionTimes LocalGpu::sampleInstructions(Job job, const LaunchLimit& limit) {
  const unsigned periodExponent = choosePeriodExponent(*this, job, limit);
  checkCuptiKnowsModules();
  // CUPTI is sure to know a module's code only if it sees the module being loaded, so a kept one is not used again.
  for (auto& [key, module] : modules_) {
    if (key == job.shownKernel().key) key.clear();
  }
  PcSampler sampler(context_, profile_, job.shownKernel(), periodExponent);
  LoadedJob loaded(*this, job);
  checkCuptiKnowsModules();
  const size_t shown = job.experiment.shownStep;
  runStepsWithin(limit, loaded, shown + 1);
  const auto sampleOnce = [&] {
    prepareShownLaunch(*this, loaded, job.experiment, limit);
    sampler.sample([&] { runStepWithin(limit, loaded, shown); });
  };
  // The sampler's first start is slow, and does not count.
  sampleOnce();
  const auto end = std::chrono::steady_clock::now() + kPcSamplingTime;
  while (sampler.sampleCount() < kWantedPcSamples && std::chrono::steady_clock::now() < end) sampleOnce();
  return sampler.samples();
}

MemoryPath LocalGpu::countPath(Job job, const LaunchLimit& limit) {
  const Experiment& experiment = job.experiment;
  LoadedJob loaded(*this, job);
  const size_t first = experiment.timesAllSteps ? 0 : experiment.shownStep;
  const size_t end = experiment.timesAllSteps ? experiment.steps.size() : experiment.shownStep + 1;
  runStepsWithin(limit, loaded, end);

  // A timing empties the L2 by writing. Here the way of those writes to DRAM would count as the kernel's, so this
  // reads.
  const uint64_t spareBytes = 2 * profile_.l2Bytes;
  cuda::DeviceMemory spare;
  WARPDIAL_CUDA(cuMemAlloc_v2, spare.receive(), spareBytes);
  const auto prepare = [&] {
    loaded.restore();
    runStepsWithin(limit, loaded, first);
    if (!experiment.warmCache) timedStream_.readThroughCache(spare.get(), spareBytes);
    timedStream_.finish();
  };
  const auto launch = [&] {
    for (size_t step = first; step < end; ++step) runStepWithin(limit, loaded, step);
  };
  return readMemoryPath({.context = context_, .gpu = profile_, .prepare = prepare, .launch = launch});
}

}  // namespace warpdial
