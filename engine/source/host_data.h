// Reads what a program's host code puts in the structs, buffers and variables that a kernel is given.
#pragma once

#include "engine/source/launches.h"

namespace warpdial::source {

/// The expression that was last assigned to a member, such as ".size.x", or that the object's list of values has for
/// it. Empty where there is none.
Tokens memberValue(const Unit& unit, Tokens object, std::string_view member);

/// Whether the last thing that the host does to this buffer before the launch is to set it to zero.
bool isCleared(const Unit& unit, Tokens pointer);

/// Whether the host copies to this `__device__` variable, or takes its address.
bool isSetByHost(const Unit& unit, std::string_view symbol);

/// The host's variable that `cudaMemcpyToSymbol` copies to this one. Empty where there is none.
Tokens copiedToSymbol(const Unit& unit, std::string_view symbol);

}  // namespace warpdial::source
