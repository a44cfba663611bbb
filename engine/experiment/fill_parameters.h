// The fills that take parameters: "random(BOUND)", and a sparse matrix's arrays, such as "csr_starts(ROWS, LENGTH)".
#pragma once

#include <string>
#include <vector>

#include "engine/experiment/buffer.h"
#include "engine/experiment/expression.h"

namespace warpdial {

/// The expressions in the parentheses after a fill's name. Fails unless the fill takes that many.
std::vector<std::string> fillParametersIn(std::string_view text, Fill fill);

/// Completes the rule with their values. Fails where the buffer's type or length does not suit them.
void applyFillParameters(const std::vector<std::string>& parameters, Scope& scope, FillRule& rule);

/// The buffer as an argument that gives the same contents: "f32[1024]", "i32[9]:csr_starts(8, 2, 2, 1, 4)".
std::string spellBuffer(const FillRule& rule);

}  // namespace warpdial
