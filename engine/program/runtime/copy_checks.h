// The faults of a copy that only the program's side can see. Each makes a finding, and fails where CUDA would.
#pragma once

#include "engine/program/runtime/work.h"

namespace warpdial::runtime {

/// From the first byte to the last.
uint64_t spanOf(const protocol::Box& box);

void checkDirection(const CopyWork& copy);

/// For a box in pageable memory. The result is how many bytes from its start belong to the program's array.
uint64_t checkHostArray(const protocol::Box& box, bool isWritten);

}  // namespace warpdial::runtime
