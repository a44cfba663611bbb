// What an editor needs to know of a kernel's source at given knobs: where the kernel is, what is not compiled, and
// which lines each slider changes.
#pragma once

#include <set>

#include "engine/experiment/manifest.h"
#include "engine/source/line_range.h"
#include "engine/source/predefined_macros.h"

namespace warpdial::source {

struct Outline {
  LineRange kernel{};
  std::vector<LineRange> kernelCode{};  ///< The kernel, and all that it needs.
  /// Ascending: the branches that are surely not compiled. In a catalogue kernel, the directives that choose them too.
  std::vector<LineRange> folds{};
  std::map<std::string, std::set<int>> axisLines{};  ///< By the axis's id.
};

/// `program` has the knobs' values in it, and `kernel` any arguments of its template. Empty for a language but CUDA
/// C++. Fails where the program expands past the preprocessor's limits.
Outline outlineOf(const Manifest& manifest, const Program& program, std::string_view kernel, Target target);

}  // namespace warpdial::source
