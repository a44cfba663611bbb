// What can be known, safely, of the size of a program's own arrays.
#pragma once

#include <cstdint>
#include <optional>

namespace warpdial::runtime {

/// The size that malloc, calloc, realloc or new was asked for, if it returned exactly this address. A program with
/// very many blocks has some that are not known.
std::optional<uint64_t> heapArrayBytes(uint64_t address);

/// Whether every page of the range is mapped.
bool isMapped(uint64_t address, uint64_t bytes);

}  // namespace warpdial::runtime
