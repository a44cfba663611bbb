#include "engine/program/gpu_watch.h"

#include "engine/program/gpu_process.h"

namespace warpdial {
namespace {

constexpr size_t kCheckedOfKernel = 4;
constexpr size_t kKeptOfKernel = 16;

Measurement measurementOf(const OpenLaunch& launch, const Profile& profile) {
  if (!launch.fault.empty()) return untimed(Status::Failed, "the kernel failed: " + launch.fault);
  if (!launch.time) return untimed(Status::NotTimed, "the GPU gave no time for it before the program ended");
  const double microseconds = launch.time->microseconds;
  Timing timing;
  timing.time = {
      .microseconds = microseconds, .lowMicroseconds = microseconds, .highMicroseconds = microseconds, .samples = 1};
  timing.device = profile.name;
  timing.basis = BytesBasis::Traced;
  timing.usefulBytes = launch.usefulBytes;
  Measurement measurement = untimed(Status::Timed, {});
  measurement.timing = std::move(timing);
  return measurement;
}

/// One note for each reason, in the order of the launches.
void noteUnchecked(ProgramRun& run) {
  constexpr size_t kMostReasons = 8;
  std::vector<std::pair<const LaunchRecord*, uint64_t>> reasons;
  for (const auto& launch : run.launches) {
    if (launch->whyUnchecked.empty() || launch->whyUnchecked == kNoChecksReason) continue;
    const auto isSame = [&](const auto& known) { return known.first->whyUnchecked == launch->whyUnchecked; };
    if (const auto known = std::ranges::find_if(reasons, isSame); known != reasons.end()) {
      ++known->second;
    } else if (reasons.size() < kMostReasons) {
      reasons.emplace_back(launch.get(), 0);
    }
  }
  for (const auto& [first, more] : reasons) {
    const std::string others = more == 0 ? "" : fmt::format(" Nor were {} more, for the same reason.", grouped(more));
    const std::string_view end = first->whyUnchecked.ends_with('.') ? "" : ".";
    run.notes.push_back(fmt::format("Launch {} was not checked: {}{}{}", first->index, first->whyUnchecked, end,
                                    more == 1 ? " Nor was one more, for the same reason." : others));
  }
}

}  // namespace

GpuWatch::GpuWatch(const ProgramRequest& request, Compiler& compiler, RunLog& log, std::string cupti,
                   std::stop_token stop)
    : request_(request),
      log_(log),
      cupti_(std::move(cupti)),
      stop_(std::move(stop)),
      code_(request.profile.architecture, compiler),
      checker_(request, log) {}

void GpuWatch::serve(const Channel& channel) {
  WatchedProcess process(*this, channel, processes_++);
  std::exception_ptr failure;
  try {
    while (auto message = channel.receive()) process.handle(protocol::decode<injection::Event>(std::move(*message)));
  } catch (const Cancelled&) {
    channel.close();
  } catch (const std::exception&) {
    channel.close();
    failure = std::current_exception();
  }
  process.end();
  checks_.waitForAll();
  if (failure) std::rethrow_exception(failure);
}

void GpuWatch::conclude(ProgramRun& run, const std::function<std::shared_ptr<Gpu>()>& openGpu,
                        const std::stop_token& stop) {
  if (processes_ == 0) {
    run.notes.emplace_back(
        "No process of the program was seen to start CUDA. One that clears its environment cannot be watched.");
  }
  noteUnchecked(run);
  if (checker_.unproven().empty() || run.ending == ProgramRun::Ending::Stopped) return;
  try {
    const std::shared_ptr<Gpu> gpu = openGpu();
    for (const UnprovenLaunch& launch : checker_.unproven()) proveOnGpu(launch, *gpu, run, stop);
  } catch (const Error& error) {
    run.notes.push_back(fmt::format("Some replays were not compared with the program's run: {}.", error.what()));
  } catch (const Cancelled&) {
    run.notes.emplace_back("Some replays were not compared with the program's run, as that was stopped.");
  }
}

/// A launch that only repeats an earlier one is most often in a loop that the program times, so it is left alone,
/// unless launches are to be kept.
GpuWatch::Choice GpuWatch::choose(const WatchedCode& code, const Launch& launch, const std::string& arguments) {
  const std::scoped_lock lock(mutex_);
  History& history = histories_[code.kernel.compiled->key + code.kernel.compiled->entryName];
  const size_t most = request_.keepsLaunches ? kKeptOfKernel : kCheckedOfKernel;
  const auto hasRoom = [&] {
    return history.captured.empty() ||
           (history.captured.size() < most && history.holds < 2 * most && capturedBytes_ < kMostKeptLaunchBytes);
  };
  std::string identity = fmt::format("{} {} {} {} {}", formatExtent(launch.grid), formatExtent(launch.block),
                                     formatExtent(launch.cluster), launch.sharedBytes, contentHash(arguments));
  if (request_.keepsLaunches) identity = std::to_string(history.holds);
  const bool captures = hasRoom() && history.captured.insert(identity).second;
  ++history.holds;
  return {.captures = captures, .holdsNext = hasRoom()};
}

std::shared_ptr<OpenLaunch> GpuWatch::open(const std::string& kernel, const Launch& launch, uint32_t site) {
  auto opened = std::make_shared<OpenLaunch>();
  opened->record.index = opened->index = log_.startLaunch(kernel, launch.grid.count());
  opened->record.kernel = kernel;
  opened->record.launch = launch;
  opened->site = site;
  nextIndex_ = opened->index + 1;
  return opened;
}

void GpuWatch::check(const std::shared_ptr<OpenLaunch>& launch, CapturedLaunch captured,
                     std::shared_ptr<const WatchedCode> code) {
  const uint64_t bytes = captured.experiment.bufferBytes();
  capturedBytes_ += bytes;
  ++launch->missingParts;
  if (request_.checks) launch->record.whyUnchecked.clear();
  log_.addNote(
      "The program was held at some launches while their data was copied. The times here leave that out, but those "
      "that the program takes itself do not.");
  checks_.add(bytes, [this, launch, captured = std::move(captured), code = std::move(code)]() mutable {
    try {
      launch->usefulBytes = checker_.check(std::move(captured), *code, launch->record, stop_);
    } catch (const Cancelled&) {
      launch->record.whyUnchecked = "the run was stopped";
    } catch (const std::exception& error) {
      launch->record.whyUnchecked = error.what();
    }
    finishPart(*launch);
  });
}

void GpuWatch::finishPart(OpenLaunch& launch) {
  if (--launch.missingParts > 0) return;
  LaunchRecord& record = launch.record;
  record.measurement = measurementOf(launch, request_.profile);
  if (launch.time) {
    record.stream = launch.time->stream;
    record.startMicroseconds = launch.time->startMicroseconds;
  }
  if (!launch.fault.empty()) record.verdict = LaunchVerdict::Errors;

  log_.addLaunch(std::move(record), launch.site);
}

}  // namespace warpdial
