#include "engine/source/declarations.h"

#include <algorithm>

namespace warpdial::source {
namespace {

using Kind = Declaration::Kind;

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
  const size_t colons = nameAt - (tokens[nameAt - 1] == "~" ? 2 : 1);
  if (tokens[colons] == "::")
    result.owner = tokens[(tokens[colons - 1] == ">" ? openingAngle(tokens, colons - 1) : colons) - 1].text;
  result.kind = Kind::Function;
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
  result.kind = Kind::Type;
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
    result.kind = Kind::UsingNamespace;
    result.names = {head[2] == "::" ? head[3].text : head[2].text};
  } else if (head[0].isOneOf({"using", "namespace", "concept"})) {
    result.kind = Kind::Alias;
    result.names = {head[2] == "=" ? head[1].text : head.back().text};
  } else {
    result.kind = head.mentions({"typedef"}) || (head.size() == 2 && head[0].isOneOf({"struct", "class", "union"}))
                      ? Kind::Alias
                      : Kind::Variable;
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

}  // namespace

std::vector<Declaration> splitDeclarations(Tokens tokens) {
  constexpr size_t kLongestScope = 1000;
  std::vector<Declaration> all;
  std::vector<std::string> scopes{""};
  for (size_t at = 0; at < tokens.size();) {
    const Tokens rest = tokens.slice(at);
    const size_t word = rest[0] == "inline" ? 1 : 0;
    const size_t open = rest[word] == "namespace"
                            ? rest.find({"{", ";"})
                            : (rest[0] == "extern" && rest[1].kind == Token::Kind::Literal ? 2 : SIZE_MAX);
    if (rest[open] == "{") {
      const std::string name = rest[0] == "namespace" ? rest.slice(1, open).spelled() : "";
      scopes.push_back(name.empty() || scopes.back().size() > kLongestScope ? scopes.back()
                                                                            : scopes.back() + name + "::");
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
    const Tokens own = item.slice(0, wrapped ? item.find({"["}, stop + 1) : stop);
    const bool named = own.back().isName() && !isTypeWord(own.back()) && own[own.size() - 2] != "::" &&
                       (all.size() > 1 || own.size() > (own[0] == "const" ? 2U : 1U));
    if (named) declarator.name = own.back().text;
    declarator.type = base;
    for (const Token& token : own.slice(0, std::min(kLongestType, own.size() - (named ? 1 : 0)))) {
      if (!wrapped || token != "(") declarator.type.push_back(token);
    }
    if (all.size() == 1) {
      const Tokens shared = Tokens(declarator.type).slice(0, findOutside(declarator.type, {"*", "&"}));
      base.assign(shared.begin(), shared.end());
    }
    size_t at = wrapped ? item.find({"="}) : stop;
    for (; item[at] == "["; at = item.closing(at) + 1) declarator.extents.push_back(item.inside(at));
    declarator.initialiser =
        item[at] == "=" ? item.slice(at + 1) : (item[at].isOneOf({"(", "{"}) ? item.inside(at) : Tokens());
  }
  return all;
}

}  // namespace warpdial::source
