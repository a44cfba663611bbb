#include "engine/source/host_data.h"

#include <algorithm>

namespace warpdial::source {
namespace {

/// A member's value in a list such as `{1, 2}` or `{.x = 1, .y = 2}`.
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
  if (found == info->members.end()) return {};
  return items[found - info->members.begin()];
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
      if (scope[end] != "=") return {};
      Tokens value = scope.slice(end + 1, scope.find({";", ","}, end));
      while (value[value.find({"="})] == "=") value = value.slice(value.find({"="}) + 1);
      return value;
    }
    if (end == at + 1 && scope[at - 1] == "&") return {};  // A call may set it.
    if (end > at + 1 || !scope[at - 1].isName()) continue;
    size_t open = at + 1;
    if (scope[open] == "=") ++open;
    if (scope[open] != "{") return {};
    return listedValue(unit, scope[at - 1], scope.inside(open), member.substr(1));
  }
  return {};
}

bool isCleared(const Unit& unit, Tokens pointer) {
  const Tokens name = bare(pointer);
  if (name.size() != 1) return false;
  const Tokens scope = before(unit, name[0]);
  for (size_t at = scope.size(); at-- > 0;) {
    if (!scope[at].isOneOf({"cudaMemset", "cudaMemsetAsync", "cudaMemcpy", "cudaMemcpyAsync"})) continue;
    const auto items = scope.inside(at + 1).items();
    if (items.size() >= 3 && bare(items[0]).spelled() == name[0].text) return items[1].spelled() == "0";
  }
  return false;
}

bool isSetByHost(const Unit& unit, std::string_view symbol) {
  const Tokens tokens = unit.tokens();
  for (size_t at = 0; at < tokens.size(); ++at) {
    const bool sets = tokens[at].text.starts_with("cudaMemcpyToSymbol") || tokens[at] == "cudaGetSymbolAddress";
    if (sets && tokens.inside(at + 1).mentions({symbol})) return true;
  }
  return false;
}

Tokens copiedToSymbol(const Unit& unit, std::string_view symbol) {
  const Tokens tokens = unit.tokens();
  for (size_t at = 0; at < tokens.size(); ++at) {
    if (tokens[at + 2] != symbol || !tokens[at].text.starts_with("cudaMemcpyToSymbol")) continue;
    const auto items = tokens.inside(at + 1).items();
    if (items.size() < 2) continue;
    const Tokens from = bare(items[1]);
    if (from[0] == "&") return from.slice(1);
  }
  return {};
}

}  // namespace warpdial::source
