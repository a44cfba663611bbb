// The memory of the simulated GPU: what a program has allocated, where, and what of it has been written.
#pragma once

#include <deque>
#include <map>

#include "engine/platform/mapped_memory.h"
#include "engine/program/protocol.h"

namespace warpdial {

struct Allocation {
  /// It is named after the parameter that it was last given to.
  Buffer buffer{};
  protocol::MemoryKind kind = protocol::MemoryKind::Device;
  uint32_t site = 0;
  uint32_t freedAt = 0;
  bool hasName = false;
  bool isCudas = false;  ///< A module's variable or the heap, which the program cannot free.
  MappedMemory memory{};

  uint64_t address() const { return buffer.recordedAddress; }
  uint64_t bytes() const { return buffer.bytes(); }
};

class Allocations {
 public:
  /// A use of so many of the latest to be freed can still be told. Then their addresses are given out again.
  static constexpr size_t kMostFreed = 64;

  explicit Allocations(uint64_t capacityBytes) : capacityBytes_(capacityBytes), file_(kProgramAddressBytes) {}

  std::string memoryFile() const { return file_.path(); }
  uint64_t freeBytes() const { return capacityBytes_ - usedBytes_; }

  /// Null if there is no room. It holds zeros, which count as written.
  Allocation* allocate(uint64_t bytes, protocol::MemoryKind kind, uint32_t site);
  /// The same for memory of which little is ever touched, so that it takes no room.
  Allocation* reserve(uint64_t bytes);
  void release(Allocation& allocation, uint32_t site);

  /// The one that holds the address, or that it most likely overran. It may have been freed.
  Allocation* near(uint64_t address);
  /// By address, with those that were lately freed.
  std::map<uint64_t, Allocation>& all() { return all_; }

 private:
  Allocation* place(uint64_t bytes, protocol::MemoryKind kind);

  uint64_t capacityBytes_;
  uint64_t usedBytes_ = 0;
  uint64_t count_ = 0;
  MemoryFile file_;
  std::map<uint64_t, Allocation> all_;
  std::deque<uint64_t> freed_;
  uint64_t nextGranule_ = 0;
  std::multimap<uint64_t, uint64_t> gaps_;  ///< The first granule of each, by their number.
};

}  // namespace warpdial
