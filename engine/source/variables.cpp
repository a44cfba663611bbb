#include "engine/source/variables.h"

#include <algorithm>

namespace warpdial::source {
namespace {

constexpr size_t kMostCallers = 8;
constexpr size_t kFurthestBack = 50'000;
constexpr size_t kLongestStatement = 400;

/// The position of a name in a list of parameters, or SIZE_MAX.
size_t positionIn(Tokens parameters, std::string_view name) {
  const auto items = parameters.items(true);
  for (size_t i = 0; i < items.size(); ++i) {
    if (items[i][items[i].find({"=", "["}) - 1] == name) return i;
  }
  return SIZE_MAX;
}

/// The arguments in round brackets after the name at `at`, past any template arguments.
std::vector<Tokens> callArguments(Tokens tokens, size_t at) {
  size_t open = at + 1;
  if (tokens[open] == "<") open = tokens.closing(open) + 1;
  if (tokens[open] != "(") return {};
  return tokens.inside(open).items(true);
}

/// Just after the semicolon or the open bracket that comes last before `at`. Brackets that have closed are passed over,
/// but for the braces of a block.
size_t startOfList(Tokens scope, size_t at) {
  int depth = 0;
  const size_t limit = at - std::min(at, kLongestStatement);
  for (; at > limit; --at) {
    const Token& token = scope[at - 1];
    const bool endsBlock = token == "}" && !scope[at].isOneOf({",", ")"});
    if (depth == 0 && (endsBlock || token.isOneOf({";", "(", "[", "{"}))) break;
    depth += int{token.isOneOf({")", "]", "}"})} - int{token.isOneOf({"(", "[", "{"})};
  }
  return at;
}

/// Whether these tokens could be all that stands before a declared name, as `const float*` could.
bool isType(Tokens tokens) {
  const auto fits = [](const Token& token) {
    if (token.isOneOf({"return", "else", "case", "do", "goto", "throw", "delete", "new", "sizeof"})) return false;
    return token.isName() || token.kind == Token::Kind::Number || token.isOneOf({"::", "*", "&", "<", ">", ","});
  };
  return tokens[0].isName() && std::ranges::all_of(tokens, fits) &&
         std::ranges::count(tokens, "<", &Token::text) == std::ranges::count(tokens, ">", &Token::text);
}

/// Where the scope of a variable ends, given where its declaration starts. It is size() or more if it has not ended.
size_t endOfScope(Tokens scope, size_t start) {
  const size_t close = scope.find({}, start);
  if (scope[close] != ")") return close;
  // It is a parameter, or in the head of a loop or a branch, and lasts through the body.
  const size_t body = scope.find({"{", ";"}, close + 1);
  if (scope[body] == "{") return scope.closing(body);
  return body;
}

bool takesReference(const Unit& unit, const CallArgument& call) {
  return std::ranges::any_of(unit.named(call.function->text), [&](const Declaration* function) {
    const auto parameters = function->parameters.items(true);
    return call.position < parameters.size() && parameters[call.position].mentions({"&"}) &&
           !parameters[call.position].mentions({"const"});
  });
}

}  // namespace

Tokens before(const Unit& unit, const Token& token) {
  const Declaration* around = unit.around(token);
  if (around == nullptr) return {};
  const auto end = static_cast<size_t>(&token - &around->tokens[0]);
  return around->tokens.slice(end - std::min(end, kFurthestBack), end);
}

std::optional<size_t> declarationAt(Tokens scope, size_t at) {
  const Token& last = scope[at - 1];
  const bool endsDeclarator = scope[at + 1].isOneOf({"=", ";", ",", "(", ")", "{", "[", ":"});
  if (!last.isName() && !(last.isOneOf({",", "*", "&", ">"}) && endsDeclarator)) return std::nullopt;
  const size_t start = startOfList(scope, at);
  const Tokens list = scope.slice(start, at);
  const bool inBrackets = scope[start - 1].isOneOf({"(", "["}) && scope[start - 2] != "for";
  if (last.isName()) {
    if (last.isOneOf({"else", "return", "case", "do", "throw", "sizeof"})) return std::nullopt;
    if (!inBrackets) return start;
  }
  const auto items = list.items(true);
  if (items.empty()) return std::nullopt;
  if (inBrackets) {
    // `f(a * n)` looks like a parameter, so only one with a plain type counts.
    const bool isParameter = last.isName() || (last != "," && scope[at - 2].isOneOf({"int", "size_t", "dim3", "auto"}));
    if (!isParameter) return std::nullopt;
    return start + list.indexOf(items.back());
  }
  if (items.size() == 1 && last != ",") {
    if (!isType(list)) return std::nullopt;
    return start;
  }
  // A later declarator, as in `float *a = 0, *b`.
  const Tokens first = items[0].slice(0, items[0].find({"=", "(", "{", "["}));
  const bool startsItem = last == "," || (last == "*" && scope[at - 2] == ",");
  if (!startsItem || first.size() < 2 || !first.back().isName() || !isType(first)) return std::nullopt;
  if (first[first.size() - 2] == "::") return std::nullopt;
  return start;
}

std::vector<size_t> mentionsOf(Tokens scope, std::string_view name) {
  std::vector<size_t> mentions;
  for (size_t at = 0; at < scope.size(); ++at) {
    if (scope[at] != name || scope[at - 1].isOneOf({".", "->", "::"})) continue;
    if (declarationAt(scope, at)) {
      if (const size_t end = endOfScope(scope, at); end < scope.size()) {
        at = end;
        continue;
      }
      mentions.clear();
    }
    mentions.push_back(at);
  }
  return mentions;
}

std::optional<CallArgument> callArgumentAt(Tokens scope, size_t at) {
  if (!scope[at - 1].isOneOf({"(", ","}) || !scope[at + 1].isOneOf({")", ","})) return std::nullopt;
  const size_t start = startOfList(scope, at);
  if (scope[start - 1] != "(") return std::nullopt;
  size_t name = start - 2;
  if (scope[name] == ">") {
    if (scope[name - 1] == ">" && scope[name - 2] == ">") return std::nullopt;  // A kernel takes only copies.
    while (name > 0 && !scope[name].isOneOf({"<", ";"})) --name;
    --name;
  }
  if (!scope[name].isName()) return std::nullopt;
  return CallArgument{.function = &scope[name], .position = scope.slice(start, at).items(true).size()};
}

bool isModifiedAt(const Unit& unit, Tokens scope, size_t at, size_t next) {
  const bool isUpdated = scope[next].isOneOf({"+=", "-=", "*=", "/=", "%=", "&=", "|=", "^=", "<<=", "++", "--"}) ||
                         (scope[next] == ">" && scope[next + 1] == ">=") || scope[at - 1].isOneOf({"++", "--"});
  const bool isAliased = scope[at - 1] == "&" || (scope[at - 1] == "=" && scope[at - 3] == "&");
  const size_t start = startOfList(scope, at);
  const Tokens head = scope.slice(start, at);
  const bool isReadIn = scope[at - 1] == ">" && scope[at - 2] == ">" && !head.mentions({"=", "<<<"}) &&
                        (scope[start - 1].isOneOf({";", "{", "}"}) || head.mentions({"cin"}));
  if (isUpdated || (isAliased && !declarationAt(scope, at)) || isReadIn) return true;
  const auto call = callArgumentAt(scope, at);
  return call && takesReference(unit, *call);
}

std::vector<Tokens> passedFor(const Unit& unit, const Token& name) {
  const Declaration* function = unit.around(name);
  std::vector<Tokens> passed;
  if (function == nullptr || function->kind != Declaration::Kind::Function) return passed;
  const size_t plain = positionIn(function->parameters, name.text);
  const size_t position = std::min(plain, positionIn(function->templateParameters, name.text));
  if (position == SIZE_MAX) return passed;
  const Tokens tokens = unit.tokens();
  for (size_t at = 0; at < tokens.size() && passed.size() < kMostCallers; ++at) {
    if (tokens[at] != function->name) continue;
    const Declaration* caller = unit.around(tokens[at]);
    if (caller == nullptr || (caller->name == function->name && caller->templateArguments.empty())) continue;
    std::vector<Tokens> items;
    if (plain != SIZE_MAX) {
      items = callArguments(tokens, at);
    } else if (tokens[at + 1] == "<") {
      items = tokens.inside(at + 1).items(true);
    }
    if (position < items.size()) passed.push_back(items[position]);
  }
  return passed;
}

bool isOverloaded(const Unit& unit, std::string_view name) {
  return std::ranges::count_if(unit.named(name), [](const Declaration* one) {
           return one->kind == Declaration::Kind::Function && one->body;
         }) > 1;
}

}  // namespace warpdial::source
