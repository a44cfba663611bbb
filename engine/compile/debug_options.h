// What the compilers are told for a debug build, besides -G.
#pragma once

#include <string_view>

namespace warpdial {

/// LLVM's option to skip every optional pass, which NVRTC and nvcc pass on. With -G alone they still move variables
/// into registers, and then lose some variables, and some assignments to others. The option may stay in force for the
/// rest of the process, so NVRTC is given it only in a runner that compiles nothing else.
constexpr std::string_view kSkipAllPasses = "-opt-bisect-limit=0";

}  // namespace warpdial
