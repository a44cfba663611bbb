// Memory of the program's own that it has registered. The GPU cannot reach it, so each range has a mirror in pinned
// memory, which is brought up to date around each launch once a kernel may know its address.
#pragma once

#include "engine/program/runtime/call.h"

namespace warpdial::runtime {

struct Registration {
  uint64_t host = 0;
  uint64_t bytes = 0;
  uint64_t mirror = 0;  ///< Of the first byte.
  unsigned flags = 0;
  bool isExposed = false;
};

void registerMemory(uint64_t address, uint64_t bytes, unsigned flags);
void unregisterMemory(uint64_t address);
void forgetRegistrations();

/// The one that holds the address, in the program's memory or in its mirror. Null if none does.
Registration* registrationAt(uint64_t address);

/// The address for a kernel to use. Any that is not registered stays as it is.
uint64_t exposeToKernels(uint64_t address);

/// The reverse.
uint64_t unmirrored(uint64_t address);

void fillMirrors();
void readMirrorsBack();

}  // namespace warpdial::runtime
