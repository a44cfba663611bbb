// How many of a folder's .cu files give a first picture with nothing said but the kernel's name and, where there is a
// GPU, how many of their counts equal the hardware's.
#include <fmt/core.h>

#include "benchmarks/benchmarks.h"
#include "engine/base/error.h"
#include "engine/explore/computed.h"
#include "engine/explore/meter.h"
#include "engine/propose/open_file.h"

namespace warpdial {
namespace {

namespace fs = std::filesystem;

std::vector<std::string> sourcesIn(const std::string& folder) {
  std::vector<std::string> paths;
  for (const auto& entry : fs::recursive_directory_iterator(folder, fs::directory_options::skip_permission_denied)) {
    if (entry.path().extension() == ".cu" && entry.is_regular_file()) paths.push_back(entry.path().string());
  }
  std::ranges::sort(paths);
  return paths;
}

/// Empty for a good picture.
std::string flawOf(const Plan& plan) {
  const TraceReport trace = traceAndAnalyse(plan.experiment, *plan.kernel, {.hurry = true});
  const auto& proposals = plan.manifest->file.value().proposals;
  const auto stores = [](const AccessSummary& access) {
    return access.site.space == Space::Global && access.site.operation != Operation::Load;
  };
  if (trace.truncated) return "over the budget";
  if (trace.hasError() && std::ranges::count(proposals, Proposal::Basis::Guess, &Proposal::basis) > 0)
    return "an error, perhaps of a guess: " + trace.findings[0].message;
  return std::ranges::any_of(trace.accesses, stores) ? "" : "no global store";
}

/// A few blocks, so that the GPU is quiet and its counters exact.
Plan smallLaunch(const Plan& plan, const Meter& meter) {
  Settings settings = plan.settings;
  const Dim3 grid = plan.experiment.launch.grid;
  if (grid.count() > 16) settings.grid = Dim3{std::min(grid.x, 2U), std::min(grid.y, 2U), 1};
  return meter.plan(plan.manifest, settings);
}

}  // namespace

void benchmarkFiles(const std::string& folder) {
  Compiler compiler;
  size_t files = 0;
  size_t good = 0;
  for (const std::string& path : sourcesIn(folder)) {
    std::string flaw;
    FileRequest request;
    try {
      request = requestFor(path);
      const auto kernels = request.program.source.find("__global__") == std::string::npos ? std::vector<std::string>()
                                                                                          : kernelsOf(request);
      if (kernels.empty()) continue;
      request.program.kernel = kernels.front();
      const auto manifest = openFile(request, defaultProfile(), compiler);
      flaw = flawOf(makePlan(manifest, initialSettings(*manifest), defaultProfile(), compiler));
    } catch (const Error& error) {
      flaw = join(
          {std::string(split(error.what(), '\n')[0]), std::string(split(std::string(error.what()) + '\n', '\n')[1])},
          " ");
    }
    ++files;
    good += flaw.empty() ? 1 : 0;
    if (!flaw.empty()) fmt::print("{} ({}): {:.200}\n", path, request.program.kernel, flaw);
    std::fflush(stdout);
  }
  fmt::print("{} of {} trace with their first kernel's name alone: {:.1f}%  target: 85%\n", good,
             counted(files, "file"), 100.0 * static_cast<double>(good) / static_cast<double>(files));
}

void benchmarkCounters(const std::string& folder) {
  Compiler compiler;
  Meter meter(openDevice({.onlyOwnCode = true}), compiler);
  if (!meter.device().guarded) fail("the counters need a GPU: {}", meter.device().whyNoGpu);
  size_t counts = 0;
  size_t equal = 0;
  fmt::print("file,kernel,{},traced\n", join({kCounterNames.names.begin(), kCounterNames.names.end()}, ","));
  for (const std::string& path : sourcesIn(folder)) {
    FileRequest request = requestFor(path);
    for (const std::string& kernel : kernelsOf(request)) {
      request.program.kernel = kernel;
      try {
        const auto manifest = openFile(request, meter.device().profile, compiler);
        const Plan plan = smallLaunch(meter.plan(manifest, initialSettings(*manifest)), meter);
        // A long launch keeps the L1 busy, and its counters then wander.
        if (!flawOf(plan).empty() || traceAndAnalyse(plan.experiment, *plan.kernel, {.blocks = {0}}).work > 100'000)
          continue;
        const Validation validation = validate(plan, meter.device().guarded.get(), meter.leash({}, {}));
        if (!validation.traced || !validation.measured || validation.scaled) fail("{}", validation.problem);
        const auto spell = [](const Counters& all, char gap) {
          return fmt::format("{0}{4}{1}{4}{2}{4}{3}", all[0], all[1], all[2], all[3], gap);
        };
        fmt::print("{},{},{},{}\n", fs::relative(path, folder).string(), kernel, spell(*validation.measured, ','),
                   validation.traced == validation.measured ? "equal" : spell(*validation.traced, ' '));
        for (size_t i = 0; i < Counters().size(); ++i) {
          if ((*validation.measured)[i] == 0 && (*validation.traced)[i] == 0) continue;
          ++counts;
          equal += (*validation.measured)[i] == (*validation.traced)[i] ? 1 : 0;
        }
      } catch (const Error& error) {
        fmt::print(stderr, "{} ({}): {:.100}\n", path, kernel, split(error.what(), '\n')[0]);
      }
      std::fflush(stdout);
    }
  }
  fmt::print(stderr, "{} of {} that are not zero equal the hardware's: {:.1f}%  target: 98%\n", equal,
             counted(counts, "count"), 100.0 * static_cast<double>(equal) / static_cast<double>(counts));
}

}  // namespace warpdial
