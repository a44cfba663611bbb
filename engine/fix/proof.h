// Sets the trace of a kernel with a fix against the trace without it.
#pragma once

#include "engine/fix/fixes.h"

namespace warpdial::fix {

/// The blocks of the trace's examples of races.
std::vector<uint64_t> racingBlocks(const TraceReport& trace);

/// For both traces: a small grid whole if the result's was, and otherwise the sample and the blocks that raced.
TraceOptions proofOptions(const Result& result);

/// Fills in what the fix costs and saves, and whether it keeps the output. `plan` is the one without it.
void countEffects(Fix& fix, const Plan& plan, const TraceReport& before, const TraceReport& after);

}  // namespace warpdial::fix
