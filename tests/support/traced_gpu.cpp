#include "tests/support/traced_gpu.h"

#include "tests/support/support.h"

#include "engine/base/error.h"
#include "engine/compile/machine_code.h"
#include "engine/explore/computed.h"
#include "engine/trace/lazy_buffer.h"

namespace warpdial::testing {

namespace {

/// Only the cubin comes over the wire. It holds the PTX's lines, each ended by a zero.
CompiledKernel withModule(CompiledKernel kernel) {
  if (!kernel.module.functions.empty()) return kernel;
  std::string text(cubinSection(kernel.cubin, ".nv_debug_ptx_txt"));
  std::ranges::replace(text, '\0', '\n');
  kernel.module = ptx::parse(text, {});
  kernel.entryIndex = kernel.module.findFunction(kernel.entryName) - kernel.module.functions.data();
  return kernel;
}

}  // namespace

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
  ++measurements;
  const auto launch = [&](Pass /*pass*/) { return Sample{probe(experiment, kernel), false}; };
  if (experiment.bufferBytes() > (1 << 17) || experiment.launch.grid.count() > 4096 || !experiment.actions.empty()) {
    return {{},
            sampleTimes(
                options, [&] { return launch(Pass::Timed); }, stop)};
  }
  const auto output = tracedBuffers(experiment, withModule(kernel))[experiment.bufferIndex(reference.buffer)];
  const auto read = [&](uint64_t offset, std::span<std::byte> out) {
    std::copy_n(&output[offset], out.size(), out.begin());
  };
  return checkAndTime(experiment, reference, options, launch, read, stop);
}

OwnRun TracedGpu::measureOwn(Job job, const Job* baseline, const MeasureOptions& options, const Leash& leash) {
  ++measurements;
  const auto outputs = [&](Job one) {
    std::vector<Output> all;
    for (std::string& bytes : readBack(one, leash))
      all.push_back(Output::holding(one.experiment.buffers[all.size()], std::move(bytes)));
    return all;
  };
  const auto got = outputs(job);
  const auto difference = baseline != nullptr ? firstDifference(got, outputs(*baseline)) : std::nullopt;
  return {sampleTimes(
              options,
              [&] {
                return Sample{probe(job.experiment, job.kernel), false};
              },
              leash.stop),
          difference ? std::optional(difference->message) : std::nullopt};
}

/// As on a GPU, a bad address is a fault, and an endless loop does not end.
TraceReport TracedGpu::launch(Job job, const Leash& leash) {
  const CompiledKernel parsed = withModule(job.kernel);
  if (leash.onLaunch) leash.onLaunch(true);
  TraceReport trace = traceAndAnalyse(
      job.experiment, parsed, {.allBlocks = true, .blockBudget = ~uint64_t{0}, .keepBuffers = true}, leash.stop);
  if (leash.onLaunch) leash.onLaunch(false);
  if (trace.hasError() && trace.findings[0].kind == FindingKind::OutOfBounds)
    throw KernelFault("the kernel failed: an illegal memory access was encountered");
  return trace;
}

std::vector<std::string> TracedGpu::readBack(Job job, const Leash& leash) {
  const TraceReport trace = launch(job, leash);
  std::vector<std::string> buffers;
  for (const Buffer& buffer : job.experiment.buffers) {
    std::string& bytes = buffers.emplace_back(buffer.bytes(), '\0');
    (*trace.buffers)[buffers.size() - 1].read(0, std::as_writable_bytes(std::span(bytes)));
  }
  return buffers;
}

Counters TracedGpu::count(Job job, const Leash& leash) {
  if (forbidsCounters) fail("this user may not read the GPU's counters");
  return countersOf(launch(job, leash));
}

}  // namespace warpdial::testing
