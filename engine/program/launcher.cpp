#include "engine/program/launcher.h"

#include <cstring>

#include "engine/analysis/launch_trace.h"
#include "engine/base/error.h"
#include "engine/compile/kernel_names.h"
#include "engine/program/examining.h"
#include "engine/program/refusals.h"

namespace warpdial {
namespace {

using Ending = ProgramRun::Ending;

/// Handles lie among the program's addresses, where no allocation does, so that one can be told in any data.
constexpr uint64_t kFirstTextureHandle = kFirstProgramAddress + kProgramAddressBytes - kGranuleBytes * 64;

protocol::Status statusAfter(const TraceReport& report) {
  if (!report.fatalFault) return protocol::Status::Success;
  switch (*report.fatalFault) {
    case FatalFault::IllegalAddress: return protocol::Status::IllegalAddress;
    case FatalFault::Misaligned: return protocol::Status::MisalignedAddress;
    case FatalFault::Trap: break;
  }
  if (report.printed.find("Assertion `") != std::string::npos) return protocol::Status::Assert;
  return protocol::Status::LaunchFailure;
}

/// A script's parameters have names and types that their PTX does not show.
std::vector<Parameter> withHints(std::vector<Parameter> parameters, const std::vector<protocol::ParameterHint>& hints) {
  for (size_t i = 0; i < std::min(parameters.size(), hints.size()); ++i) {
    parameters[i].name = hints[i].name;
    if (const auto element = hints[i].element)
      std::tie(parameters[i].kind, parameters[i].element) = std::pair(Parameter::Kind::Pointer, *element);
  }
  return parameters;
}

/// The buffers are in the order of their addresses.
size_t indexOf(const Experiment& experiment, uint64_t address) {
  return std::ranges::lower_bound(experiment.buffers, address, {}, &Buffer::recordedAddress) -
         experiment.buffers.begin();
}

/// Launches run one at a time here, while the host waits. On a GPU, what a kernel waits for may yet come from either.
void excuseWaits(TraceReport& report) {
  for (Finding& finding : report.findings) {
    if (finding.kind != FindingKind::Hang || finding.space != Space::Global) continue;
    finding.kind = FindingKind::Incomplete;
    finding.message += " On a GPU, the host or a kernel in another stream might still change it.";
    report.unfollowed = "it waits for something outside itself, and Warpdial runs nothing beside a kernel";
  }
}

/// The program cannot go on from a launch that did not reach its end.
void endIfUnfinished(const TraceReport& report, const LaunchRecord& record, RunLog& log) {
  const std::string where = fmt::format("was stopped at launch {} ({})", record.index, briefKernelName(record.kernel));
  if (!report.unfollowed.empty()) {
    log.requestEnd(Ending::Lacking, fmt::format("{}: {}", where, report.unfollowed));
  } else if (std::ranges::count(report.findings, FindingKind::Hang, &Finding::kind) > 0) {
    log.requestEnd(Ending::Stopped, where + ", which would never end");
  } else if (report.truncated) {
    log.requestEnd(Ending::Stopped,
                   fmt::format("{}: a block had not ended after {} warp instructions, and may never end", where,
                               grouped(kMostBlockWork)));
  }
}

}  // namespace

uint64_t Launcher::answer(const protocol::CreateTexture& call) {
  const Allocation* holder = allocations_.near(call.address);
  if (holder == nullptr || holder->buffer.freed || call.address - holder->address() >= holder->bytes()) return 0;
  TextureLayout layout = call.layout;
  layout.offset = call.address - holder->address();
  const double rows = static_cast<double>(layout.extent[1]) * layout.extent[2];
  const double rowBytes = static_cast<double>(layout.extent[0]) * layout.channels * elementBytes(layout.type);
  if ((rows - 1) * static_cast<double>(layout.rowBytes) + rowBytes >
      static_cast<double>(holder->bytes() - layout.offset))
    return 0;
  const uint64_t handle = kFirstTextureHandle + textureCount_++;
  textures_[handle] = {.allocation = holder->address(), .value = {.linear = call.linear, .layout = layout}};
  return handle;
}

protocol::Done Launcher::answer(const protocol::DestroyTexture& call) {
  textures_.erase(call.handle);
  return {};
}

protocol::Outcome Launcher::answer(const protocol::SetHeapBytes& call) {
  if (heap_) return {.status = protocol::Status::InvalidValue};
  heapBytes_ = call.bytes;
  return {};
}

void Launcher::prepare(const CompiledKernel& kernel) {
  if (heap_ || !prepared_.insert(&kernel).second || !kernel.module.reachableFrom(kernel.entryName).contains("malloc"))
    return;
  Allocation* room = allocations_.reserve(trace::Heap::kReachBytes);
  if (room == nullptr) fail("there is no room for the heap that {} needs for malloc", kernel.name);
  room->buffer.name = trace::kHeapName;
  heap_ = std::make_shared<trace::Heap>(room->address(), heapBytes_.value_or(trace::Heap::kDefaultBytes));
}

/// It has every allocation, since a kernel may follow pointers to any of them.
Experiment Launcher::experimentOf(const protocol::RunKernel& call, const ProgramKernel& kernel) {
  Experiment experiment;
  experiment.keepsAddresses = true;
  experiment.modules = {kernel.module};
  experiment.buffers.reserve(allocations_.all().size());
  for (const auto& [address, allocation] : allocations_.all()) {
    Buffer& buffer = experiment.buffers.emplace_back(allocation.buffer);
    if (buffer.module != call.shape.module) buffer.place = Place::Device;
    buffer.module = 0;
  }
  for (const auto& [handle, texture] : textures_) {
    const size_t buffer = indexOf(experiment, texture.allocation);
    if (buffer == experiment.buffers.size() || experiment.buffers[buffer].recordedAddress != texture.allocation)
      continue;
    experiment.textures.emplace(handle, texture.value).first->second.buffer = buffer;
  }

  std::vector<Allocation*> given;
  const auto bufferAt = [&](uint64_t offset) -> std::optional<size_t> {
    uint64_t address = 0;
    if (offset + sizeof address > call.arguments.size()) return std::nullopt;
    std::memcpy(&address, &call.arguments[offset], sizeof address);
    if (const auto texture = textures_.find(address); texture != textures_.end()) address = texture->second.allocation;
    Allocation* allocation = allocations_.near(address);
    if (allocation == nullptr || allocation->isCudas) return std::nullopt;
    given.push_back(allocation);
    return indexOf(experiment, allocation->address());
  };
  nameBuffers(withHints(kernel.compiled->parameters, call.hints), experiment.buffers, bufferAt);
  // A library's names for the program's arrays would only mislead in the findings of later calls.
  if (isLibraryKernel(kernel.compiled->name)) given.clear();
  for (Allocation* allocation : given) {
    const Buffer& named = experiment.buffers[indexOf(experiment, allocation->address())];
    std::tie(allocation->buffer.name, allocation->buffer.rule) = std::tie(named.name, named.rule);
    allocation->hasName = true;
  }

  const auto bytes = std::as_bytes(std::span(call.arguments));
  LaunchStep step{.kernel = kernel.name, .launch = launchOf(call.shape)};
  step.arguments = ArgumentBytes{.bytes = {bytes.begin(), bytes.end()}};
  experiment.steps.emplace_back(std::move(step));
  return experiment;
}

void Launcher::keep(const protocol::RunKernel& call, const Plan& plan, LaunchRecord& record) {
  std::vector<size_t> variables;
  for (const Allocation* variable : variables_.of(call.shape.module, *plan.kernel))
    variables.push_back(indexOf(plan.experiment, variable->address()));
  record.kept = keeper_.keep(plan, variables, record);
  if (!record.kept) return;
  record.kept->knobs = {call.knobs.begin(), call.knobs.end()};
  for (const protocol::Variant& variant : call.variants) {
    const ProgramKernel& other = code_.kernel(variant.shape.module, variant.shape.kernel, log_.stopToken());
    RecordedVariant& kept = record.kept->variants.emplace_back();
    kept.knobs = {variant.knobs.begin(), variant.knobs.end()};
    kept.module = other.module;
    kept.launch = launchOf(variant.shape);
    kept.kernel = other.name;
  }
}

void Launcher::writeBack(const trace::DeviceMemory& memory) {
  size_t index = 0;
  for (auto& [address, allocation] : allocations_.all()) {
    memory.global(index).writeBack();
    if (const trace::UnwrittenBytes* unwritten = memory.unwritten(index++))
      allocation.buffer.unwritten = unwritten->ranges();
  }
}

protocol::Outcome Launcher::answer(const protocol::RunKernel& call) {
  const std::stop_token stop = log_.stopToken();
  const ProgramKernel& kernel = code_.kernel(call.shape.module, call.shape.kernel, stop);
  const CompiledKernel& compiled = *kernel.compiled;
  if (const auto refusal = refusalOf(call, compiled, request_.profile)) {
    if (!call.onlyEstimates)
      log_.addRefusedLaunch(call.site, fmt::format("{} did not run, because {}.", compiled.name, refusal->reason));
    return {.status = refusal->status};
  }
  prepare(compiled);
  variables_.of(call.shape.module, compiled);
  Plan plan = planOfLaunch(experimentOf(call, kernel), kernel, request_.profile);
  plan.settings.knobs = {call.knobs.begin(), call.knobs.end()};
  if (call.onlyEstimates) return {.microseconds = clockMicroseconds(modelledTime(plan, stop), plan.profile, 0)};

