// What lies where in the program's address space: its files, its callers and its mappings.
#pragma once

#include "engine/program/capture/link.h"

namespace warpdial::injection {

/// The executable or library that holds the address, and how far in. The path is empty where none does.
StackFrame placeOf(const void* address);

std::vector<Allocation> listMappings();

bool isPython();

/// The number of the place from which the program made the present call. A new one is sent first.
uint32_t siteOfCall(const Turn& turn, const std::string& function);

}  // namespace warpdial::injection
