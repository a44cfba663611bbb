// ptxas knows only lines of PTX. This moves its errors to the lines of the source that they come from.
#pragma once

#include <string>
#include <string_view>

namespace warpdial {

bool hasAssemblerErrors(std::string_view log);

/// The log, with each error of ptxas's written as one of a compiler's in the file `source`. An error that cannot be
/// placed stays as it is. With no `source`, the PTX is the user's own file, and its lines are kept.
std::string withSourceLines(std::string_view log, std::string_view ptx, std::string_view source);

}  // namespace warpdial
