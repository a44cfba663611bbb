#include "engine/measure/cpu_baseline.h"

#include <chrono>
#include <cstring>

#include "engine/base/error.h"

namespace warpdial {

CheckedRun timeOnCpu(const Experiment& experiment, const Reference& reference, const std::stop_token& stop) {
  std::vector<std::vector<std::byte>> storage;
  std::vector<std::byte*> buffers;
  for (const Buffer& buffer : experiment.buffers) {
    throwIfCancelled(stop);
    buffer.initialBytes(0, storage.emplace_back(buffer.bytes()));
    buffers.push_back(storage.back().data());
  }
  const CpuJob job(experiment, buffers);
  const auto launch = [&](Pass /*pass*/) {
    const auto start = std::chrono::steady_clock::now();
    reference.onCpu(job);
    return Sample{.microseconds =
                      std::chrono::duration<double, std::micro>(std::chrono::steady_clock::now() - start).count()};
  };
  const std::byte* output = buffers[experiment.bufferIndex(reference.buffer)];
  const auto read = [&](uint64_t offset, std::span<std::byte> out) {
    std::memcpy(out.data(), output + offset, out.size());
  };
  return checkAndTime(experiment, reference, kQuickMeasure, launch, read, stop);
}

}  // namespace warpdial
