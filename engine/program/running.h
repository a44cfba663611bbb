// Runs a user's program, on a real GPU or on a simulated one. This runs its host code.
#pragma once

#include "engine/program/program_run.h"

namespace warpdial {

struct ProgramRequest {
  std::vector<std::string> files{};             ///< Sources, or one script, or one executable.
  std::map<std::string, std::string> edited{};  ///< Texts that stand in for those files, by path.
  std::vector<std::string> nvccOptions{};
  std::vector<std::string> arguments{};
  std::string python{};  ///< Empty for the python3 on the PATH.
  std::string folder{};  ///< That it runs in; empty for the present one.
  KnobValues knobs{};    ///< For a script's kernels, in place of its own values.

  Profile profile{};
  std::optional<int> gpu{};  ///< The number of the real GPU that runs it.
  bool checks = true;
  /// Each launch is kept with its data while there is room, the first few of each kernel before others.
  bool keepsLaunches = false;
  std::set<uint64_t> chosenLaunches{};  ///< If any, only these are kept.

  // Where these are not set, the program has Warpdial's own streams.
  bool collectsOutput = false;
  bool collectsErrorOutput = false;
  bool echoesOutput = false;  ///< What is collected goes to Warpdial's own standard output too.
  std::optional<std::string> input{};
  std::optional<double> limitSeconds{};
  std::optional<double> mostIdleSeconds{};  ///< With no other limit: for host code that makes no CUDA call.
};

struct ProgramProgress {
  bool building = false;
  std::string kernel{};  ///< Empty while the host's code runs.
  uint64_t finishedBlocks = 0;
  uint64_t blocks = 0;
  ProgramRun soFar{};
};

/// It is called a few times a second, on the thread that called runProgram.
using ProgressListener = std::function<void(const ProgramProgress&)>;

/// Fails where the program cannot be built or started. Once it has started, `stop` ends it with its launches so far.
ProgramRun runProgram(const ProgramRequest& request, Compiler& compiler, const ProgressListener& listener = {},
                      const std::stop_token& stop = {});

}  // namespace warpdial
