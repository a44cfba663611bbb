// The program's live allocations, as far as the host must know them: what kind each is, and where it is mapped.
#pragma once

#include "engine/program/runtime/call.h"

namespace warpdial::runtime {

struct Allocation {
  uint64_t address = 0;
  uint64_t bytes = 0;
  protocol::MemoryKind kind = protocol::MemoryKind::Device;
  unsigned flags = 0;  ///< As the program gave them, for pinned memory.
  bool isVariable = false;
  bool belongsToGraph = false;            ///< It is never freed, as each launch of the graph uses it again.
  std::shared_ptr<uint64_t> poolBytes{};  ///< Its pool's count of the bytes in use.
};

/// Null for no bytes.
void* allocate(uint64_t bytes, protocol::MemoryKind kind);
void release(const void* pointer, bool isPinned);

/// Makes a module's variable known, and maps it if it is managed.
void adoptVariable(const protocol::Allocation& variable);

/// The one that holds the address, or null.
Allocation* allocationAt(uint64_t address);

/// Whether the address is in device or managed memory, or was before that was freed.
bool isOnDevice(uint64_t address);

/// Unmaps and forgets all but the variables.
void forgetAllocations();

}  // namespace warpdial::runtime
