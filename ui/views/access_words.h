// Speaks of an access as the kernel's author would: "tile[x][y]" and "c[1000]", not byte 4000.
#pragma once

#include "engine/analysis/array_names.h"
#include "ui/model/scene.h"

namespace warpdial::ui {

/// The array of a site that has a region. That of dynamic shared memory is as long as the launch makes it.
NamedArray arrayOf(const Result& result, const Site& site);

/// "tile[3][16]", or the bare address where the array is not known.
std::string elementAt(const Result& result, const Site& site, uint64_t address);

/// "tile[32][33]", or the name alone where the shape is not known.
std::string declarationOf(const NamedArray& array);

/// How a line of source reads or writes that array, such as "s[t + gap]". The name alone where the line does so in
/// several ways, or in none that can be seen.
std::string accessAsWritten(std::string_view line, const std::string& name, Operation operation);

/// "reads tile[x][y]"
std::string describeAccess(const Result& result, const AccessSummary& access);

/// "Line 14, warp 0 reads tile[x][y]", with the iteration where it is not the first.
std::string describeRequest(const Result& result, const Focus& focus);

/// While a block is stepped, says that the request is the line's costliest, and so need not be this step's.
std::string stepCaveat(const Scene& scene, const Focus& focus);

/// Why a view shows another line than the selected one, as "Line 9 has no shared access. ". Empty if it does not.
std::string whyAnotherLine(const Scene& scene, const Focus& focus, std::string_view kind);

/// Why a focus that has an access has no request.
std::string whyNoRequest(const Scene& scene, const Focus& focus, std::string_view kind);

}  // namespace warpdial::ui
