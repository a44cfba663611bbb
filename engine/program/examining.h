// Checks and times one launch of a program, on its real data.
#pragma once

#include "engine/code/program_code.h"
#include "engine/program/run_log.h"

namespace warpdial {

/// Each buffer that a parameter points into takes that parameter's name and element type. `bufferAt` gives the buffer
/// that the eight bytes at an offset in the arguments point into. No two buffers are left with one name.
void nameBuffers(std::span<const Parameter> parameters, std::span<Buffer> buffers,
                 const std::function<std::optional<size_t>(uint64_t offset)>& bufferAt);

/// The experiment must be one launch of that kernel. Fails with the limit that it is over.
Plan planOfLaunch(Experiment experiment, const ProgramKernel& kernel, const Profile& profile);

/// Fills in the record's verdict, findings and summary.
void summariseLaunch(const Plan& plan, const TraceReport& report, LaunchRecord& record);

/// Traces the launch, and summarises it. Returns the whole report.
TraceReport examineLaunch(const Plan& plan, const TraceOptions& options, LaunchRecord& record,
                          const std::stop_token& stop);

}  // namespace warpdial
