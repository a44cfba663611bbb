// Reads the scopes and the variables of a debug build from its DWARF.
#pragma once

#include <memory>

#include "engine/ptx/debug_info.h"
#include "engine/ptx/module.h"

namespace warpdial::debug {

/// `module` is the same PTX, parsed, and `kernel` the name of one of its entries. Fails where the DWARF cannot be read,
/// or says nothing of that kernel.
std::shared_ptr<ptx::DebugInfo> readDebugInfo(std::string_view text, const ptx::Module& module,
                                              const std::string& kernel);

}  // namespace warpdial::debug
