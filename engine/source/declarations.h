// Splits C++ into its declarations, by their shape alone: no name needs to be known.
#pragma once

#include "engine/source/tokens.h"

namespace warpdial::source {

/// One name that a declaration gives to a variable, a member, a parameter or a type.
struct Declarator {
  std::vector<Token> type;  ///< With its stars, and without its extents.
  std::string_view name;    ///< Empty for an unnamed parameter.
  std::vector<Tokens> extents;
  Tokens initialiser;
};

struct Declaration {
  enum class Kind : uint8_t { Function, Variable, Type, Alias, UsingNamespace, Other };

  Kind kind = Kind::Other;
  Tokens tokens;
  std::string scope;       ///< "a::b::"
  std::string_view name;   ///< The first of `names`.
  std::string_view owner;  ///< The class of a member that is defined outside it.
  std::vector<std::string_view> names;
  bool isTemplate = false;
  Tokens templateParameters;
  Tokens templateArguments;  ///< Of a specialisation or an explicit instantiation.
  Tokens head;               ///< From after the template's parameters up to the body.
  Tokens parameters;
  std::optional<Tokens> body;

  std::string fullName() const {
    if (owner.empty()) return scope + std::string(name);
    return scope + std::string(owner) + "::" + std::string(name);
  }
  bool isKernel() const { return kind == Kind::Function && head.mentions({"__global__"}); }
  bool isForDevice() const {
    return head.mentions({"__device__", "__global__", "__constant__", "__shared__", "__managed__", "constexpr"});
  }
};

/// Splits the tokens of a file, or of a class's body. Declarations inside namespaces are listed with the others.
std::vector<Declaration> splitDeclarations(Tokens tokens);

/// "const float *a, b[4] = {}" without its semicolon, or one parameter.
std::vector<Declarator> readDeclarators(Tokens tokens);

}  // namespace warpdial::source
