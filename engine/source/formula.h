// C++ arithmetic, restated in the language of manifests, so that what was read from a file can follow the sliders.
#pragma once

#include <functional>
#include <optional>

#include "engine/source/tokens.h"

namespace warpdial::source {

struct Formula {
  double value = 0;  ///< With every name at its first value.
  std::string text;
  bool isReal = false;
  bool isFixed = true;  ///< It names nothing.
  bool isSure = true;   ///< Otherwise the program may give it another value.

  static Formula number(double value, bool isReal = false);
  static Formula named(std::string name, double value);
};

using MaybeFormula = std::optional<Formula>;

/// A value that stands for some factors in a row, such as `rows * columns`.
struct Product {
  Tokens factors;
  Formula value;
};

/// What the reader cannot know by itself. Any of these may be empty.
struct Lookups {
  /// A name with its members, such as `block.x`, or a token that stands for a macro.
  std::function<MaybeFormula(Tokens name)> value{};
  std::function<MaybeFormula(Tokens name, const std::vector<MaybeFormula>& arguments)> call{};
  std::function<std::optional<uint64_t>(Tokens type)> sizeOf{};
  std::span<const Product> products{};
};

/// Absent unless all of the tokens are one expression whose value can be told.
MaybeFormula readFormula(Tokens tokens, const Lookups& names = {});

/// `operation` is one of C++'s binary operators, or "min" or "max".
MaybeFormula combine(std::string_view operation, const MaybeFormula& left, const MaybeFormula& right);

}  // namespace warpdial::source
