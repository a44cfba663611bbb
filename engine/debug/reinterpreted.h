// Dynamic shared memory is often declared as bytes, or hidden in a helper, and used through a pointer of another type.
#pragma once

#include "engine/compile/kernel.h"
#include "engine/ptx/debug_info.h"

namespace warpdial::debug {

/// The first pointer variable that is made from that variable of the PTX. Null unless all such point to one type. The
/// kernel is a debug build.
const ptx::SourceVariable* pointerInto(const CompiledKernel& kernel, const std::string& symbol);

}  // namespace warpdial::debug
