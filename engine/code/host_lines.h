// The lines of the user's source at which calls were made, from a program's debugging information.
#pragma once

#include <span>

#include "engine/code/call_site.h"

namespace warpdial {

/// Gives each site that has no line that of its innermost frame in the user's own code, where there is one.
void findHostLines(std::span<CallSite> sites);

}  // namespace warpdial
