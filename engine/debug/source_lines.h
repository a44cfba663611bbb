// What the text of a kernel's lines says: the names and array elements on each, and whether it has a condition.
#pragma once

#include "engine/plan/plan.h"
#include "engine/source/tokens.h"

namespace warpdial::debug {

class SourceLines {
 public:
  /// The plan must outlive it. Only CUDA C++ is read.
  explicit SourceLines(const Plan& plan);

  bool mentions(int line, std::string_view name) const;
  /// Such as `s[t]` and `s[t + gap]`, each once.
  std::vector<std::string> elementsOn(int line) const;
  /// Whether it has the whole condition of an `if` or a `while`, and nothing else that branches.
  bool hasOneCondition(int line) const;

 private:
  source::Tokens tokensOn(int line) const;

  std::string_view text_;
  std::vector<source::Token> tokens_;
};

}  // namespace warpdial::debug
