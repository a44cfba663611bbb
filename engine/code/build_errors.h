// Says why a program cannot be built, and names what it needs that Warpdial or today's CUDA lacks.
#pragma once

#include <string>
#include <vector>

namespace warpdial {

/// Whether `-lNAME` is a library of NVIDIA's, or for graphics. A simulated program is linked with none of them.
bool isGpuLibrary(std::string_view name);

/// Fails if any of these undefined symbols is of such a library.
void refuseLackedCalls(const std::string& program, const std::vector<std::string>& symbols);

/// Throws a CompileError with the compiler's log and any advice.
[[noreturn]] void failToCompileFile(const std::string& path, const std::string& log, bool simulated);

/// Throws an Error for the linker's log.
[[noreturn]] void failToLink(const std::string& program, const std::string& log, bool simulated);

}  // namespace warpdial
