// Says why a block does not end: its threads wait for each other, or it is still going round a loop.
#pragma once

#include "engine/trace/block.h"

namespace warpdial::trace {

/// The wait, if no thread of the block can go on unless another block changes memory. Its space is Global if another
/// block could. To be sure, this lets each thread go round its loop again, and adds those ops to `used`.
std::optional<Fault> findEndlessWait(Block& block, const Code& code, uint64_t& used);

/// Where a block stands that has used up its budget. `entries` is as for WarpRunner.
Fault describeCutShort(const Block& block, const Code& code, std::span<const int64_t> entries);

}  // namespace warpdial::trace
