// Makes a self-contained Program of one kernel of a built module: its PTX, with the source that its lines are in.
#pragma once

#include "engine/code/carried_code.h"
#include "engine/code/program_code.h"
#include "engine/ptx/outline.h"

namespace warpdial {

// These leave ProgramKernel::compiled to the caller.

/// Absent where none of the kernel's code comes from that source or its headers.
std::optional<ProgramKernel> kernelWithSource(const ptx::Outline& module, const ptx::Item& entry,
                                              const CarriedCode& source, int architecture);

/// Its lines are those of the PTX. `name` is that of what it came from.
ProgramKernel kernelAsPtx(std::string ptx, const std::string& entry, const std::filesystem::path& name);

/// Absent where the script cannot be read, or the PTX has no lines of it.
std::optional<ProgramKernel> kernelOfScript(const std::string& ptx, const std::string& entry, const std::string& path,
                                            const std::string& compiler, int architecture);

}  // namespace warpdial
