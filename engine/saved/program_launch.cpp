#include "engine/saved/program_launch.h"

#include "engine/base/error.h"
#include "engine/propose/recorded_launch.h"
#include "engine/saved/profile_json.h"
#include "engine/saved/project_paths.h"

namespace warpdial {
namespace {

/// "0, 1 and 5 to 9"
std::string listKept(const ProgramRun& run) {
  constexpr size_t kMostStretches = 12;
  std::vector<std::pair<uint64_t, uint64_t>> stretches;
  for (const auto& launch : run.launches) {
    if (!launch->kept) continue;
    if (stretches.empty() || stretches.back().second + 1 != launch->index) stretches.emplace_back(launch->index, 0);
    stretches.back().second = launch->index;
  }
  if (stretches.empty()) return "none";
  std::vector<std::string> parts;
  for (const auto& [first, last] : std::span(stretches).first(std::min(stretches.size(), kMostStretches))) {
    std::string& part = parts.emplace_back(std::to_string(first));
    if (last != first) part += fmt::format(" to {}", last);
  }
  if (stretches.size() > kMostStretches) parts.emplace_back("and more");
  return join(parts, ", ");
}

const LaunchRecord& keptLaunch(const ProgramRun& run, uint64_t index) {
  if (run.launchCount == 0) fail("{} made no launch", run.name);
  if (index >= run.launchCount)
    fail("{} has no launch {}: its launches are numbered from 0 to {}", run.name, index, run.launchCount - 1);
  const LaunchRecord* launch = run.findLaunch(index);
  if (launch != nullptr && launch->kept) return *launch;
  std::string reason;
  if (launch != nullptr && !launch->whyUnchecked.empty()) reason = fmt::format(" ({})", launch->whyUnchecked);
  fail(
      "launch {0} of {1} was not kept with its data{2}; the run kept {3}. To keep it, run the program again with "
      "'warpdial exec --launch {0}'",
      index, run.name, reason, listKept(run));
}

/// A time that a real GPU measured during the run shows as recorded, where there is no GPU to measure it again.
void addMeasuredTime(const LaunchRecord& launch, SavedExperiment& saved) {
  std::optional<Timing> timing = launch.measurement.timing;
  if (!timing || timing->origin == Origin::Estimated) return;
  timing->origin = Origin::Recorded;
  const Program& program = saved.file ? saved.file->program : saved.kernel->program;
  Recording recording{.kernel = saved.kernelId(), .sourceHash = program.textHash(), .device = saved.profile.name};
  if (program.compiler == CompilerKind::Nvcc) recording.compiler = kCompilerNames[program.compiler];
  recording.points[Recording::keyOf({}, launch.launch)] = {.status = Status::Timed, .timing = std::move(timing)};
  saved.measurements.push_back(std::move(recording));
}

double microsecondsOf(const LaunchRecord& launch) {
  if (!launch.measurement.timing) return 0;
  return launch.measurement.timing->time.microseconds;
}

}  // namespace

SavedExperiment experimentOfLaunch(std::shared_ptr<const ProgramRun> run, uint64_t index) {
  const LaunchRecord& launch = keptLaunch(*run, index);
  const RecordedRun& kept = launch.kept.value();
  SavedExperiment saved{.profile = portableProfile(run->profile), .launch = index};
  if (kept.knobs.empty() && opensAsFile(*kept.experiment)) {
    saved.file = requestOfLaunch(kept.experiment);
    saved.file->program = withoutUsersPaths(std::move(saved.file->program));
    saved.settings = {.block = kept.experiment->shown().launch.block, .blockFollows = true};
  } else {
    saved.kernel = std::make_shared<const Manifest>(manifestOfRun(run->name, kept));
    saved.settings = initialSettings(*saved.kernel);
  }
  const auto error = std::ranges::find_if(launch.findings, &Finding::isError);
  if (error != launch.findings.end() && error->block != 0) saved.view.shownBlock = error->block;
  addMeasuredTime(launch, saved);
  saved.program = std::move(run);
  return saved;
}

SavedExperiment experimentOfRun(std::shared_ptr<const ProgramRun> run) {
  const LaunchRecord* shown = nullptr;
  for (const auto& launch : run->launches) {
    if (!launch->kept) continue;
    if (launch->verdict == LaunchVerdict::Errors) return experimentOfLaunch(run, launch->index);
    if (shown == nullptr || microsecondsOf(*launch) > microsecondsOf(*shown)) shown = launch.get();
  }
  if (shown != nullptr) return experimentOfLaunch(std::move(run), shown->index);
  SavedExperiment saved{.profile = portableProfile(run->profile)};
  saved.program = std::move(run);
  return saved;
}

SavedExperiment withChosenLaunch(SavedExperiment saved, std::optional<uint64_t> index, std::string_view fileName) {
  if (!index || (saved.program && hasExperiment(saved) && *index == saved.launch)) return saved;
  if (!saved.program) fail("--launch is for a run that 'warpdial exec --save' has saved, and {} is not one", fileName);
  return experimentOfLaunch(saved.program, *index);
}

std::string describeChosenLaunch(const SavedExperiment& saved) {
  const ProgramRun& run = *saved.program;
  std::string kernel;
  if (const LaunchRecord* launch = run.findLaunch(saved.launch)) kernel = fmt::format(" ({:.80})", launch->kernel);
  return fmt::format("launch {}{} of the {} that {} made", saved.launch, kernel, grouped(run.launchCount), run.name);
}

std::optional<FileRequest> withLaunch(FileRequest open, const SavedExperiment& launch) {
  if (!launch.file || launch.file->program.fileName != open.program.fileName ||
      launch.file->program.language != open.program.language)
    return std::nullopt;
  FileRequest request{.program = std::move(open.program),
                      .path = std::move(open.path),
                      .original = std::move(open.original),
                      .recorded = launch.file->recorded};
  request.program.kernel = launch.file->program.kernel;
  return request;
}

}  // namespace warpdial
