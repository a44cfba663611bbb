#include "engine/source/double_names.h"

namespace warpdial::source {
namespace {

/// The type, its vectors, and the parts of the toolkit that compute in doubles. A name such as `doubleBuffer` is none
/// of those.
bool meansDouble(const Token& token) {
  if (!token.isName()) return false;
  const std::string_view name = token.text;
  const auto has = [&](std::string_view part) { return name.find(part) != std::string_view::npos; };
  if (name.starts_with("__") || name.starts_with("curand") || name.starts_with("make_"))
    return has("double") || has("Double") || has("_poisson") || has("MRG32k3a");
  return token.isOneOf({"double", "double1", "double2", "double3", "double4", "double4_16a", "double4_32a", "double_t",
                        "float64_t", "cuDoubleComplex", "cufftDoubleComplex", "cufftDoubleReal"});
}

bool isNamedLiteral(const Declaration& declaration) {
  const Tokens tokens = declaration.tokens;
  return declaration.kind == Declaration::Kind::Variable && tokens.mentions({"const", "constexpr"}) &&
         tokens.mentions({"="}) && !tokens.slice(0, tokens.find({"="})).mentions({"[", "*"});
}

}  // namespace

bool namesNoDouble(const Unit& unit, const std::vector<const Declaration*>& kernels) {
  if (kernels.empty() || std::ranges::any_of(tokenise(unit.program().kernel), meansDouble)) return false;
  return std::ranges::none_of(unit.neededBy(kernels), [&](const Declaration* declaration) {
    return !isNamedLiteral(*declaration) && !unit.isInStandIn(declaration->tokens[0]) &&
           std::ranges::any_of(declaration->tokens, meansDouble);
  });
}

}  // namespace warpdial::source
