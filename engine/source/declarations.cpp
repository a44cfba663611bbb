#include "engine/source/declarations.h"

#include <algorithm>

namespace warpdial::source {
namespace {

bool isAttribute(const Token& token) {
  return token.isOneOf({"__launch_bounds__", "__attribute__", "__align__", "alignas", "__declspec", "__cluster_dims__",
                        "__block_size__", "__maxnreg__", "__builtin_align__", "decltype", "noexcept", "throw",
                        "requires", "_Pragma"});
}

bool isTypeWord(const Token& token) {
  return token.isOneOf({"int", "long", "short", "char", "unsigned", "signed", "float", "double", "bool", "void",
                        "const", "volatile", "__restrict__", "__restrict", "struct", "class", "typename"});
}

/// The first of `texts` outside brackets, attributes and template arguments.
size_t findOutside(Tokens tokens, std::initializer_list<std::string_view> texts, size_t from = 0) {
  for (size_t at = from; at < tokens.size(); ++at) {
    if (tokens[at] == "operator") at = tokens.find({"("}, at + 2);
    if (isAttribute(tokens[at]) && tokens[at + 1] == "(") {
      at = tokens.closing(at + 1);
    } else if (tokens[at].isOneOf(texts) && (tokens[at] != "[" || tokens[at + 1] != "[")) {
      return at;
    } else if (tokens[at].isOneOf({"(", "[", "{"}) || (tokens[at] == "<" && tokens[at - 1].isName())) {
      at = tokens.closing(at);
    }
  }
  return tokens.size();
}

/// Where the `<` stands that the `>` at `close` closes.
size_t openingAngle(Tokens tokens, size_t close) {
  int depth = 0;
  for (size_t at = close; at < tokens.size(); --at) {
    depth += int{tokens[at] == ">"} - int{tokens[at] == "<"};
    if (depth == 0) return at;
  }
  return close;
}

/// The brace that opens a function's body: a constructor may have others before it.
size_t bodyOf(Tokens tokens, size_t afterParameters) {
  size_t at = tokens.find({"{", ";", ":"}, afterParameters);
  if (tokens[at] != ":") return at;
  for (at = tokens.find({"{", ";"}, at); tokens[at] == "{" && !tokens[at - 1].isOneOf({")", "}"});)
    at = tokens.find({"{", ";"}, tokens.closing(at) + 1);
  return at;
}

/// Each of these fills in the declaration, and returns the number of its tokens.
size_t readFunction(Tokens tokens, size_t open, Declaration& result) {
  const size_t close = tokens.closing(open);
  size_t nameAt = open - 1;
  if (const size_t word = tokens.slice(0, open).find({"operator"}); word < open) {
    nameAt = word;
  } else if (tokens[nameAt] == ">") {
    result.templateArguments = tokens.slice(openingAngle(tokens, nameAt) + 1, nameAt);
    nameAt = openingAngle(tokens, nameAt) - 1;
  }
  size_t colons = nameAt - 1;
  if (tokens[colons] == "~") --colons;
  if (tokens[colons] == "::") {
    size_t afterOwner = colons;
    if (tokens[colons - 1] == ">") afterOwner = openingAngle(tokens, colons - 1);
    result.owner = tokens[afterOwner - 1].text;
  }
  result.kind = Declaration::Kind::Function;
  result.names = {tokens[nameAt].text};
  result.parameters = tokens.slice(open + 1, close);
  result.head = tokens.slice(0, close + 1);
  // A macro that no header here defines, used as a statement with no semicolon.
  if (open == 1 && tokens[close + 1].startsLine && !tokens[close + 1].isOneOf({"{", ":", ";"})) return close + 1;
  const size_t body = bodyOf(tokens, close + 1);
  if (tokens[body] != "{") return body + 1;
  result.body = tokens.inside(body);
  return tokens.closing(body) + 1;
}

size_t readType(Tokens tokens, size_t word, size_t open, Declaration& result) {
  const size_t close = tokens.closing(open);
  const size_t end = tokens.find({";"}, close + 1);
  result.kind = Declaration::Kind::Type;
  result.head = tokens.slice(0, open);
  result.body = tokens.inside(open);
  const Tokens title =
      tokens.slice(word + 1, std::min(open, findOutside(tokens.slice(0, open), {":", "<", "final"}, word)));
  if (title.back().isName() && !title.back().isOneOf({"class", "struct"})) result.names.push_back(title.back().text);
  for (const Tokens item : tokens.slice(close + 1, end).items()) {
    const Tokens own = item.slice(0, item.find({"=", "["}));
    if (own.back().isName()) result.names.push_back(own.back().text);
  }
  if (tokens[word] == "enum") {
    for (const Tokens item : result.body->items()) result.names.push_back(item[0].text);
  }
  return end + 1;
}

size_t readStatement(Tokens tokens, Declaration& result) {
  const size_t end = tokens.find({";"});
  result.head = tokens.slice(0, end);
  const Tokens head = result.head;
  if (head[0] == "using" && head[1] == "namespace") {
    result.kind = Declaration::Kind::UsingNamespace;
    size_t nameAt = 2;
    if (head[nameAt] == "::") ++nameAt;
    result.names = {head[nameAt].text};
  } else if (head[0].isOneOf({"using", "namespace", "concept"})) {
    result.kind = Declaration::Kind::Alias;
    result.names = {head.back().text};
    if (head[2] == "=") result.names = {head[1].text};
  } else {
    const bool declaresClass = head.size() == 2 && head[0].isOneOf({"struct", "class", "union"});
    result.kind = Declaration::Kind::Variable;
    if (head.mentions({"typedef"}) || declaresClass) result.kind = Declaration::Kind::Alias;
    for (const Declarator& declarator : readDeclarators(head)) result.names.push_back(declarator.name);
  }
  return end + 1;
}

size_t readDeclaration(Tokens all, Declaration& result) {
  size_t start = 0;
  while (all[start] == "template" && all[start + 1] == "<") {
    result.isTemplate = true;
    result.templateParameters = all.inside(start + 1);
    start = all.closing(start + 1) + 1;
  }
  const Tokens tokens = all.slice(start);
  const size_t stop = findOutside(tokens, {"(", "{", ";", "="});
  const Tokens lead = tokens.slice(0, stop);
  if (lead.mentions({"static_assert", "asm"})) return start + tokens.find({";"}) + 1;
  const size_t word = findOutside(lead, {"struct", "class", "union", "enum"});
  if (tokens[stop] == "{" && word < stop) return start + readType(tokens, word, stop, result);
  const bool pointsToFunction = tokens[stop + 1] == "*" && tokens[tokens.closing(stop) + 1].isOneOf({"(", "["});
  const bool constructs =
      tokens[stop + 1].kind == Token::Kind::Number && tokens[tokens.closing(stop) + 1].isOneOf({";", ","});
  if (tokens[stop] == "(" && !pointsToFunction && !constructs && !lead.mentions({"typedef"}))
    return start + readFunction(tokens, stop, result);
  return start + readStatement(tokens, result);
}

/// Where the brace should stand if the tokens start a namespace or an `extern "C"` block; otherwise SIZE_MAX.
size_t scopeBrace(Tokens tokens) {
  if (tokens[0] == "namespace" || (tokens[0] == "inline" && tokens[1] == "namespace")) return tokens.find({"{", ";"});
  if (tokens[0] == "extern" && tokens[1].kind == Token::Kind::Literal) return 2;
  return SIZE_MAX;
}

/// The value in `= value`, `(value)` or `{value}` at `at`. Empty where there is none.
Tokens initialiserAt(Tokens item, size_t at) {
  if (item[at] == "=") return item.slice(at + 1);
  if (item[at].isOneOf({"(", "{"})) return item.inside(at);
  return {};
}

}  // namespace

std::vector<Declaration> splitDeclarations(Tokens tokens) {
  constexpr size_t kLongestScope = 1000;
  std::vector<Declaration> all;
  std::vector<std::string> scopes{""};
  for (size_t at = 0; at < tokens.size();) {
    const Tokens rest = tokens.slice(at);
    const size_t open = scopeBrace(rest);
    if (rest[open] == "{") {
      std::string name;
      if (rest[0] == "namespace") name = rest.slice(1, open).spelled();
      std::string scope = scopes.back();
      if (!name.empty() && scope.size() <= kLongestScope) scope += name + "::";
      scopes.push_back(std::move(scope));
      at += open + 1;
    } else if (rest[0].isOneOf({"}", ";", ")", "]", "public", "private", "protected", ":"})) {
      if (rest[0] == "}" && scopes.size() > 1) scopes.pop_back();
      ++at;
    } else {
      Declaration& declaration = all.emplace_back();
      declaration.tokens = rest.slice(0, readDeclaration(rest, declaration));
      declaration.scope = scopes.back();
      if (!declaration.names.empty()) declaration.name = declaration.names.front();
      at += std::max<size_t>(declaration.tokens.size(), 1);
    }
  }
  return all;
}

std::vector<Declarator> readDeclarators(Tokens tokens) {
  constexpr size_t kLongestType = 200;
  std::vector<Declarator> all;
  std::vector<Token> base;
  for (const Tokens item : tokens.items(true)) {
    Declarator& declarator = all.emplace_back();
    const size_t stop = findOutside(item, {"=", "[", "(", "{", ":"});
    const bool wrapped = item[stop] == "(" && item[stop + 1].isOneOf({"*", "&"});
    Tokens own = item.slice(0, stop);
    if (wrapped) own = item.slice(0, item.find({"["}, stop + 1));
    const size_t shortestType = own[0] == "const" ? 2 : 1;
    const bool named = own.back().isName() && !isTypeWord(own.back()) && own[own.size() - 2] != "::" &&
                       (all.size() > 1 || own.size() > shortestType);
    if (named) {
      declarator.name = own.back().text;
      own = own.slice(0, own.size() - 1);
    }
    declarator.type = base;
    for (const Token& token : own.slice(0, kLongestType)) {
      if (!wrapped || token != "(") declarator.type.push_back(token);
    }
    if (all.size() == 1) {
      const Tokens shared = Tokens(declarator.type).slice(0, findOutside(declarator.type, {"*", "&"}));
      base.assign(shared.begin(), shared.end());
    }
    size_t at = stop;
    if (wrapped) at = item.find({"="});
    for (; item[at] == "["; at = item.closing(at) + 1) declarator.extents.push_back(item.inside(at));
    declarator.initialiser = initialiserAt(item, at);
  }
  return all;
}

}  // namespace warpdial::source
