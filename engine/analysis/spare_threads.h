// Where a Triton kernel has more threads than elements, the spare threads load the same elements as others, and are
// kept from storing them. Their loads are then no part of a race, since nothing comes of them.
#pragma once

#include "engine/trace/op.h"

namespace warpdial {

/// For each of Code::accesses: a thread whose index has any of these bits drops what it loads there.
std::vector<uint16_t> findSpareThreads(const ptx::Function& entry, const trace::Code& code);

}  // namespace warpdial
