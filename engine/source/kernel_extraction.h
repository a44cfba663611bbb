// Leaves of a user's program only what one kernel needs, with every line in its place. NVRTC compiles no host code, and
// has none of the host's headers.
#pragma once

#include "engine/source/unit.h"

namespace warpdial::source {

struct Extracted {
  std::string source;
  std::map<std::string, std::string> headers;  ///< By the names that `source` now includes them under.
  std::string preamble;              ///< The toolkit's headers that the code needs, whether it names them or not.
  std::vector<std::string> missing;  ///< Headers that were not found, and are not the system's.
  bool dropsSystemHeaders = false;   ///< Some that device code might need.
  bool usesGnuExtensions = false;    ///< Such as statements within an expression, which NVRTC refuses.
};

/// NVRTC has none of the host's headers. nvcc has them, but is quicker without those that the kernel seems not to use.
enum class HostHeaders : uint8_t { Dropped, CalledFor, Kept };

/// With no kernels, only the includes and the constants change.
Extracted extractKernels(const Unit& unit, const std::vector<const Declaration*>& kernels, HostHeaders host);

/// The name that the compiler knows a header by: this prefix, and its number.
constexpr std::string_view kFlatNamePrefix = "warpdial-header-";
std::string flatName(uint16_t file);

/// Whether the name is that of a header of the toolkit, the C or C++ library, or the operating system.
bool isSystemHeader(std::string_view name);

}  // namespace warpdial::source
