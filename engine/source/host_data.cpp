#include "engine/source/host_data.h"

#include <algorithm>

namespace warpdial::source {
namespace {

/// Of `{1, 2}` or `{.x = 1, .y = 2}`.
Tokens listedValue(const Unit& unit, const Token& type, Tokens list, std::string_view member) {
  const std::vector<Tokens> items = list.items();
  for (const Tokens item : items) {
    if (item[0] == "." && item[1] == member && item[2] == "=") return item.slice(3);
  }
  const auto& definitions = unit.named(type.text);
  const bool constructs = std::ranges::any_of(definitions, [&](const Declaration* one) {
    return one->body && (one->body->mentions({type.text}) || one->head.mentions({":"}));
  });
  const auto info = describeType(unit, std::span(&type, 1));
  if (!info || constructs || list[0] == "." || items.size() != info->members.size()) return {};
  const auto found = std::ranges::find(info->members, member, &TypeInfo::Member::name);
  return found == info->members.end() ? Tokens() : items[found - info->members.begin()];
}

}  // namespace

Tokens memberValue(const Unit& unit, Tokens object, std::string_view member) {
  const Tokens name = bare(object);
  if (name.size() != 1 || !name[0].isName()) return {};
  const Tokens scope = before(unit, name[0]);
  for (size_t at = scope.size(); at-- > 0;) {
    if (scope[at] != name[0].text || scope[at - 1].isOneOf({".", "->"})) continue;
    size_t end = at + 1;
    while (scope[end] == ".") end += 2;
    if (scope.slice(at + 1, end).spelled() == member && scope[end].isOneOf({"=", "+=", "-=", "*=", "/=", "++", "--"})) {
      Tokens value = scope[end] == "=" ? scope.slice(end + 1, scope.find({";", ","}, end)) : Tokens();
      while (value[value.find({"="})] == "=") value = value.slice(value.find({"="}) + 1);
      return value;
    }
    if (end == at + 1 && scope[at - 1] == "&") return {};  // A call may set it.
    if (end > at + 1 || !scope[at - 1].isName()) continue;
    const size_t open = at + (scope[at + 1] == "=" ? 2 : 1);
    return scope[open] == "{" ? listedValue(unit, scope[at - 1], scope.inside(open), member.substr(1)) : Tokens();
  }
  return {};
}

bool isCleared(const Unit& unit, Tokens pointer) {
  const Tokens name = bare(pointer);
  const Tokens scope = name.size() == 1 ? before(unit, name[0]) : Tokens();
  for (size_t at = scope.size(); at-- > 0;) {
    if (!scope[at].isOneOf({"cudaMemset", "cudaMemsetAsync", "cudaMemcpy", "cudaMemcpyAsync"})) continue;
    const auto items = scope.inside(at + 1).items();
    if (items.size() >= 3 && bare(items[0]).spelled() == name[0].text) return items[1].spelled() == "0";
  }
  return false;
}

Tokens copiedToSymbol(const Unit& unit, std::string_view symbol) {
  const Tokens tokens = unit.tokens();
  for (size_t at = 0; at < tokens.size(); ++at) {
    if (tokens[at + 2] != symbol || !tokens[at].text.starts_with("cudaMemcpyToSymbol")) continue;
    const auto items = tokens.inside(at + 1).items();
    const Tokens from = items.size() >= 2 ? bare(items[1]) : Tokens();
    if (from[0] == "&") return from.slice(1);
  }
  return {};
}

}  // namespace warpdial::source
