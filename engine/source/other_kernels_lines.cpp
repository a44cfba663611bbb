#include "engine/source/other_kernels_lines.h"

namespace warpdial::source {
namespace {

LineRange linesOfDeclaration(const Declaration& declaration) {
  return {.first = declaration.tokens[0].line, .last = declaration.tokens.back().line};
}

/// The declarations that can go. One that has to stay keeps all that it needs in turn.
std::vector<const Declaration*> spareDeclarations(const Unit& unit, std::set<const Declaration*> needed) {
  std::vector<const Declaration*> own;
  for (const Declaration& declaration : unit.declarations()) {
    if (declaration.tokens[0].file == 0) own.push_back(&declaration);
  }
  const auto mustStay = [&](const Declaration* one) {
    const LineRange lines = linesOfDeclaration(*one);
    const auto sharesLine = [&](const Declaration* other) {
      return other != one && lines.overlaps(linesOfDeclaration(*other));
    };
    return lines.first == 1 || one->kind == Declaration::Kind::UsingNamespace || std::ranges::any_of(own, sharesLine);
  };
  std::vector<const Declaration*> staying;
  std::ranges::copy_if(own, std::back_inserter(staying), mustStay);
  needed.insert(staying.begin(), staying.end());
  if (!staying.empty()) needed.merge(unit.neededBy(staying));
  std::erase_if(own, [&](const Declaration* one) { return needed.contains(one); });
  return own;
}

/// With the comment above it, unless that opens the file, and with one of the blank lines around it.
LineRange withSurroundings(LineRange range, const std::vector<std::string_view>& lines) {
  const auto isBlank = [&](int line) { return line <= std::ssize(lines) && trim(lines[line - 1]).empty(); };
  int first = range.first;
  while (first > 1 && trim(lines[first - 2]).starts_with("//")) --first;
  if (first > 1) range.first = first;
  if (isBlank(range.last + 1)) ++range.last;
  return range;
}

}  // namespace

std::vector<OtherKernels> findOtherKernels(const Unit& unit, const std::set<const Declaration*>& needed) {
  constexpr size_t kMostDeclarationsToFold = 2000;
  if (unit.declarations().size() > kMostDeclarationsToFold) return {};
  const std::vector<std::string_view> lines = linesOf(unit.program().source);
  std::vector<OtherKernels> all;
  for (const Declaration* declaration : spareDeclarations(unit, needed)) {
    const LineRange range = withSurroundings(linesOfDeclaration(*declaration), lines);
    if (all.empty() || all.back().lines.last + 1 < range.first) all.push_back({.lines = range});
    all.back().lines.last = range.last;
    if (declaration->isKernel()) all.back().names.emplace_back(declaration->name);
  }
  return all;
}

}  // namespace warpdial::source
