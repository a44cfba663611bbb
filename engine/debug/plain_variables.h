// The little that is known of a kernel's variables without a debug build.
#pragma once

#include "engine/compile/kernel.h"
#include "engine/ptx/debug_info.h"

namespace warpdial::debug {

/// Its parameters, with the values that the launch gives them, and its shared, constant and device variables.
std::shared_ptr<const ptx::DebugInfo> plainVariablesOf(const CompiledKernel& kernel);

/// Adds, as if they were outside functions, the kernel's variables in memory that `info` says nothing of.
void addUndescribedVariables(const CompiledKernel& kernel, ptx::DebugInfo& info);

}  // namespace warpdial::debug
