#include "app/program_fixes.h"

#include "engine/base/error.h"
#include "engine/plan/builds.h"
#include "engine/program/mending.h"
#include "engine/propose/open_file.h"
#include "engine/saved/program_launch.h"

namespace warpdial::app {
namespace {

std::optional<LaunchFixes> fixesOfLaunch(const SavedExperiment& saved, Compiler& compiler,
                                         const std::stop_token& stop) {
  if (!saved.file) return std::nullopt;
  try {
    auto manifest = openFile(forNvrtc(*saved.file), saved.profile, compiler, stop);
    const Settings settings = checkedSettings(*manifest, saved.settings);
    manifest = preferNvcc(manifest, settings, saved.profile, compiler);
    Result result{.plan = makePlan(manifest, settings, saved.profile, compiler, stop)};
    result.trace = traceAndAnalyse(result.plan.job(), {.allowsUntraceable = true}, stop);
    std::vector<Fix> fixes = findFixes(resultToMend(result, compiler, stop), compiler, stop);
    return LaunchFixes{.request = manifest->file().request, .fixes = std::move(fixes)};
  } catch (const Error&) {
    // Only the whole program's build can compile this kernel.
    return std::nullopt;
  }
}

}  // namespace

ProgramFixes findProgramFixes(const std::shared_ptr<const ProgramRun>& run, Compiler& compiler) {
  constexpr std::chrono::seconds kLimit{5};
  std::stop_source search;
  const std::jthread timer([&search, kLimit](const std::stop_token& ended) {
    std::mutex mutex;
    std::unique_lock lock(mutex);
    std::condition_variable_any().wait_for(lock, ended, kLimit, [] { return false; });
    search.request_stop();
  });
  ProgramFixes found;
  std::set<std::string> searched;
  for (const auto& launch : run->launches) {
    if (!launch->kept || !mayBeMended(*launch) || !searched.insert(launch->kernel).second) continue;
    try {
      if (auto fixes = fixesOfLaunch(experimentOfLaunch(run, launch->index), compiler, search.get_token()))
        found.byLaunch[launch->index] = std::move(*fixes);
    } catch (const Cancelled&) {
      found.unfinished = launch->index;
      break;
    }
  }
  return found;
}

}  // namespace warpdial::app
