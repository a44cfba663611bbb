// Reads operands and variable declarations: the parts of the grammar that need no context.
#pragma once

#include "engine/ptx/lexer.h"
#include "engine/ptx/module.h"

namespace warpdial::ptx {

/// Every name comes back as a Symbol; the parser tells registers apart once it knows the scopes.
Operand parseOperand(Lexer& lexer);

/// What follows a state space's directive, up to the `;`, or the `,` or `)` of a parameter list.
std::vector<Variable> parseVariables(Lexer& lexer, StateSpace space, bool inParameterList);

}  // namespace warpdial::ptx
