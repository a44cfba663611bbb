// Zeroed memory that costs only the pages that are touched, and that another process may share.
#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <string>

namespace warpdial {

/// A file in memory, of any size, that a process of the same user can open by its path.
class MemoryFile {
 public:
  explicit MemoryFile(uint64_t bytes);
  MemoryFile(const MemoryFile&) = delete;
  MemoryFile& operator=(const MemoryFile&) = delete;
  ~MemoryFile();

  int descriptor() const { return descriptor_; }
  std::string path() const;

 private:
  int descriptor_;
};

class MappedMemory {
 public:
  MappedMemory() = default;
  // Both fail where the system has no more.
  explicit MappedMemory(uint64_t bytes);
  /// The offset must be a multiple of the page size. That part of the file holds zeros again once this has gone.
  MappedMemory(const MemoryFile& file, uint64_t offset, uint64_t bytes);

  std::byte* data() const { return data_.get(); }

 private:
  std::shared_ptr<std::byte> data_;
};

uint64_t physicalMemoryBytes();

}  // namespace warpdial
