// The lines of a kernel's source that each slider changes.
#pragma once

#include "engine/experiment/manifest.h"
#include "engine/source/branches.h"
#include "engine/source/outline.h"

namespace warpdial::source {

/// By the axis's id. It follows the macros and constants that are defined from a knob, and the functions of headers.
/// A knob in a condition changes the branch that is taken. The outline must have its kernel and the kernel's code.
std::map<std::string, std::set<int>> findAxisLines(const Manifest& manifest, const Unit& unit, Tokens written,
                                                   const Outline& outline, const std::vector<Branch>& branches);

}  // namespace warpdial::source
