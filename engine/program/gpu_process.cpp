#include "engine/program/gpu_process.h"

#include "engine/platform/system.h"
#include "engine/program/gpu_failures.h"

#include <ranges>

namespace warpdial {
namespace {

constexpr double kWaitSeconds = 10;
constexpr double kWaitSecondsForChosen = 60;

/// The GPU's times come at most some thousand launches late. These many are left only if they do not come at all.
constexpr size_t kMostRunningLaunches = 200'000;

std::string plainKernelName(const std::string& entry) {
  ptx::Function function;
  function.name = entry;
  return kernelName(function);
}

}  // namespace

void WatchedProcess::handle(const injection::Event& event) {
  std::visit([this](const auto& one) { this->on(one); }, event);
}

void WatchedProcess::on(const injection::Hello& hello) {
  if (hello.version != injection::kVersion) fail("libwarpdial-capture.so is of another version of Warpdial");
  poolsMemory_ = hello.poolsMemory;
  const bool holds = request_.checks || request_.keepsLaunches || !request_.chosenLaunches.empty();
  channel_.send(protocol::encode(injection::Welcome{.cupti = watch_.cupti_, .holds = holds}));
}

void WatchedProcess::on(const injection::CannotWatch& event) {
  fail(
      "the program cannot be watched on the GPU: {}. That needs CUPTI, which 'warpdial doctor --install' fetches, and "
      "no other profiler may be using it",
      event.why);
}

void WatchedProcess::on(const injection::AddSite& event) {
  sites_.push_back({.number = log_.addSite(event.site), .function = event.site.function});
}

void WatchedProcess::on(const injection::AddKernel& event) {
  kernels_.push_back({.entry = event.name, .name = plainKernelName(event.name)});
}

void WatchedProcess::on(const injection::Launching& event) {
  held_ = {};
  const bool holdsNext = hold(kernels_.at(event.kernel), launchOf(event.shape));
  const injection::Resume resume{.holdsAfter = held_.captured.has_value(), .holdsNext = holdsNext};
  channel_.send(protocol::encode(injection::Query(resume)));
}

/// Returns whether the kernel's next launch is wanted too.
bool WatchedProcess::hold(Kernel& kernel, const Launch& launch) {
  const std::set<uint64_t>& chosen = request_.chosenLaunches;
  const bool isChosen = chosen.contains(watch_.nextIndex_);
  GpuWatch::Choice choice{.captures = isChosen, .holdsNext = !chosen.empty() && watch_.nextIndex_ <= *chosen.rbegin()};
  if (!chosen.empty() && !isChosen) return choice.holdsNext;
  findCode(kernel, isChosen);
  if (!kernel.code) return choice.holdsNext;
  try {
    injection::ReadArguments query;
    std::ranges::transform(kernel.code->parameters, std::back_inserter(query.offsets), &Parameter::offset);
    const auto arguments = askProgram(channel_, std::move(query));
    if (!arguments) fail("the driver is older than release 550, and does not give a kernel's parameters");
    if (!isChosen) choice = watch_.choose(*kernel.code, launch, *arguments);
    if (!choice.captures) return choice.holdsNext;
    if (const auto problem = waitForStream()) fail("it was not captured, as the work before it {}", *problem);
    held_.captured = captureLaunch(channel_, *kernel.code, launch, *arguments, poolsMemory_);
  } catch (const Error& error) {
    held_.whyNot = error.what();
    // The kernel's other launches would most likely cost as much, and fail alike.
    return isChosen && choice.holdsNext;
  }
  return choice.holdsNext;
}

void WatchedProcess::findCode(Kernel& kernel, bool isChosen) {
  if (kernel.code || !kernel.whyNoCode.empty()) return;
  const injection::CodeOrigin origin = askProgram(channel_, injection::DescribeCode());
  try {
    kernel.code = std::make_shared<const WatchedCode>(watch_.code_.find(origin, kernel.entry, isChosen, watch_.stop_));
  } catch (const Cancelled&) {
    throw;
  } catch (const std::exception& error) {
    // A template's name may fill a page, and the launch has it anyway.
    kernel.whyNoCode = replaceAll(error.what(), "PTX of " + demangle(kernel.entry), "PTX of it");
  }
}

/// Returns what became of the work, unless it has ended well.
std::optional<std::string> WatchedProcess::waitForStream() {
  const double seconds = request_.chosenLaunches.empty() ? kWaitSeconds : kWaitSecondsForChosen;
  const injection::Waited waited = askProgram(channel_, injection::Wait{.seconds = seconds});
  if (waited.isIdle) return std::nullopt;
  if (waited.error.code == 0) return fmt::format("had not ended after {} seconds", seconds);
  if (injection::isKernelFault(waited.error.code) && !fault_) fault_ = {.error = waited.error};
  return "failed: " + waited.error.text;
}

std::string WatchedProcess::whyUncaptured(const Kernel& kernel) const {
  if (!held_.whyNot.empty()) return held_.whyNot;
  if (!kernel.whyNoCode.empty()) return kernel.whyNoCode;
  if (!request_.checks) return kNoChecksReason;
  if (!request_.chosenLaunches.empty()) return "it is not one of the launches that --launch names";
  return "on a GPU only the first launches of each kernel are checked, unless --launch names others";
}

void WatchedProcess::on(const injection::Launched& event) {
  const Kernel& kernel = kernels_.at(event.kernel);
  const auto launch = watch_.open(kernel.name, launchOf(event.shape), sites_.at(event.site).number);
  if (kernel.code) launch->record.file = kernel.code->kernel.path;
  launch->record.whyUnchecked = whyUncaptured(kernel);
  await(event.correlation, launch);
  Held held = std::exchange(held_, {});
  if (event.hasFaulted) faulted_ = launch;
  if (!event.isHeld) return;
  try {
    if (held.captured && !waitForStream()) captureOutputs(channel_, *held.captured);
    if (fault_ && !faulted_) faulted_ = launch;
  } catch (const Error& error) {
    log_.addNote(
        fmt::format("The output of launch {} was not compared with its replay: {}.", launch->index, error.what()));
  } catch (const Cancelled&) {
    channel_.close();  // The process has ended, and what was captured can still be checked.
  }
  // The check is queued first: where too many are waiting, the program is held, and that time is left out.
  if (held.captured) watch_.check(launch, std::move(*held.captured), kernel.code);
  channel_.send(protocol::encode(injection::Query(injection::Resume())));
}

void WatchedProcess::await(uint32_t correlation, std::shared_ptr<OpenLaunch> launch) {
  if (running_.size() == kMostRunningLaunches) watch_.finishPart(*running_.extract(running_.begin()).mapped());
  running_.emplace(correlation, std::move(launch));
}

/// Its kernel and its shape are known once it has run.
std::shared_ptr<OpenLaunch> WatchedProcess::openInGraph(uint32_t site) {
  auto launch = watch_.open("(a graph's kernel)", {}, site);
  launch->record.whyUnchecked =
      request_.checks ? "it ran inside a graph, where its data cannot be copied" : kNoChecksReason;
  return launch;
}

void WatchedProcess::on(const injection::GraphLaunched& event) {
  for (uint32_t i = 0; i < event.kernels; ++i) await(event.correlation, openInGraph(sites_.at(event.site).number));
}

void WatchedProcess::on(const injection::LaunchRefused& event) {
  held_ = {};
  if (fault_) return;
  log_.addRefusedLaunch(sites_.at(event.site).number,
                        describeRefusal(event, plainKernelName(event.kernel), request_.profile));
}

void WatchedProcess::on(const injection::ErrorWasSeen& /*event*/) { log_.noteErrorWasSeen(); }

void WatchedProcess::on(const injection::CallFailed& event) {
  const Site& site = sites_.at(event.site);
  if (injection::isKernelFault(event.error.code)) {
    fault_ = {.error = event.error, .site = site.number};
  } else {
    addFailedCall(log_, site.number, site.function, event.error);
  }
}

void WatchedProcess::on(const injection::Finished& event) {
  std::vector<injection::Work> all = event.work;
  // What has not finished keeps its order, after all that has.
  std::ranges::stable_sort(all, {},
                           [](const injection::Work& work) { return work.end == 0 ? UINT64_MAX : work.start; });
  for (const injection::Work& work : all) {
    if (work.kind == injection::Work::Kind::Kernel) {
      finishKernel(work);
      continue;
    }
    const PlacedWork placed = watch_.timeline_.place(work, number_);
    log_.addTransfer({.kind = static_cast<TransferRecord::Kind>(work.kind),
                      .bytes = work.bytes,
                      .stream = placed.stream,
                      .startMicroseconds = placed.startMicroseconds,
                      .microseconds = placed.microseconds});
  }
}

void WatchedProcess::finishKernel(const injection::Work& work) {
  std::shared_ptr<OpenLaunch> launch;
  if (const auto first = running_.lower_bound(work.correlation);
      first != running_.end() && first->first == work.correlation)
    launch = std::move(running_.extract(first).mapped());
  if (!work.kernel.empty()) {
    if (!launch) launch = openInGraph(0);
    std::string& name = graphNames_[work.kernel];
    if (name.empty()) name = plainKernelName(work.kernel);
    launch->record.kernel = name;
    launch->record.launch = launchOf(work.shape);
  }
  if (!launch) return;
  if (work.end == 0 && unfinished_.size() < kMostRunningLaunches) {
    unfinished_.emplace_back(std::move(launch), work.stream);
    return;
  }
  if (work.end != 0) launch->time = watch_.timeline_.place(work, number_);
  watch_.finishPart(*launch);
}

void WatchedProcess::on(const injection::Paused& event) { watch_.timeline_.addPause(event); }

/// The GPU does not say which kernel faulted. It is one of those with no time, and certain only if that one was alone,
/// or was waited for while no other stream had work.
void WatchedProcess::reportFault(const Fault& fault) {
  std::map<uint64_t, std::shared_ptr<OpenLaunch>> suspects;
  std::set<uint32_t> streams;
  for (const auto& [launch, stream] : unfinished_) {
    suspects[launch->index] = launch;
    streams.insert(stream);
  }
  for (const auto& [correlation, launch] : running_) suspects[launch->index] = launch;
  if (faulted_ && suspects.contains(faulted_->index) && streams.size() <= 1) suspects = {{faulted_->index, faulted_}};

  const FindingKind kind = kindOfFault(fault.error);
  if (suspects.empty()) {
    log_.addFinding(fault.site, kind, fmt::format("A kernel failed on the GPU: {}.", fault.error.text));
    return;
  }
  OpenLaunch& first = *suspects.begin()->second;
  std::string subject = fmt::format("Launch {}", first.index);
  std::string advice;
  if (suspects.size() > 1) {
    subject = fmt::format("One of launches {} to {}", first.index, suspects.rbegin()->first);
    advice = " To learn which, run again with CUDA_LAUNCH_BLOCKING=1 in the environment.";
  } else {
    first.fault = fault.error.text;
    if (first.record.whyUnchecked.find("--launch") != std::string::npos)
      advice = fmt::format(" To find the line, run again with --save FILE --launch {}.", first.index);
  }
  const auto all = [&](const auto& test) { return std::ranges::all_of(std::views::values(suspects), test); };
  if (all([&](const auto& one) { return one->record.kernel == first.record.kernel; }))
    subject += fmt::format(" ({})", first.record.kernel);
  const bool hasOneSite = first.site != 0 && all([&](const auto& one) { return one->site == first.site; });
  log_.addFinding(
      hasOneSite ? first.site : fault.site, kind,
      fmt::format("{} failed on the GPU: {}. Every later call fails too.{}", subject, fault.error.text, advice));
}

void WatchedProcess::end() {
  if (fault_) {
    watch_.checks_.waitForAll();
    reportFault(*fault_);
  }
  for (const auto& [launch, stream] : std::exchange(unfinished_, {})) watch_.finishPart(*launch);
  for (const auto& [correlation, launch] : std::exchange(running_, {})) watch_.finishPart(*launch);
}

}  // namespace warpdial
