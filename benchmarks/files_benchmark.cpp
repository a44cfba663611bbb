// How many of a folder's .cu files give a first picture with nothing said but the kernel's name and, where there is a
// GPU, how many of their counts equal the hardware's.
#include <fmt/core.h>

#include "benchmarks/benchmarks.h"
#include "engine/base/error.h"
#include "engine/measure/benchmarker.h"
#include "engine/program/program_run.h"
#include "engine/propose/open_file.h"
#include "engine/saved/file_format.h"
#include "engine/source/headers.h"
#include "engine/source/kernel_extraction.h"
#include "engine/verify/kernel_outputs.h"
#include "engine/verify/validation.h"

namespace warpdial {
namespace {

namespace fs = std::filesystem;

std::vector<std::string> filesIn(const std::string& folder, std::string_view extension) {
  std::vector<std::string> paths;
  for (const auto& entry : fs::recursive_directory_iterator(folder, fs::directory_options::skip_permission_denied)) {
    if (entry.path().extension() == extension && entry.is_regular_file()) paths.push_back(entry.path().string());
  }
  std::ranges::sort(paths);
  return paths;
}

/// The name of the first kernel. Empty if the file itself defines none.
std::string firstOwnKernel(const FileRequest& request, bool& lacksHeader) {
  Program program = request.program;
  if (program.source.find("__global__") == std::string::npos) return {};
  source::loadHeaders(program);
  const source::Unit unit(program, targetFor(defaultProfile().architecture));
  lacksHeader = std::ranges::any_of(unit.text().includes, [](const source::Include& include) {
    const auto holds = [&](const fs::path& folder) { return fs::exists(folder / include.name); };
    return !include.target && !source::isSystemHeader(include.name) &&
           std::ranges::none_of(nvrtcInfo().install.includes, holds);
  });
  const auto kernels = unit.kernels();
  if (kernels.empty() || kernels[0]->tokens[0].file != 0) return {};
  return kernels[0]->fullName();
}

/// Whether a guessed value may have caused the error, so that the error cannot be counted as the kernel's own.
/// A race or a divergent barrier may come from the template instance, the block, the shared bytes or a buffer of
/// integers; unless its two threads are in one warp, from a scalar argument too.
/// Any other error may come from any guess.
bool mayComeFromGuess(const Finding& finding, const std::vector<Proposal>& proposals) {
  using Part = Proposal::Part;
  const bool ofThreads = finding.kind == FindingKind::Race || finding.kind == FindingKind::DivergentBarrier;
  const bool withinWarp =
      finding.threads.size() == 2 && finding.threads[0] / kWarpSize == finding.threads[1] / kWarpSize;
  return std::ranges::any_of(proposals, [&](const Proposal& proposal) {
    const bool isBuffer = proposal.value.find('[') != std::string::npos;
    const bool holdsFloats = proposal.value.starts_with('f') || proposal.value.starts_with("bf");
    const bool harmlessArgument = isBuffer ? holdsFloats : withinWarp;
    const bool harmless = proposal.part == Part::Grid || (proposal.part == Part::Argument && harmlessArgument);
    return proposal.basis == Proposal::Basis::Guess && !(ofThreads && harmless);
  });
}

struct Picture {
  std::string flaw{};  ///< Empty for a good one.
  bool hasError = false;
};

Picture pictureOf(const Plan& plan) {
  const TraceReport trace = traceAndAnalyse(plan.job(), {.stopsWhenCutShort = true});
  const auto stores = [](const AccessSummary& access) {
    return access.site.space == Space::Global && access.site.operation != Operation::Load;
  };
  if (trace.truncated) return {.flaw = "over the budget"};
  for (const Finding& finding : trace.findings) {
    if (finding.isError() && mayComeFromGuess(finding, plan.manifest->file().proposals))
      return {.flaw = "an error, perhaps of a guess: " + finding.message};
  }
  Picture picture{.hasError = trace.hasError()};
  if (std::ranges::none_of(trace.accesses, stores)) picture.flaw = "no global store";
  return picture;
}

/// A few blocks, so that the GPU is quiet and its counters exact.
Plan smallLaunch(const Plan& plan, const Benchmarker& benchmarker) {
  Settings settings = plan.settings;
  const Dim3 grid = plan.launch().grid;
  if (grid.count() > 16) settings.grid = Dim3{std::min(grid.x, 2U), std::min(grid.y, 2U), 1};
  return benchmarker.plan(plan.manifest, settings);
}

/// Prints a row of CSV for each launch, and counts the counts that are not zero.
struct CounterTable {
  size_t counts = 0;
  size_t equal = 0;

