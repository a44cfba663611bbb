// Guesses at the sizes that a file leaves to its build, as one that a Python script compiles with -DHEAD_SIZE=….
#pragma once

#include "engine/compile/diagnostics.h"
#include "engine/experiment/manifest.h"

namespace warpdial::propose {

/// Defines those of the names behind these errors that look like such sizes, and returns a note on each.
std::vector<std::string> guessSizeMacros(FileRequest& request, const std::vector<Diagnostic>& errors);

}  // namespace warpdial::propose
