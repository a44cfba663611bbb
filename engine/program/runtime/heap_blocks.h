// The sizes of the blocks that the program has had from malloc, calloc, realloc and new.
#pragma once

#include <cstdint>
#include <optional>

namespace warpdial::runtime {

/// The size that was asked for, if a live block starts at exactly this address. A program with very many blocks has
/// some that are not known.
std::optional<uint64_t> heapBlockBytes(uint64_t address);

}  // namespace warpdial::runtime
