// The branches that are chosen at compile time, and which of them are compiled.
#pragma once

#include "engine/source/line_range.h"
#include "engine/source/types.h"

namespace warpdial::source {

struct Branch {
  LineRange condition;  ///< The directive, or the head of an `if constexpr`.
  LineRange body;       ///< It has no lines after an `#endif`.
  bool isTaken = false;
  bool isDirective = true;
  size_t group = 0;  ///< Equal for the branches of one `#if`, or of one `if constexpr`.
};

/// Those of the program's own source whose outcome is sure. `written` are that source's tokens, and `kernelCode` the
/// lines that only the GPU runs.
std::vector<Branch> directiveBranches(const Unit& unit, Tokens written, const std::vector<LineRange>& kernelCode);

/// The branches, in braces, of each `if constexpr` whose condition has only numbers, macros and these arguments of the
/// function's template.
std::vector<Branch> constexprBranches(const Declaration& function, const TemplateValues& arguments);

}  // namespace warpdial::source
