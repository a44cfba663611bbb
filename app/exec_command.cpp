// `exec`.
#include <chrono>

#include "app/commands.h"
#include "app/json_output.h"
#include "app/program_output.h"
#include "app/session.h"
#include "engine/base/error.h"
#include "engine/compile/kernel_names.h"
#include "engine/platform/child_program.h"
#include "engine/platform/files.h"
#include "engine/platform/system.h"
#include "engine/program/running.h"
#include "engine/saved/file_format.h"
#include "engine/saved/program_launch.h"

namespace warpdial::app {
namespace {

/// Nobody is at the keyboard, so host code that is silent for this long is taken to hang.
constexpr double kMostIdleSeconds = 60;

void chooseDevice(const Options& options, ProgramRequest& request) {
  DeviceRequest wanted = deviceRequest(options);
  wanted.onlyOwnCode = true;
  const Device device = openDevice(wanted);
  request.profile = device.profile;
  if (device.gpu) request.gpu = static_cast<int>(parseInteger(device.profile.id).value());
}

std::vector<std::string> nvccOptionsOf(const Options& options) {
  std::vector<std::string> words;
  words.reserve(options.includeDirectories.size() + options.defines.size());
  for (const std::string& folder : options.includeDirectories) words.push_back("-I" + folder);
  for (const std::string& macro : options.defines) words.push_back("-D" + macro);
  if (options.standard) words.push_back("-std=" + *options.standard);
  if (options.architecture) words.push_back("-arch=" + *options.architecture);
  if (options.fastMath) words.emplace_back("--use_fast_math");
  if (options.maxRegisters != 0) words.push_back(fmt::format("-maxrregcount={}", options.maxRegisters));
  words.insert(words.end(), options.nvccOptions.begin(), options.nvccOptions.end());
  return words;
}

ProgramRequest programRequestOf(const Options& options) {
  ProgramRequest request;
  request.files = options.programFiles;
  request.nvccOptions = nvccOptionsOf(options);
  request.arguments = options.programArguments;
  request.python = options.python;
  for (const std::string& assignment : options.knobs) {
    const auto [name, text] = splitAssignment(assignment, "--set");
    const auto value = parseInteger(text);
    if (!value) fail("{} must be a whole number, not '{}'", name, text);
    request.knobs[name] = *value;
  }
  request.checks = !options.noChecks;
  request.keepsLaunches = !options.save.empty();
  request.chosenLaunches = {options.keptLaunches.begin(), options.keptLaunches.end()};
  request.collectsOutput = options.json || request.keepsLaunches;
  request.echoesOutput = !options.json;
  request.limitSeconds = options.timeLimitSeconds;
  if (!isInteractive()) request.mostIdleSeconds = kMostIdleSeconds;
  chooseDevice(options, request);
  return request;
}

/// Prints a line now and then. The program writes to the same terminal, so no line is ever drawn over.
ProgressListener progressPrinter() {
  using Clock = std::chrono::steady_clock;
  return [last = Clock::now()](const ProgramProgress& progress) mutable {
    constexpr std::chrono::seconds kBetweenLines{5};
    if (progress.soFar.launchCount == 0) last = Clock::now();
    if (progress.kernel.empty() || Clock::now() - last < kBetweenLines) return;
    last = Clock::now();
    fmt::print(stderr, "warpdial: launch {} ({}), {} of {}. Ctrl+C stops with the launches so far\n",
               grouped(progress.soFar.launchCount - 1), briefKernelName(progress.kernel),
               grouped(progress.finishedBlocks), counted(progress.blocks, "block"));
  };
}

void warnOfUnkept(const ProgramRun& run, const std::vector<uint64_t>& chosen) {
  for (const uint64_t index : chosen) {
    const LaunchRecord* launch = run.findLaunch(index);
    if (launch == nullptr) {
      fmt::print(stderr, "warpdial: there was no launch {}: the program made {}, counted from 0\n", index,
                 grouped(run.launchCount));
    } else if (!launch->kept) {
      fmt::print(stderr, "warpdial: launch {} was not kept: it has no PTX, or more data than the limit of {}\n", index,
                 formatBytes(kMostKeptLaunchBytes));
    }
  }
}

bool failsGate(const ProgramRun& run, const Gate& gate) {
  const auto isNamed = [&](const Finding& finding) { return gate.names(finding.kind); };
  return std::ranges::any_of(run.findings, isNamed, &HostFinding::finding) ||
         std::ranges::any_of(run.launches,
                             [&](const auto& launch) { return std::ranges::any_of(launch->findings, isNamed); }) ||
         (gate.names(FindingKind::Incomplete) && run.verdict() != LaunchVerdict::Clean);
}

}  // namespace

int execCommand(const Options& options) {
  const Gate gate(options);
  std::filesystem::path saveTo;
  if (!options.save.empty()) saveTo = savePath(options.save);
  const ProgramRequest request = programRequestOf(options);
  Compiler compiler;
  catchInterrupts();
  const auto run = std::make_shared<const ProgramRun>(runProgram(request, compiler, progressPrinter()));
  ProgramFixes fixes;
  if (!options.noFixes && !wasInterrupted()) fixes = findProgramFixes(run, compiler);
  if (options.json) print(programRunJson(*run, fixes));
  fmt::print(stderr, "{}", describeProgramRun(*run, fixes));
  if (!saveTo.empty()) {
    writeFile(saveTo, serialise(experimentOfRun(run)));
    fmt::print(stderr, "warpdial: saved {}\n", saveTo.string());
    warnOfUnkept(*run, options.keptLaunches);
  }
  if (run->ending == ProgramRun::Ending::Lacking) return kCannotServe;
  return exitStatus(run->verdict() == LaunchVerdict::Errors || run->exitCode != 0 || failsGate(*run, gate));
}

}  // namespace warpdial::app
