// What an editor needs to know of a kernel's source at given knobs: where the kernel is, what is not compiled, and
// which lines each slider changes.
#pragma once

#include <set>

#include "engine/experiment/manifest.h"
#include "engine/source/line_range.h"
#include "engine/source/predefined_macros.h"

namespace warpdial::source {

/// A ladder's rung fits on a slide if it has no more lines than this.
constexpr int kMostLinesOfSlide = 30;

/// A stretch of code that the shown kernel does not need, with its comments.
struct OtherKernels {
  LineRange lines{};
  std::vector<std::string> names{};  ///< Of the kernels in it. It may hold only their helpers.
};

struct Outline {
  LineRange kernel{};
  std::vector<LineRange> kernelCode{};  ///< The kernel, and all that it needs.
  /// Ascending: the branches that are surely not compiled. In a catalogue kernel, the directives that choose them too.
  std::vector<LineRange> folds{};
  std::vector<OtherKernels> otherKernels{};          ///< Ascending. Only a long rung of a ladder has any.
  std::map<std::string, std::set<int>> axisLines{};  ///< By the axis's id.
};

/// `program` has the knobs' values in it, and `kernel` any arguments of its template. Empty for a language but CUDA
/// C++. Fails where the program expands past the preprocessor's limits.
Outline outlineOf(const Manifest& manifest, const Program& program, std::string_view kernel, Target target);

}  // namespace warpdial::source
