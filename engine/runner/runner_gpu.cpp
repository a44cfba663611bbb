#include "engine/runner/runner_gpu.h"

namespace warpdial::runner {
namespace {

using Task = GpuRequest::Task;

// A runner that is at work says so every few seconds.
constexpr Seconds kSilence{30};

OwnedJob copyOf(Job job) {
  OwnedJob owned{job.experiment, {}};
  const CompiledKernel& from = job.kernel;
  CompiledKernel& to = owned.kernel;
  std::tie(to.key, to.name, to.entryName, to.parameters, to.symbols, to.cubin) =
      std::tie(from.key, from.name, from.entryName, from.parameters, from.symbols, from.cubin);
  to.syncsGrid = from.syncsGrid;
  return owned;
}

}  // namespace

RunnerGpu::RunnerGpu(std::shared_ptr<Connection> connection, Profile found, std::optional<uint64_t> memoryCapBytes)
    : connection_(std::move(connection)), profile_(std::move(found)), memoryCapBytes_(memoryCapBytes) {}

GpuSurvey RunnerGpu::survey(Connection& connection, const std::stop_token& stop) {
  return connection.call<GpuSurvey>(SurveyRequest(), kSilence, stop);
}

GpuRequest RunnerGpu::requestFor(Task task, const Job* job, double limitMicroseconds) {
  if (supportCubin_.empty()) supportCubin_ = supportCubin(profile_.architecture);
  return {task,         profile_, memoryCapBytes_,  supportCubin_, job != nullptr ? copyOf(*job) : OwnedJob(),
          std::nullopt, {},       limitMicroseconds};
}

void RunnerGpu::open(const std::stop_token& stop) {
  profile_ = connection_->call<Profile>(requestFor(Task::Open, nullptr), kSilence, stop);
}

double RunnerGpu::probe(const Experiment& experiment, const CompiledKernel& kernel) {
  const Job job{experiment, kernel};
  return connection_->call<double>(requestFor(Task::Probe, &job), kSilence);
}

/// The runner has the catalogue's references, and finds this one by the kernel's file name.
CheckedRun RunnerGpu::measure(const Experiment& experiment, const CompiledKernel& kernel,
                              const Reference& /*reference*/, const MeasureOptions& options,
                              const std::stop_token& stop) {
  const Job job{experiment, kernel};
  GpuRequest request = requestFor(Task::Measure, &job);
  request.options = options;
  return connection_->call<CheckedRun>(std::move(request), kSilence, stop);
}

OwnRun RunnerGpu::measureOwn(Job job, const Job* baseline, const MeasureOptions& options, const Leash& leash) {
  GpuRequest request = requestFor(Task::MeasureOwn, &job, leash.limitMicroseconds);
  request.options = options;
  if (baseline != nullptr) request.baseline = copyOf(*baseline);
  return connection_->call<OwnRun>(std::move(request), kSilence, leash.stop);
}

std::vector<std::string> RunnerGpu::readBack(Job job, const Leash& leash) {
  return connection_->call<std::vector<std::string>>(requestFor(Task::ReadBack, &job, leash.limitMicroseconds),
                                                     kSilence, leash.stop);
}

Counters RunnerGpu::count(Job job, const Leash& leash) {
  return connection_->call<Counters>(requestFor(Task::Count, &job, leash.limitMicroseconds), kSilence, leash.stop);
}

}  // namespace warpdial::runner
