// Splits a function's body into its statements, by their shape alone.
#pragma once

#include "engine/source/tokens.h"

namespace warpdial::source {

struct Statement;

/// The statements between two braces, or the one statement of a loop or a branch that has no braces.
struct Body {
  const Token* opener = nullptr;  ///< The `{`; with no braces, the `)`, `else` or `do` before the statement.
  std::vector<Statement> statements;

  bool hasBraces() const { return *opener == "{"; }
};

struct Statement {
  enum class Kind : uint8_t { Plain, Block, If, Switch, Loop };

  Kind kind = Kind::Plain;
  Tokens tokens{};
  Tokens condition{};          ///< All that is in the round brackets, for a `for` too.
  std::vector<Body> bodies{};  ///< An `if` with an `else` has two.

  bool contains(const Token& token) const;
};

/// `inside` are the tokens between a pair of braces, as in Declaration::body. What is nested too deeply is Plain.
Body readBody(Tokens inside);

}  // namespace warpdial::source
