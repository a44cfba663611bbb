// Finds and reads the program's memory, by the driver's calls.
#pragma once

#include "engine/program/capture/libraries.h"

namespace warpdial::injection {

/// Its size is 0 where no allocation holds the address.
Allocation allocationAt(uint64_t address);

/// Copies on a stream of its own, which waits for none of the program's, and whose copies are not listed.
class MemoryReader {
 public:
  MemoryReader();
  MemoryReader(const MemoryReader&) = delete;
  MemoryReader& operator=(const MemoryReader&) = delete;
  ~MemoryReader();

  /// Empty if it cannot be read.
  std::string read(uint64_t address, uint64_t bytes) const;
  /// Absent for a handle that is no texture's, and for a texture that TextureLayout cannot describe.
  std::optional<Texture> readTexture(uint64_t handle, uint64_t mostBytes) const;
  std::optional<Texture> readSurface(uint64_t handle, uint64_t mostBytes) const;

 private:
  bool readArray(CUarray array, uint64_t mostBytes, Texture& texture) const;

  CUstream stream_ = nullptr;
};

}  // namespace warpdial::injection
