// What can be known, safely, of the size of a program's own arrays.
#pragma once

#include <cstdint>
#include <optional>

namespace warpdial::runtime {

/// The bytes from the address to the end of its array, for a block of the heap or a global of the executable.
std::optional<uint64_t> hostArrayBytes(uint64_t address);

/// The same to the end of a function's frame on this thread's stack, which a local array cannot reach past.
std::optional<uint64_t> stackFrameBytes(uint64_t address);

/// Whether every page of the range is mapped.
bool isMapped(uint64_t address, uint64_t bytes);

}  // namespace warpdial::runtime
