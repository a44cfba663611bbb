#include "engine/experiment/ladder.h"

#include "engine/base/error.h"

namespace warpdial {
namespace {

bool isLetterOfName(char letter) { return std::isalnum(static_cast<unsigned char>(letter)) != 0 || letter == '_'; }

/// `declarator` is one of a declaration's parts between commas, such as "constexpr int TILE = 32" or "PADDING = 0".
std::string_view literalIn(std::string_view declarator, std::string_view name) {
  const size_t equals = declarator.find('=');
  if (equals == std::string_view::npos) return {};
  std::string_view before = trim(declarator.substr(0, equals));
  if (!before.ends_with(name)) return {};
  before.remove_suffix(name.size());
  if (!before.empty() && isLetterOfName(before.back())) return {};
  const std::string_view value = trim(declarator.substr(equals + 1));
  if (value == "true" || value == "false") return value;
  const std::string_view digits = value.substr(0, value.find_first_not_of("0123456789"));
  if (value.find_first_not_of("uUlL", digits.size()) != std::string_view::npos) return {};
  return digits;
}

}  // namespace

size_t chooseRung(std::span<const Rung> ladder, Scope& scope) {
  const auto rung = std::ranges::find_if(ladder, [&](const Rung& one) { return scope.evaluate(one.when) != 0; });
  if (rung == ladder.end()) fail("the kernel has no rung for these settings");
  return rung - ladder.begin();
}

const LaunchSpec& shownLaunchOf(const Rung& rung, Scope& scope) {
  const uint64_t shown = scope.count(rung.shown, "the shown launch");
  if (shown >= rung.launches.size() || scope.evaluate(rung.launches[shown].when) == 0)
    fail("launch {} is to be shown, but it does not run at these settings", shown);
  return rung.launches[shown];
}

std::string whyGeneral(const Rung& rung, const Launch& launch, Scope& scope) {
  for (unsigned axis = rung.dimensions; axis < 3; ++axis) {
    if (launch.block[axis] > 1) return fmt::format("the block has more than one thread along {}", kAxisNames[axis]);
    if (launch.grid[axis] > 1) return fmt::format("the grid has more than one block along {}", kAxisNames[axis]);
  }
  for (const Requirement& need : rung.needs) {
    if (scope.evaluate(need.expression) == 0) return need.message;
  }
  for (unsigned axis = 0; axis < 3; ++axis) {
    if (launch.grid[axis] < scope.evaluate(rung.fittedGrid[axis])) return "the grid is too small for the data";
    if (uint64_t{launch.grid[axis]} * launch.block[axis] > INT32_MAX) return "an int cannot number so many threads";
  }
  return {};
}

std::string_view literalOfConstant(std::string_view source, std::string_view name) {
  constexpr std::string_view kKeyword = "constexpr ";
  for (size_t at = source.find(kKeyword); at != std::string_view::npos; at = source.find(kKeyword, at + 1)) {
    const size_t lineStart = source.rfind('\n', at) + 1;
    const std::string_view before = trim(source.substr(lineStart, at - lineStart));
    if (!before.empty() && before != "static") continue;  // A comment, or `if constexpr`.
    const std::string_view declaration = source.substr(at, source.find_first_of(";({", at) - at);
    for (const std::string_view declarator : split(declaration, ',')) {
      if (const std::string_view literal = literalIn(declarator, name); !literal.empty()) return literal;
    }
  }
  return {};
}

}  // namespace warpdial