  void add(const std::string& file, const std::string& kernel, const Plan& plan, const Benchmarker& benchmarker) {
    const Validation validation = validate(plan, benchmarker.device().guarded.get(), benchmarker.launchLimit({}, {}));
    if (!validation.traced || !validation.measured || validation.scaled) fail("{}", validation.problem);
    const Counters& measured = *validation.measured;
    const Counters& traced = *validation.traced;
    const auto spell = [](const Counters& all, char gap) {
      return fmt::format("{0}{4}{1}{4}{2}{4}{3}", all[0], all[1], all[2], all[3], gap);
    };
    fmt::print("{},{},{},{}\n", file, kernel, spell(measured, ','), traced == measured ? "equal" : spell(traced, ' '));
    std::fflush(stdout);
    for (size_t i = 0; i < measured.size(); ++i) {
      if (measured[i] == 0 && traced[i] == 0) continue;
      ++counts;
      if (measured[i] == traced[i]) ++equal;
    }
  }
};

/// Each kernel's first kept launch in a run that `exec --save` has saved, with the program's own shape and data.
void countSavedRun(const std::string& path, const Benchmarker& benchmarker, CounterTable& table) {
  const SavedExperiment saved = loadSaved(path);
  if (!saved.program) return;
  std::set<std::string> kernels;
  for (const auto& launch : saved.program->launches) {
    if (!launch->kept || !kernels.insert(launch->kernel).second) continue;
    try {
      const auto manifest = std::make_shared<const Manifest>(manifestOfRun(saved.program->name, *launch->kept));
      table.add(fs::path(path).filename().string(), launch->kernel.substr(0, launch->kernel.find('<')),
                benchmarker.plan(manifest, initialSettings(*manifest)), benchmarker);
    } catch (const Error& error) {
      fmt::print(stderr, "{} ({:.60}): {:.200}\n", path, launch->kernel, split(error.what(), '\n')[0]);
    }
  }
}

}  // namespace

void benchmarkFiles(const std::string& folder) {
  Compiler compiler;
  struct Tally {
    size_t files = 0;
    size_t good = 0;
    size_t withOwnErrors = 0;
  };
  std::array<Tally, 2> tallies;  // Of the files that have all their headers, and of the others.
  for (const std::string& path : filesIn(folder, ".cu")) {
    Picture picture;
    FileRequest request;
    bool lacksHeader = false;
    try {
      request = requestFor(path);
      request.program.kernel = firstOwnKernel(request, lacksHeader);
      if (request.program.kernel.empty()) continue;
      const auto manifest = openFile(request, defaultProfile(), compiler);
      picture = pictureOf(makePlan(manifest, initialSettings(*manifest), defaultProfile(), compiler));
    } catch (const Error& error) {
      const auto lines = split(error.what(), '\n');
      picture.flaw = fmt::format("{} ", lines[0]);
      if (lines.size() > 1) picture.flaw += lines[1];
    }
    Tally& tally = tallies[lacksHeader ? 1 : 0];
    ++tally.files;
    if (picture.flaw.empty()) {
      ++tally.good;
      if (picture.hasError) ++tally.withOwnErrors;
    } else {
      std::string subject = request.program.kernel;
      if (lacksHeader) subject += "; lacks a header";
      fmt::print("{} ({}): {:.200}\n", path, subject, picture.flaw);
    }
    std::fflush(stdout);
  }
  const auto print = [](const char* which, const Tally& tally, const char* target) {
    fmt::print(
        "{} of {} {} trace with their first kernel's name alone, {} of them with errors of their own: {:.1f}%{}\n",
        tally.good, counted(tally.files, "file"), which, tally.withOwnErrors,
        100.0 * static_cast<double>(tally.good) / static_cast<double>(std::max<size_t>(tally.files, 1)), target);
  };
  print("that lack no header", tallies[0], "  target: 85%");
  print("that lack one", tallies[1], "");
}

void benchmarkCounters(const std::string& folder) {
  Compiler compiler;
  Benchmarker benchmarker(openDevice({.onlyOwnCode = true}), compiler);
  if (!benchmarker.device().guarded) fail("the counters need a GPU: {}", benchmarker.device().whyNoGpu);
  CounterTable table;
  fmt::print("file,kernel,{},traced\n", join({kCounterNames.names.begin(), kCounterNames.names.end()}, ","));
  for (const std::string& path : filesIn(folder, ".cu")) {
    FileRequest request = requestFor(path);
    for (const std::string& kernel : kernelsOf(request)) {
      request.program.kernel = kernel;
      try {
        const auto manifest = openFile(request, benchmarker.device().profile, compiler);
        const Plan plan = smallLaunch(benchmarker.plan(manifest, initialSettings(*manifest)), benchmarker);
        // A long launch keeps the L1 busy, and its counters then wander.
        if (const Picture picture = pictureOf(plan);
            !picture.flaw.empty() || picture.hasError || traceAndAnalyse(plan.job(), {.blocks = {0}}).work > 100'000)
          continue;
        table.add(fs::relative(path, folder).string(), kernel, plan, benchmarker);
      } catch (const Error& error) {
        fmt::print(stderr, "{} ({}): {:.100}\n", path, kernel, split(error.what(), '\n')[0]);
      }
    }
  }
  for (const std::string& path : filesIn(folder, ".warpdial")) countSavedRun(path, benchmarker, table);
  fmt::print(stderr, "{} of {} that are not zero equal the hardware's: {:.1f}%  target: 98%\n", table.equal,
             counted(table.counts, "count"),
             100.0 * static_cast<double>(table.equal) / static_cast<double>(table.counts));
}

}  // namespace warpdial
