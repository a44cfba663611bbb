// The instances of a file's kernel that are worth compiling: those that the host launches, and then guesses.
#pragma once

#include "engine/propose/draft.h"

namespace warpdial::propose {

/// The names of the unit's kernels, with their namespaces.
std::vector<std::string> kernelNames(const source::Unit& unit);

/// The same, but those that do nothing come last.
std::vector<std::string> likeliestKernelsFirst(const source::Unit& unit);

/// Where the user named no kernel and another could have been meant: which was taken, and why.
std::optional<std::string> noteOnChoice(const source::Unit& unit, const Instance& instance);

/// Of the kernel that the unit's program names. Fails if it names none of the unit's. Where the unit does not launch
/// it, the files near `path` are searched for one that does; an empty path turns that off.
std::vector<Instance> instancesOf(const source::Unit& unit, const std::string& path, source::Target target);

}  // namespace warpdial::propose
