// Tells whether a kernel's author asks for double precision. The PTX cannot: there, `double y = x * 0.9` and
// `float y = x * 0.9` look alike.
#pragma once

#include "engine/source/unit.h"

namespace warpdial::source {

/// Whether neither the kernels nor anything that they use names a type or a function of double precision. A constant
/// such as `const double kPi = 3.14` does not count, since it is only a literal with a name. False for no kernels.
bool namesNoDouble(const Unit& unit, const std::vector<const Declaration*>& kernels);

}  // namespace warpdial::source