  LaunchRecord record{.kernel = compiled.name,
                      .file = kernel.path,
                      .launch = plan.launch(),
                      .stream = call.queued.stream,
                      .startMicroseconds = call.queued.startMicroseconds};
  record.index = log_.startLaunch(record.kernel, record.launch.grid.count());
  trace::DeviceMemory memory(plan.job());
  memory.keepAllWrites();
  if (heap_) memory.shareHeap(heap_);
  // Writing in place is quicker, but leaves nothing of the memory as it was.
  const bool inPlace = !request_.checks && !times_.mayTrace(plan) && !log_.mayKeep(record, 0);
  for (size_t i = 0; inPlace && i < memory.globalCount(); ++i) memory.global(i).useInPlace();

  const TraceOptions options{.allBlocks = true,
                             .blockBudget = kMostBlockWork,
                             .allowsUntraceable = true,
                             .checksGlobalMemory = request_.checks,
                             .finishedBlocks = &log_.finishedBlocks(),
                             .onlyComputes = !request_.checks};
  TraceReport report;
  try {
    report = LaunchTrace(memory, plan.job(), 0, options, stop).run();
  } catch (const Cancelled&) {
    record.whyUnchecked = "the program was stopped during this launch";
    record.measurement = untimed(Status::NotTimed, record.whyUnchecked);
    if (!inPlace) keep(call, plan, record);
    log_.addLaunch(std::move(record), call.site);
    throw;
  }
  const auto isPinned = [](const auto& entry) { return entry.second.kind == protocol::MemoryKind::Pinned; };
  if (call.queued.stream != 0 || std::ranges::any_of(allocations_.all(), isPinned)) excuseWaits(report);
  std::ranges::stable_sort(report.findings, {}, &Finding::severity);
  summariseLaunch(plan, report, record);
  if (!request_.checks) {
    record.whyUnchecked = "it was only computed";
    record.verdict = std::min(record.verdict, LaunchVerdict::Incomplete);
  }

  const bool ended = !report.truncated && report.unfollowed.empty();
  record.measurement = untimed(Status::NotTimed, "the launch did not reach its end");
  if (ended) record.measurement = times_.estimate(plan, report.work, !inPlace, stop);
  if (!inPlace) keep(call, plan, record);
  writeBack(memory);

  if (report.printed.size() >= kMaxPrintedBytes)
    log_.addNote(fmt::format("A launch's printf is cut off after {}, as a GPU's is when its buffer is full.",
                             formatBytes(kMaxPrintedBytes)));
  protocol::Outcome outcome{.status = statusAfter(report),
                            .microseconds = clockMicroseconds(record.measurement, plan.profile, report.work)};
  outcome.bytes = std::move(report.printed);
  if (outcome.status == protocol::Status::Success) endIfUnfinished(report, record, log_);
  log_.addLaunch(std::move(record), call.site);
  return outcome;
}

}  // namespace warpdial
