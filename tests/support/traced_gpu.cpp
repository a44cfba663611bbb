#include "tests/support/traced_gpu.h"

#include "tests/support/support.h"

namespace warpdial::testing {

TracedGpu::TracedGpu() : limits(defaultProfile()) {
  limits.id = "0";
  limits.name = "Stand-in GPU";
}

// 5 µs to launch, 1 ns for each block, and 8 MB/s for each thread up to 2,000 GB/s.
double TracedGpu::probe(const Experiment& experiment, const CompiledKernel& /*kernel*/) {
  const auto blocks = static_cast<double>(experiment.launch.grid.count());
  const double bytesPerMicrosecond = std::min(2e6, 8 * blocks * static_cast<double>(experiment.launch.block.count()));
  const double microseconds = 5 + blocks / 1e3 + static_cast<double>(experiment.usefulBytes) / bytesPerMicrosecond;
  longestMicroseconds = std::max(longestMicroseconds.load(), microseconds);
  return microseconds;
}

CheckedRun TracedGpu::measure(const Experiment& experiment, const CompiledKernel& kernel, const Reference& reference,
                              const MeasureOptions& options, const std::stop_token& stop) {
  const auto launch = [&](Pass /*pass*/) { return Sample{probe(experiment, kernel), false}; };
  if (experiment.bufferBytes() > (1 << 17) || experiment.launch.grid.count() > 4096 || !experiment.actions.empty()) {
    return {{},
            sampleTimes(
                options, [&] { return launch(Pass::Timed); }, stop)};
  }
  const auto output = tracedBuffers(experiment, kernel)[experiment.bufferIndex(reference.buffer)];
  const auto read = [&](uint64_t offset, std::span<std::byte> out) {
    std::copy_n(&output[offset], out.size(), out.begin());
  };
  return checkAndTime(experiment, reference, options, launch, read, stop);
}

}  // namespace warpdial::testing
