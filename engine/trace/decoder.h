// From a kernel's PTX to the tracer's ops, with every call inlined.
#pragma once

#include "engine/trace/call_map.h"

namespace warpdial::trace {

/// Local variables take their room in `memory`. `calls` is filled in unless it is null.
Code decode(const Launch& launch, const CompiledKernel& kernel, const std::string& fileName, Memory& memory,
            CallMap* calls = nullptr);

/// Whether any form of it can be decoded.
bool knowsOpcode(const std::string& opcode);

}  // namespace warpdial::trace
