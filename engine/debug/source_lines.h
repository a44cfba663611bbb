// What the text of a kernel's lines says: the names and array elements on each, and where a condition leads.
#pragma once

#include "engine/plan/plan.h"
#include "engine/source/tokens.h"

namespace warpdial::debug {

/// A line and a column, both from 1.
using TextPlace = std::pair<int, int>;

/// The statements that run if a condition holds.
struct GuardedText {
  TextPlace first;
  TextPlace last;

  bool holds(TextPlace place) const { return first <= place && place <= last; }
};

class SourceLines {
 public:
  /// The plan must outlive it. Only CUDA C++ is read.
  explicit SourceLines(const Plan& plan);

  bool mentions(int line, std::string_view name) const;
  /// Such as `s[t]` and `s[t + gap]`, each once.
  std::vector<std::string> elementsOn(int line) const;
  /// For the line's first `if` or `while`, provided that its whole condition is on that line.
  std::optional<GuardedText> guardedBy(int line) const;

 private:
  source::Tokens tokensOn(int line) const;
  TextPlace placeOf(const source::Token& token) const;

  std::string_view text_;
  std::vector<source::Token> tokens_;
};

}  // namespace warpdial::debug
