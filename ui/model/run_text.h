// A program's run in words: how it ended, its progress, its verdicts, and as much of its output as a window can show.
#pragma once

#include "engine/program/running.h"
#include "ui/model/verdict_text.h"

namespace warpdial::ui {

std::string countedLaunches(uint64_t count);

/// A long name, such as a library's, loses its namespaces and its template's arguments: "DeviceReduceKernel<…>".
std::string shortKernelName(std::string_view name);

/// "estimated", "measured", or "recorded" for the measurements of a saved run.
std::string_view timeOriginOf(const ProgramRun& run, bool isSaved);

/// "homework.cu exited with status 0. It made 2 launches. Times are measured on NVIDIA H100."
std::string describeRun(const ProgramRun& run, bool isSaved);
/// "Running scale: 12 of 64 blocks"
std::string describeProgress(const ProgramProgress& progress);

VerdictText runVerdictText(const ProgramRun& run);
VerdictText launchVerdictText(const LaunchRecord& launch);
/// `listed` are those of the kernel's launches that the run lists.
VerdictText kernelVerdictText(const KernelTotals& totals, std::span<const LaunchRecord* const> listed);

/// Absent for a launch that was not timed.
std::optional<double> microsecondsOf(const LaunchRecord& launch);

/// The start and the end of a long text, `lines` of each, with a line between them that says what was left out. Very
/// long lines count as several.
std::string excerptOf(std::string_view text, size_t lines);

}  // namespace warpdial::ui
