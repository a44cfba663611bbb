// The instances of a file's kernel that are worth compiling: those that the host launches, and then guesses.
#pragma once

#include "engine/propose/draft.h"

namespace warpdial::propose {

/// The names of the unit's kernels, with their namespaces.
std::vector<std::string> kernelNames(const source::Unit& unit);

/// Of the kernel that the unit's program names. Fails if it names none of the unit's.
std::vector<Instance> instancesOf(const source::Unit& unit);

}  // namespace warpdial::propose
