// Tells which variable a name in the host code means, where it may change, and what a function's callers pass for it.
#pragma once

#include "engine/source/unit.h"

namespace warpdial::source {

/// The tokens of the declaration round a token, up to it.
Tokens before(const Unit& unit, const Token& token);

/// Where the statement or the parameter that declares the name at `at` starts. Absent if the name is only used there.
std::optional<size_t> declarationAt(Tokens scope, size_t at);

/// The places of the variable that has this name at the end of `scope`, with its declaration first if that is in the
/// scope. A variable of the same name in a block that has ended is another one.
std::vector<size_t> mentionsOf(Tokens scope, std::string_view name);

/// The call that has the token at `at` as one whole argument.
struct CallArgument {
  const Token* function = nullptr;
  size_t position = 0;
};
std::optional<CallArgument> callArgumentAt(Tokens scope, size_t at);

/// Whether the variable at `at`, which ends before `next`, is updated, read from a stream, has its address taken, or
/// is passed by reference to a function of the unit.
bool isModifiedAt(const Unit& unit, Tokens scope, size_t at, size_t next);

/// What the callers of the function round `name` pass for it, if it is a parameter or a template parameter.
std::vector<Tokens> passedFor(const Unit& unit, const Token& name);

/// Whether several functions of the unit have this name and a body, so that a call could mean any of them.
bool isOverloaded(const Unit& unit, std::string_view name);

}  // namespace warpdial::source
