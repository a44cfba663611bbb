// Traces all the launches that are timed together, and reports on them as one.
#pragma once

#include "engine/analysis/report.h"

namespace warpdial {

/// The report is that of the shown launch, with the others' totals, errors and warnings added. A launch that is only
/// sampled leaves most of its output unwritten, so a later fault that rests on that output is no finding.
TraceReport traceSequence(Job job, const TraceOptions& options, const std::stop_token& stop);

}  // namespace warpdial
