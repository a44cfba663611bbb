// From a kernel's PTX to the tracer's ops, with every call inlined.
#pragma once

#include "engine/trace/op.h"

namespace warpdial::trace {

/// Local variables take their room in `memory`.
Code decode(const Launch& launch, const CompiledKernel& kernel, const std::string& fileName, Memory& memory);

}  // namespace warpdial::trace
