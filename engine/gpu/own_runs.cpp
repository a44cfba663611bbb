// LocalGpu's launches of users' kernels, which have no reference and may do anything.
#include "engine/base/error.h"
#include "engine/base/files.h"
#include "engine/gpu/counters.h"
#include "engine/gpu/local_gpu.h"

namespace warpdial {
namespace {

constexpr uint64_t kMostReadBytes = uint64_t{8} << 30;

template <typename Action>
auto onLeash(const Leash& leash, Action action) {
  throwIfCancelled(leash.stop);
  if (leash.onLaunch) leash.onLaunch(true);
  auto result = action();
  if (leash.onLaunch) leash.onLaunch(false);
  return result;
}

Sample launchOn(const Leash& leash, LocalGpu::Loaded& loaded, Pass pass) {
  return onLeash(leash, [&] { return loaded.launch(pass); });
}

std::vector<Output> outputsOf(const Experiment& experiment, const LocalGpu::Loaded& loaded) {
  std::vector<Output> outputs;
  outputs.reserve(experiment.buffers.size());
  for (size_t i = 0; i < experiment.buffers.size(); ++i)
    outputs.push_back({experiment.buffers[i],
                       [&loaded, i](uint64_t offset, std::span<std::byte> out) { loaded.read(i, offset, out); }});
  return outputs;
}

std::string identityOf(Job job) {
  const Launch& launch = job.experiment.launch;
  const auto scalars = bindArguments(job.experiment, job.kernel).scalars;
  std::string text = fmt::format("{} {} {} ", job.kernel.key, formatExtent(launch.grid), formatExtent(launch.block));
  text.append(reinterpret_cast<const char*>(scalars.data()), scalars.size());
  for (const Binding::Symbol& symbol : bindArguments(job.experiment, job.kernel).symbols)
    text.append(reinterpret_cast<const char*>(symbol.scalars.data()), symbol.scalars.size());
  for (const Buffer& buffer : job.experiment.buffers) {
    const FillRule& rule = buffer.rule;
    text += fmt::format("{} {} {} {} {} {};", buffer.name, kElementTypeNames[rule.type], kFillNames[rule.fill],
                        rule.count, rule.range, buffer.contents ? contentHash(*buffer.contents) : "");
  }
  return text;
}

}  // namespace

std::vector<std::string> LocalGpu::readBack(Job job, const Leash& leash) {
  if (job.experiment.bufferBytes() > kMostReadBytes)
    fail("the buffers are over the limit of {} for reading back", formatBytes(kMostReadBytes));
  Loaded loaded(*this, job.experiment, job.kernel);
  launchOn(leash, loaded, Pass::WarmUp);
  std::vector<std::string> buffers;
  for (const Output& output : outputsOf(job.experiment, loaded))
    buffers.push_back(output.buffer.readOnly ? "" : output.bytes());
  return buffers;
}

OwnRun LocalGpu::measureOwn(Job job, const Job* baseline, const MeasureOptions& options, const Leash& leash) {
  if (baseline != nullptr && identityOf(*baseline) != baselineIdentity_) {
    baselineIdentity_.clear();
    baseline_.clear();
    auto buffers = readBack(*baseline, leash);
    for (size_t i = 0; i < buffers.size(); ++i)
      baseline_.push_back(Output::holding(baseline->experiment.buffers[i], std::move(buffers[i])));
    baselineIdentity_ = identityOf(*baseline);
  }
  Loaded loaded(*this, job.experiment, job.kernel);
  launchOn(leash, loaded, Pass::WarmUp);
  OwnRun run;
  if (const auto difference =
          baseline != nullptr ? firstDifference(outputsOf(job.experiment, loaded), baseline_) : std::nullopt)
    run.difference = difference->message;
  // A kernel that works in place would otherwise be timed on its own output.
  run.time = sampleTimes(
      options,
      [&] {
        loaded.restore();
        return launchOn(leash, loaded, Pass::Timed);
      },
      leash.stop);
  return run;
}

Counters LocalGpu::count(Job job, const Leash& leash) {
  Loaded loaded(*this, job.experiment, job.kernel);
  launchOn(leash, loaded, Pass::WarmUp);
  return readCounters(
      context_, std::stoi(profile_.id), [&] { loaded.restore(); },
      [&] {
        onLeash(leash, [&] {
          loaded.launchAlone();
          return true;
        });
      });
}

}  // namespace warpdial
