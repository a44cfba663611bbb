#include "engine/program/gpu_check.h"

#include <cstring>

#include "engine/program/examining.h"
#include "engine/program/gpu_pieces.h"
#include "engine/verify/kernel_outputs.h"

namespace warpdial {
namespace {

// In warp instructions. A larger grid, and every grid once the run has used its share, is only sampled.
constexpr uint64_t kWorkForGrid = 100'000'000;
constexpr uint64_t kWorkForRun = 1'000'000'000;

/// What the GPU would not have survived. After a launch that ended well, it shows that the capture lacks something:
/// memory from `malloc` in an earlier kernel, a function's address, a flag that another kernel sets.
bool isFatalOnGpu(const Finding& finding) {
  const bool isWild = finding.kind == FindingKind::OutOfBounds && finding.region == kNoRegion &&
                      finding.space.value_or(Space::Global) == Space::Global;
  return isWild || finding.kind == FindingKind::HostPointer || finding.kind == FindingKind::Trap ||
         finding.kind == FindingKind::Hang;
}

/// A replay has its buffers elsewhere, so the addresses in the GPU's output are replaced by what the replay has there.
void excuseAddresses(std::string& wanted, const std::string& got, const std::vector<Buffer>& buffers) {
  std::map<uint64_t, uint64_t> startsByEnd;
  for (const Buffer& buffer : buffers) {
    if (buffer.recordedAddress != 0) startsByEnd[buffer.recordedAddress + buffer.bytes()] = buffer.recordedAddress;
  }
  uint64_t word = 0;
  for (size_t at = 0; at + sizeof word <= wanted.size(); at += sizeof word) {
    std::memcpy(&word, &wanted[at], sizeof word);
    const auto holder = startsByEnd.lower_bound(word);
    if (holder != startsByEnd.end() && holder->second <= word) std::memcpy(&wanted[at], &got[at], sizeof word);
  }
}

std::optional<Difference> differenceFromGpu(const std::vector<Output>& replayed, const std::vector<Buffer>& buffers,
                                            const std::map<size_t, std::string>& changed) {
  for (size_t i = 0; i < replayed.size(); ++i) {
    const std::string& onGpu = changed.contains(i) ? changed.at(i) : buffers[i].contents->bytes;
    const std::string got = replayed[i].bytes();
    if (got == onGpu) continue;
    std::string wanted = onGpu;
    excuseAddresses(wanted, got, buffers);
    if (auto difference = firstDifference(replayed[i], Output::holding(buffers[i], std::move(wanted))))
      return difference;
  }
  return std::nullopt;
}

void nameByParameters(Experiment& experiment, const WatchedCode& code) {
  const std::vector<Pointer>& pointers = std::get<ArgumentBytes>(experiment.shown().arguments).pointers;
  nameBuffers(code.parameters, experiment.buffers, [&](uint64_t offset) -> std::optional<size_t> {
    const auto pointer = std::ranges::find(pointers, offset, &Pointer::at);
    if (pointer == pointers.end()) return std::nullopt;
    return pointer->target.buffer;
  });
}

}  // namespace

struct CaptureChecker::Replay {
  Experiment experiment{};
  LaunchRecord record{};
  uint64_t usefulBytes = 0;
  bool gpuEnded = false;
  bool wasCompared = false;
  std::optional<Difference> difference{};

  bool has(FindingKind kind) const { return std::ranges::count(record.findings, kind, &Finding::kind) > 0; }
};

CaptureChecker::Replay CaptureChecker::replay(CapturedLaunch captured, const WatchedCode& code, LaunchRecord record,
                                              const std::stop_token& stop) {
  nameByParameters(captured.experiment, code);
  const Plan plan = planOfLaunch(captured.experiment, code.kernel, request_.profile);
  const bool isChosen = request_.chosenLaunches.contains(record.index);
  const bool isWhole = (isChosen || work_ < kWorkForRun) && fitsBudget(plan, kWorkForGrid, stop);
  const TraceOptions options{.allBlocks = isWhole,
                             .stopsWhenCutShort = true,
                             .allowsUntraceable = true,
                             .keepBuffers = isWhole && captured.outputs,
                             .totalBudget = 2 * kWorkForGrid};
  const TraceReport report = examineLaunch(plan, options, record, stop);
  work_ += report.work;
  Replay replay;
  if (!report.truncated && report.unfollowed.empty()) {
    const Footprint footprint = footprintOf(report, plan.launch());
    replay.usefulBytes = footprint.loadedBytes + footprint.storedBytes;
  }
  replay.gpuEnded = captured.outputs.has_value();
  replay.wasCompared = report.memory && !report.truncated;
  if (replay.wasCompared)
    replay.difference = differenceFromGpu(outputsOf(plan, report), plan.experiment.buffers, captured.outputs.value());
  replay.experiment = std::move(captured.experiment);
  replay.record = std::move(record);
  return replay;
}

uint64_t CaptureChecker::check(CapturedLaunch captured, const WatchedCode& code, LaunchRecord& record,
                               const std::stop_token& stop) {
  if (request_.checks && !captured.pooled.empty()) {
    log_.addNote(
        "The program cuts its arrays out of larger blocks of memory, as PyTorch does, so their ends are not known. An "
        "access past the end of one is found only if it leaves the block.");
  }
  // The pieces stand only where the whole grid keeps within them, and computes what the GPU did.
  std::optional<Replay> done;
  if (auto pieces = cutAtArguments(captured)) done = replay(std::move(*pieces), code, record, stop);
  if (done && (!done->wasCompared || done->difference || done->has(FindingKind::OutOfBounds))) done.reset();
  if (!request_.checks) {
    if (!done) nameByParameters(captured.experiment, code);
    keep(done ? std::move(done->experiment) : std::move(captured.experiment), record);
    return 0;
  }
  if (!done) done = replay(std::move(captured), code, record, stop);

  const std::vector<Finding>& findings = done->record.findings;
  if (const auto fatal = std::ranges::find_if(findings, isFatalOnGpu); done->gpuEnded && fatal != findings.end())
    fail("it uses something that was not captured, as only its replay fails: {}", fatal->message);
  if (done->difference && done->record.verdict != LaunchVerdict::Errors) {
    log_.addNote(fmt::format(
        "The tracer's replay of launch {} ({}) differs from what the GPU computed: {}. The result may depend on the "
        "order of atomics, on rounding or on a clock, or other work wrote to that memory meanwhile.",
        record.index, record.kernel, done->difference->message));
  }
  record = std::move(done->record);
  keep(std::move(done->experiment), record);
  return done->usefulBytes;
}

void CaptureChecker::keep(Experiment experiment, LaunchRecord& record) {
  std::map<std::string, std::shared_ptr<const Blob>> added;
  uint64_t newBytes = 0;
  for (Buffer& buffer : experiment.buffers) {
    if (const auto known = keptData_.find(buffer.contents->hash); known != keptData_.end()) {
      buffer.contents = known->second;
    } else if (const auto [same, isNew] = added.emplace(buffer.contents->hash, buffer.contents); isNew) {
      newBytes += buffer.bytes();
    } else {
      buffer.contents = same->second;
    }
  }
  if (!log_.admits(record, newBytes)) return;
  keptData_.merge(added);
  record.kept = recordRun(std::move(experiment));
}

}  // namespace warpdial
