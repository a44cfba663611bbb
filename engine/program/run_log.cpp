#include "engine/program/run_log.h"

#include <filesystem>

#include "engine/base/error.h"
#include "engine/code/host_lines.h"
#include "engine/program/mending.h"

namespace warpdial {
namespace {

using Clock = std::chrono::steady_clock;
using Ending = ProgramRun::Ending;

constexpr size_t kMostSites = 100'000;
constexpr size_t kMostHostFindings = 1000;
constexpr size_t kMostNotes = 100;
/// Past kMostListedLaunches, for those with a new finding.
constexpr size_t kMostFurtherLaunches = 1000;
// The first few launches of a kernel may use all the room. Later ones must be small, and leave half of it free.
constexpr uint64_t kFirstFewLaunches = 3;
constexpr uint64_t kMostBytesOfALaterLaunch = 32 << 20;
constexpr uint64_t kMostLaterLaunches = 500;

}  // namespace

struct RunLog::State {
  struct Fault {
    HostFinding host;
    uint32_t site = 0;
    bool isUnnoticed = false;
  };

  void findLines() {
    findHostLines(std::span(sites).subspan(sitesWithLines));
    sitesWithLines = sites.size();
  }

  const CallSite& siteAt(uint32_t index) const { return sites[index < sites.size() ? index : 0]; }

  bool hasNewFinding(const LaunchRecord& launch) const {
    return std::ranges::any_of(launch.findings, [&](const Finding& finding) {
      return finding.severity() != Severity::Advice &&
             !seenFindings.contains({launch.kernel, finding.kind, finding.line});
    });
  }

  bool comesFirst(const LaunchRecord& launch) const {
    const auto kept = keptOfKernel.find(launch.kernel);
    return kept == keptOfKernel.end() || kept->second < kFirstFewLaunches || hasNewFinding(launch);
  }

  bool lists(const LaunchRecord& launch) const {
    if (launch.index < kMostListedLaunches || chosen.contains(launch.index)) return true;
    const bool isNew = hasNewFinding(launch) || !totals.contains(launch.kernel);
    return isNew && run.launches.size() < kMostListedLaunches + kMostFurtherLaunches;
  }

  bool mayKeep(const LaunchRecord& launch, uint64_t bytes) const {
    if (!chosen.empty()) return chosen.contains(launch.index);
    if (!lists(launch)) return false;
    if (!keeps)
      return mayBeMended(launch) && !keptOfKernel.contains(launch.kernel) && bytes <= kMostBytesOfALaterLaunch;
    if (comesFirst(launch)) return true;
    return bytes <= kMostBytesOfALaterLaunch && keptBytes < kMostKeptLaunchBytes / 2 &&
           keptLaunches < kMostLaterLaunches;
  }

  Fault* addFault(uint32_t site, FindingKind kind, std::string message) {
    const auto isSame = [&](const Fault& known) { return known.site == site && known.host.finding.kind == kind; };
    if (const auto known = std::ranges::find_if(faults, isSame); known != faults.end()) {
      ++known->host.count;
      return &*known;
    }
    // An error is never dropped for want of room that warnings have taken.
    const Finding finding{.kind = kind, .message = std::move(message)};
    if (faults.size() >= kMostHostFindings * (finding.isError() ? 2 : 1)) return nullptr;
    Fault& fault = faults.emplace_back();
    fault.host.finding = finding;
    fault.site = site;
    return &fault;
  }

  ProgramRun runSoFar() const {
    ProgramRun copy = run;
    for (const auto& [name, kernel] : totals) copy.kernels.push_back(kernel);
    std::ranges::stable_sort(copy.kernels, std::greater(), &KernelTotals::microseconds);
    for (const Fault& fault : faults) {
      HostFinding& host = copy.findings.emplace_back(fault.host);
      const CallSite& site = siteAt(fault.site);
      std::tie(host.file, host.finding.line, host.call) = std::tie(site.file, site.line, site.function);

      if (fault.isUnnoticed)
        host.finding.message += " The program never noticed: call cudaGetLastError() after each launch.";
    }
    std::ranges::stable_sort(copy.findings, {}, [](const HostFinding& host) { return host.finding.severity(); });
    return copy;
  }

