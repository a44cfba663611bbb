// Compares a captured launch's replay with what the program's own run of it left in memory.
#pragma once

#include "engine/experiment/outputs.h"
#include "engine/gpu/gpu.h"
#include "engine/program/gpu_capture.h"
#include "engine/program/program_run.h"

namespace warpdial {

/// The captured experiment, with each buffer named and typed as the parameter that points into it.
Experiment namedExperiment(const CapturedLaunch& captured, const WatchedCode& code);

/// Whether its output is known, and a replay should give the same.
bool isComparable(const CapturedLaunch& captured, const WatchedCode& code);

/// `replayed` has every buffer of the launch, which must be comparable.
std::optional<Difference> differenceFromProgram(const std::vector<Output>& replayed, const CapturedLaunch& captured);

/// `where` is "the tracer" or "the GPU".
std::string describeDifference(const LaunchRecord& launch, std::string_view where, const Difference& difference);

/// A kept launch that the tracer could not replay whole.
struct UnprovenLaunch {
  uint64_t index = 0;
  CapturedLaunch captured{};
  WatchedCode code{};
};

/// Replays it on the GPU, which the program must have left. A pool's blocks are then kept as one buffer for each array,
/// if that gives the program's output too. A difference becomes a note.
void proveOnGpu(const UnprovenLaunch& launch, Gpu& gpu, ProgramRun& run, const std::stop_token& stop);

}  // namespace warpdial
