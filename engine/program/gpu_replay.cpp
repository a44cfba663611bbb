#include "engine/program/gpu_replay.h"

#include <cstring>

#include "engine/experiment/tensor_map.h"
#include "engine/program/examining.h"
#include "engine/program/gpu_pieces.h"

namespace warpdial {
namespace {

/// A replay has its buffers elsewhere, so the addresses in the program's output are replaced by what the replay has
/// there.
void excuseAddresses(std::string& wanted, const std::string& got, const std::vector<Buffer>& buffers) {
  std::map<uint64_t, uint64_t> startsByEnd;
  for (const Buffer& buffer : buffers) {
    if (buffer.recordedAddress != 0) startsByEnd[buffer.recordedAddress + buffer.bytes()] = buffer.recordedAddress;
  }
  uint64_t word = 0;
  for (size_t at = 0; at + sizeof word <= std::min(wanted.size(), got.size()); at += sizeof word) {
    std::memcpy(&word, &wanted[at], sizeof word);
    const auto holder = startsByEnd.lower_bound(word);
    if (holder != startsByEnd.end() && holder->second <= word) std::memcpy(&wanted[at], &got[at], sizeof word);
  }
}

bool holdsOwnTensorMap(std::string_view data, size_t at) {
  const auto bytes = std::as_bytes(std::span(data)).subspan(at).first<TensorMap::kBytes>();
  return hasTensorMapLayout(bytes) && whyIllegal(decodeTensorMap(bytes)).empty();
}

/// The same map has one layout on the GPU, and another on the tracer.
void excuseTensorMaps(std::string& wanted, const std::string& got) {
  constexpr size_t kMapAlignment = 64;
  for (size_t at = 0; at + TensorMap::kBytes <= std::min(wanted.size(), got.size()); at += kMapAlignment) {
    if (wanted.compare(at, TensorMap::kBytes, got, at, TensorMap::kBytes) == 0) continue;
    if (holdsOwnTensorMap(wanted, at) || holdsOwnTensorMap(got, at))
      wanted.replace(at, TensorMap::kBytes, got, at, TensorMap::kBytes);
  }
}

/// A replay that faults, or does not end, differs too.
std::optional<Difference> differenceOnGpu(const CapturedLaunch& captured, const WatchedCode& code, Gpu& gpu,
                                          const LaunchLimit& limit) {
  const Experiment experiment = namedExperiment(captured, code);
  const StepKernels kernels{code.kernel.compiled};
  std::vector<std::string> buffers;
  try {
    buffers = gpu.readBack({.experiment = experiment, .kernels = kernels}, limit);
  } catch (const Error& error) {
    return Difference{.message = error.what()};
  }
  std::vector<Output> outputs;
  outputs.reserve(buffers.size());
  for (size_t i = 0; i < buffers.size(); ++i)
    outputs.push_back(Output::holding(experiment.buffers.at(i), std::move(buffers[i])));
  return differenceFromProgram(outputs, captured);
}

}  // namespace

Experiment namedExperiment(const CapturedLaunch& captured, const WatchedCode& code) {
  Experiment experiment = captured.experiment;
  const std::vector<Pointer>& pointers = std::get<ArgumentBytes>(experiment.shown().arguments).pointers;
  nameBuffers(code.parameters, experiment.buffers, [&](uint64_t offset) -> std::optional<size_t> {
    const auto pointer = std::ranges::find(pointers, offset, &Pointer::at);
    if (pointer == pointers.end()) return std::nullopt;
    return pointer->target.buffer;
  });
  return experiment;
}

/// What `malloc` gives a kernel is another address in every run.
bool isComparable(const CapturedLaunch& captured, const WatchedCode& code) {
  const CompiledKernel& kernel = *code.kernel.compiled;
  return captured.outputs && !kernel.module.reachableFrom(kernel.entryName).contains("malloc");
}

std::optional<Difference> differenceFromProgram(const std::vector<Output>& replayed, const CapturedLaunch& captured) {
  const std::vector<Buffer>& buffers = captured.experiment.buffers;
  const std::map<size_t, std::string>& changed = captured.outputs.value();
  for (size_t i = 0; i < buffers.size(); ++i) {
    const std::string& left = changed.contains(i) ? changed.at(i) : buffers[i].contents->bytes;
    const std::string got = replayed.at(i).bytes();
    if (got == left) continue;
    std::string wanted = left;
    excuseTensorMaps(wanted, got);
    excuseAddresses(wanted, got, buffers);
    if (auto difference = firstDifference(replayed[i], Output::holding(replayed[i].buffer, std::move(wanted))))
      return difference;
  }
  return std::nullopt;
}

std::string describeDifference(const LaunchRecord& launch, std::string_view where, const Difference& difference) {
  return fmt::format(
      "On {}, the replay of launch {} ({}) differs from the program's own run: {}. The result may depend on the order "
      "of atomics, on rounding or on a clock, or other work wrote to that memory meanwhile.",
      where, launch.index, launch.kernel, difference.message);
}

void proveOnGpu(const UnprovenLaunch& launch, Gpu& gpu, ProgramRun& run, const std::stop_token& stop) {
  const auto listed = std::ranges::find(run.launches, launch.index, &LaunchRecord::index);
  if (listed == run.launches.end() || !(*listed)->measurement.timing) return;
  LaunchRecord record = **listed;
  // A first launch also loads the code.
  const LaunchLimit limit{.microseconds = 2e6 + 10 * record.measurement.timing.value().time.microseconds, .stop = stop};
  const std::optional<CapturedLaunch> pieces = cutAtArguments(launch.captured);
  if (pieces && !differenceOnGpu(*pieces, launch.code, gpu, limit)) {
    record.kept = recordRun(namedExperiment(*pieces, launch.code));
    *listed = std::make_shared<const LaunchRecord>(std::move(record));
  } else if (const auto difference = differenceOnGpu(launch.captured, launch.code, gpu, limit)) {
    run.notes.push_back(describeDifference(record, "the GPU", *difference));
  }
}

}  // namespace warpdial