  ProgramRun run;
  bool keeps = false;
  std::set<uint64_t> chosen;
  std::vector<CallSite> sites{1};
  size_t sitesWithLines = 1;
  std::map<uint64_t, uint32_t> siteOfLaunch;
  std::vector<Fault> faults;
  std::map<std::string, KernelTotals> totals;
  std::set<std::tuple<std::string, FindingKind, int>> seenFindings;
  std::map<std::string, uint64_t> keptOfKernel;
  uint64_t keptLaunches = 0;
  uint64_t keptBytes = 0;
  std::string runningKernel;
  uint64_t runningBlocks = 0;
  uint64_t callsSeen = 0;
  Clock::time_point idleSince = Clock::now();
};

RunLog::RunLog(const ProgramRequest& request) : state_(std::make_shared<State>()) {
  ProgramRun& run = state_->run;
  if (!request.files.empty()) run.name = std::filesystem::path(request.files.front()).filename().string();
  run.profile = request.profile;
  run.simulated = !request.gpu;
  state_->keeps = request.keepsLaunches;
  state_->chosen = request.chosenLaunches;
}

uint32_t RunLog::addSite(CallSite site) {
  const std::scoped_lock lock(mutex_);
  if (state_->sites.size() >= kMostSites) return 0;
  state_->sites.push_back(std::move(site));
  return static_cast<uint32_t>(state_->sites.size() - 1);
}

std::string RunLog::describeSite(uint32_t site, uint32_t from) {
  const std::scoped_lock lock(mutex_);
  state_->findLines();
  const CallSite& place = state_->siteAt(site);
  if (place.line == 0) return {};
  if (place.file == state_->siteAt(from).file) return fmt::format("line {}", place.line);
  return fmt::format("line {} of {}", place.line, std::filesystem::path(place.file).filename().string());
}

uint64_t RunLog::startLaunch(const std::string& kernel, uint64_t blocks) {
  const std::scoped_lock lock(mutex_);
  state_->runningKernel = kernel;
  state_->runningBlocks = blocks;
  finishedBlocks_ = 0;
  return state_->run.launchCount++;
}

bool RunLog::mayKeep(const LaunchRecord& launch, uint64_t bytes) {
  const std::scoped_lock lock(mutex_);
  return state_->mayKeep(launch, bytes);
}

bool RunLog::admits(const LaunchRecord& launch, uint64_t newBytes) {
  const std::scoped_lock lock(mutex_);
  if (!state_->mayKeep(launch, newBytes) || newBytes > kMostKeptLaunchBytes - state_->keptBytes) return false;
  state_->keptBytes += newBytes;
  ++state_->keptLaunches;
  ++state_->keptOfKernel[launch.kernel];
  return true;
}

void RunLog::addLaunch(LaunchRecord launch, uint32_t site) {
  const std::scoped_lock lock(mutex_);
  State& state = *state_;
  state.runningKernel.clear();
  const bool isListed = state.lists(launch);
  KernelTotals& totals = state.totals[launch.kernel];
  totals.kernel = launch.kernel;
  ++totals.launches;
  totals.verdict = std::min(totals.verdict, launch.verdict);
  if (const auto& timing = launch.measurement.timing) {
    totals.microseconds += timing->time.microseconds;
  } else {
    ++totals.untimed;
  }
  for (const Finding& finding : launch.findings) state.seenFindings.emplace(launch.kernel, finding.kind, finding.line);
  if (!isListed) return;
  state.siteOfLaunch[launch.index] = site;
  auto& launches = state.run.launches;
  const auto place = std::ranges::upper_bound(launches, launch.index, {}, &LaunchRecord::index);
  launches.insert(place, std::make_shared<const LaunchRecord>(std::move(launch)));
}

void RunLog::addTransfer(const TransferRecord& transfer) {
  const std::scoped_lock lock(mutex_);
  if (state_->run.transfers.size() < kMostListedLaunches) state_->run.transfers.push_back(transfer);
}

void RunLog::addFinding(uint32_t site, FindingKind kind, std::string message) {
  const std::scoped_lock lock(mutex_);
  state_->addFault(site, kind, std::move(message));
}

void RunLog::addRefusedLaunch(uint32_t site, std::string why) {
  const std::scoped_lock lock(mutex_);
  if (State::Fault* fault = state_->addFault(site, FindingKind::BadLaunch, std::move(why))) fault->isUnnoticed = true;
}

void RunLog::noteErrorWasSeen() {
  const std::scoped_lock lock(mutex_);
  for (State::Fault& fault : state_->faults) fault.isUnnoticed = false;
}

void RunLog::addNote(std::string text) {
  const std::scoped_lock lock(mutex_);
  std::vector<std::string>& notes = state_->run.notes;
  if (notes.size() < kMostNotes && std::ranges::count(notes, text) == 0) notes.push_back(std::move(text));
}

void RunLog::addOutput(std::string_view text, bool isErrorOutput) {
  const std::scoped_lock lock(mutex_);
  ProgramRun& run = state_->run;
  std::string& output = isErrorOutput ? run.errorOutput : run.output;
  const size_t room = std::min(text.size(), kMostOutputBytes - output.size());
  output += text.substr(0, room);
  run.droppedOutputBytes += text.size() - room;
}

double RunLog::idleSeconds() {
  const uint64_t calls = finishedCalls_;
  if (std::exchange(state_->callsSeen, calls) != calls || openCalls_ > 0) state_->idleSince = Clock::now();
  return std::chrono::duration<double>(Clock::now() - state_->idleSince).count();
}

void RunLog::requestEnd(Ending ending, std::string text) {
  const std::scoped_lock lock(mutex_);
  if (!stop_.request_stop()) return;
  state_->run.ending = ending;
  state_->run.endingText = std::move(text);
}

ProgramProgress RunLog::progress() {
  const std::scoped_lock lock(mutex_);
  return {.kernel = state_->runningKernel,
          .finishedBlocks = std::min(finishedBlocks_.load(), state_->runningBlocks),
          .blocks = state_->runningBlocks,
          .soFar = state_->runSoFar()};
}

ProgramRun RunLog::finish(int exitCode, bool crashed, const std::string& text) {
  const std::scoped_lock lock(mutex_);
  State& state = *state_;
  if (state.run.ending == Ending::Running) {
    state.run.ending = crashed ? Ending::Crashed : Ending::Exited;
    state.run.exitCode = exitCode;
    state.run.endingText = text;
    const auto isCrash = [](const State::Fault& fault) { return fault.host.finding.kind == FindingKind::Crash; };
    if (crashed && std::ranges::none_of(state.faults, isCrash))
      state.addFault(0, FindingKind::Crash, fmt::format("The program {}.", text));
  }
  state.findLines();
  for (auto& launch : state.run.launches) {
    LaunchRecord placed = *launch;
    const CallSite& site = state.siteAt(state.siteOfLaunch.at(placed.index));
    placed.caller = {.file = site.file, .line = site.line};
    launch = std::make_shared<const LaunchRecord>(std::move(placed));
  }
  return state.runSoFar();
}

}  // namespace warpdial
