// The command line, as parsed.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

namespace warpdial::app {

enum class Command : uint8_t {
  Window,
  List,
  Trace,
  Run,
  Sweep,
  Plot,
  Devices,
  Record,
  Best,
  Lesson,
  Validate,
  Calibrate,
  Report,
  Doctor,
  Exec,
  Inspect,
  Grade
};

/// Exit statuses.
constexpr int kDone = 0;
constexpr int kKernelAtFault = 1;
constexpr int kCannotServe = 2;

/// The exit status of a command that ran to its end.
constexpr int exitStatus(bool kernelAtFault) { return kernelAtFault ? kKernelAtFault : kDone; }

struct Options {
  Command command = Command::Window;
  bool json = false;

  std::string target;
  std::vector<std::string> knobs;
  std::optional<std::string> grid;
  std::optional<std::string> block;
  std::optional<std::string> cluster;
  std::optional<std::string> sharedBytes;
  std::string kernel;
  std::vector<std::string> arguments;
  std::vector<std::string> includeDirectories;
  std::vector<std::string> defines;

  std::optional<std::string> standard;
  std::optional<std::string> architecture;
  std::optional<std::string> compiler;
  bool fastMath = false;
  int maxRegisters = 0;
  std::optional<std::string> usefulBytes;
  std::vector<std::string> dumps;
  std::vector<std::string> expectations;
  std::optional<std::string> counterpart;
  std::optional<double> tolerance;
  bool noFixes = false;

  std::string device;
  std::optional<std::string> runner;
  std::optional<double> runnerPatienceSeconds;
  std::optional<std::string> memoryCap;
  std::optional<double> timeLimitSeconds;
  bool allBlocks = false;
  bool sass = false;
  std::vector<std::string> kernelFolders;
  std::string save;
  std::vector<std::string> failOn;
  std::optional<std::string> baseline;
  bool fromDesktop = false;
  std::optional<int> install;  ///< The wheels' major version, or 0 for the one that suits the GPU.
  bool installsOnlyNvdisasm = false;

  std::vector<std::string> pins;
  std::vector<std::string> over;
  std::string csv;
  double budgetSeconds = 5;

  std::string view;
  std::string output;
  std::optional<std::string> size;
  std::string preset = "page";
  std::optional<int> dotsPerInch;
  std::string theme = "light";
  std::string format = "png";
  std::optional<int> line;
  std::optional<unsigned> warp;
  std::optional<uint64_t> iteration;
  std::optional<uint64_t> step;
  std::string colours;
  std::optional<uint64_t> shownBlock;
  std::string rows;
  bool noFooter = false;
  bool code = false;
  bool noSplit = false;

  std::string at;  ///< See parseLineVisit.
  std::optional<unsigned> thread;
  std::string array;
  // For `inspect`.
  std::vector<std::string> printed;
  std::string who;
  std::optional<std::string> inspectedBlock;

  std::vector<std::string> recordedKernels;
  std::vector<std::string> submissions;  ///< For `grade`, whose target is an exercise.

  std::optional<uint64_t> launch;  ///< Of a saved run.
  // For `exec`.
  std::vector<std::string> programFiles;
  std::vector<std::string> programArguments;
  std::vector<std::string> nvccOptions;
  std::vector<uint64_t> keptLaunches;
  std::string python;
  bool noChecks = false;
};

/// The Nth time that a thread runs a line.
struct LineVisit {
  int line = 0;
  uint64_t nth = 1;
};

/// Reads the "LINE[:N]" of --at.
LineVisit parseLineVisit(const std::string& text);

/// Returns nothing if it printed the help or the version instead. Fails for a usage error.
std::optional<Options> parseOptions(int argc, const char* const* argv);

}  // namespace warpdial::app
