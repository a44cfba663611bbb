// The explorer's answers about what a kernel computed, and about the hardware's counters.
#include "engine/base/error.h"
#include "engine/experiment/npy.h"
#include "engine/explore/explorer.h"
#include "engine/propose/open_file.h"

namespace warpdial {
namespace {

constexpr uint64_t kTraceBudget = 200'000'000;
constexpr uint64_t kMostBytes = 256 << 20;

std::vector<Output> outputsFor(const Plan& plan, Gpu* gpu, const Leash& leash) {
  if (plan.experiment.bufferBytes() > kMostBytes)
    fail("the buffers are over {}. Make the launch smaller to see them here", formatBytes(kMostBytes));
  if (gpu != nullptr) return computeOutputs(plan, gpu, leash);
  auto outputs = outputsWithin(plan, kTraceBudget, leash.stop);
  if (!outputs)
    fail("the whole grid cannot be traced in a few seconds. Make the launch smaller to see the buffers with no GPU");
  return std::move(*outputs);
}

void compute(const Plan& plan, const Yardstick& yardstick, Meter& meter, Compiler& compiler,
             const std::stop_token& stop, Computed& computed) {
  Gpu* gpu = meter.device().guarded.get();
  const Leash leash = meter.leash({}, stop);
  computed.outputs = outputsFor(plan, gpu, leash);
  computed.origin = gpu != nullptr ? "Computed by the " + plan.profile.name : "Computed by tracing the whole grid";
  if (!yardstick.file.empty()) {
    NpyArray array = readNpy(yardstick.file);
    const Buffer wanted{yardstick.buffer, {array.type, Fill::Zeros, array.count()}};
    computed.difference = firstDifference(computed.outputs[plan.experiment.bufferIndex(yardstick.buffer)],
                                          Output::holding(wanted, std::move(array.bytes)));
  } else if (const auto& file = plan.manifest->file; file && !yardstick.kernel.empty()) {
    FileRequest other = file->request;
    other.program.kernel = yardstick.kernel;
    computed.difference =
        firstDifference(computed.outputs, outputsFor(counterpartOf(plan, other, compiler, stop), gpu, leash));
  } else {
    return;
  }
  const std::string name =
      yardstick.file.empty() ? yardstick.kernel : std::filesystem::path(yardstick.file).filename().string();
  const auto& difference = computed.difference;
  computed.verdict =
      difference ? fmt::format("Against {}: {}. {}", name, difference->message, blame(plan, *difference, stop).sentence)
                 : fmt::format("The same as {}.", name);
}

}  // namespace

void Explorer::inspect(const Task& task, const std::stop_token& stop) {
  if (task.request.validate) {
    Validation validation;
    try {
      validation = validate(task.plan, task.meter->device().guarded.get(), task.meter->leash({}, stop));
    } catch (const Error& error) {
      validation.problem = error.what();
    }
    listener_({task.generation, validation});
  }
  if (const auto& yardstick = task.request.outputs) {
    Computed computed;
    try {
      compute(task.plan, *yardstick, *task.meter, compiler_, stop, computed);
    } catch (const Error& error) {
      computed.verdict = error.what();
    }
    listener_({task.generation, computed});
  }
}

}  // namespace warpdial
