#include "engine/source/tokens.h"

#include <algorithm>
#include <array>
#include <utility>

namespace warpdial::source {
namespace {

constexpr size_t kNone = std::string_view::npos;

bool isDigit(char c) { return c >= '0' && c <= '9'; }
bool isNameCharacter(char c) {
  return ((c | 0x20) >= 'a' && (c | 0x20) <= 'z') || isDigit(c) || c == '_' || c == '$' || (c & 0x80) != 0;
}

bool opens(const Token& token) {
  return token.kind == Token::Kind::Punctuation &&
         (token.text[0] == '(' || token.text[0] == '[' || token.text[0] == '{');
}
bool closes(const Token& token) {
  return token.kind == Token::Kind::Punctuation &&
         (token.text[0] == ')' || token.text[0] == ']' || token.text[0] == '}');
}

/// The length of the comment or the line continuation that starts `rest`; 0 if neither does.
size_t gapLength(std::string_view rest) {
  if (rest.starts_with("/*")) return std::min(rest.find("*/", 2), rest.size() - 2) + 2;
  if (rest.starts_with("//")) {
    size_t end = rest.find('\n');
    while (end != kNone && rest[end - 1] == '\\') end = rest.find('\n', end + 1);
    return std::min(end, rest.size());
  }
  if (!rest.starts_with('\\')) return 0;
  const size_t end = rest.find_first_not_of(" \t", 1);
  if (end == kNone || rest[end] != '\n') return 0;
  return end + 1;
}

size_t literalLength(std::string_view rest) {
  size_t end = 1;
  for (; end < rest.size() && rest[end] != rest[0] && rest[end] != '\n'; ++end) {
    if (rest[end] == '\\') ++end;
  }
  if (end < rest.size() && rest[end] == rest[0]) ++end;
  return std::min(end, rest.size());
}

std::pair<Token::Kind, size_t> nextToken(std::string_view rest) {
  constexpr size_t kLongestDelimiter = 19;
  if (rest[0] == '"' || rest[0] == '\'') return {Token::Kind::Literal, literalLength(rest)};
  if (const size_t open = rest.substr(0, kLongestDelimiter).find('('); rest.starts_with("R\"") && open != kNone) {
    const std::string close = ')' + std::string(rest.substr(2, open - 2)) + '"';
    const size_t end = rest.find(close, open);
    if (end == kNone) return {Token::Kind::Literal, rest.size()};
    return {Token::Kind::Literal, end + close.size()};
  }
  size_t end = 1;
  if (isDigit(rest[0]) || (rest[0] == '.' && rest.size() > 1 && isDigit(rest[1]))) {
    const char exponent = rest.starts_with("0x") ? 'p' : 'e';
    const auto continues = [&](char c) {
      return isNameCharacter(c) || c == '.' || c == '\'' ||
             ((c == '+' || c == '-') && (rest[end - 1] | 0x20) == exponent);
    };
    while (end < rest.size() && continues(rest[end])) ++end;
    return {Token::Kind::Number, end};
  }
  if (isNameCharacter(rest[0])) {
    while (end < rest.size() && isNameCharacter(rest[end])) ++end;
    return {Token::Kind::Name, end};
  }
  constexpr std::array<std::string_view, 23> kLong{
      "<<<", "<<=", "...", "::", "->", "<<", "<=", ">=", "==", "!=", "&&", "||",
      "++",  "--",  "+=",  "-=", "*=", "/=", "%=", "&=", "|=", "^=", "##"};
  const auto* found = std::ranges::find_if(kLong, [&](std::string_view text) { return rest.starts_with(text); });
  if (found == kLong.end()) return {Token::Kind::Punctuation, 1};
  return {Token::Kind::Punctuation, found->size()};
}

}  // namespace

bool Token::isOneOf(std::initializer_list<std::string_view> texts) const {
  return kind != Token::Kind::Literal && std::ranges::find(texts, text) != texts.end();
}

const Token& Tokens::operator[](size_t index) const {
  static const Token kEnd;
  if (index >= all_.size()) return kEnd;
  return all_[index];
}

Tokens Tokens::slice(size_t from, size_t to) const {
  from = std::min(from, size());
  return all_.subspan(from, std::clamp(to, from, size()) - from);
}

size_t Tokens::closing(size_t open) const {
  constexpr size_t kLongestTemplate = 2000;
  const bool angle = (*this)[open] == "<";
  int depth = 0;
  int angles = 0;
  for (size_t at = open; at < size(); ++at) {
    const Token& token = all_[at];
    depth += int{opens(token)} - int{closes(token)};
    if (!angle && depth <= 0) return at;
    if (!angle) continue;
    if (depth < 0 || token == ";" || at - open > kLongestTemplate) return open;
    if (depth == 0) angles += int{token == "<"} - int{token == ">"};
    if (angles == 0) return at;
  }
  if (angle) return open;
  return size();
}

size_t Tokens::find(std::initializer_list<std::string_view> texts, size_t from) const {
  for (size_t at = from; at < size(); ++at) {
    if (all_[at].isOneOf(texts) || closes(all_[at])) return at;
    if (opens(all_[at])) at = closing(at);
  }
  return size();
}

bool Tokens::mentions(std::initializer_list<std::string_view> texts) const {
  return std::ranges::any_of(all_, [&](const Token& token) { return token.isOneOf(texts); });
}

std::vector<Tokens> Tokens::items(bool angles) const {
  std::vector<Tokens> parts;
  size_t start = 0;
  for (size_t at = 0; at < size(); ++at) {
    if (all_[at] == ",") parts.push_back(slice(std::exchange(start, at + 1), at));
    if (opens(all_[at]) || (angles && all_[at] == "<" && (*this)[at - 1].isName())) at = closing(at);
  }
  if (start < size()) parts.push_back(slice(start));
  return parts;
}

std::string Tokens::spelled() const {
  std::string text;
  for (size_t at = 0; at < size(); ++at) {
    if (at > 0 && all_[at].kind != Token::Kind::Punctuation &&
        (all_[at - 1].kind != Token::Kind::Punctuation || all_[at - 1] == ","))
      text += ' ';
    text += all_[at].text;
  }
  return text;
}

std::vector<Token> tokenise(std::string_view text, uint16_t file) {
  std::vector<Token> tokens;
  int line = 1;
  bool startsLine = true;
  for (size_t at = 0; at < text.size();) {
    const std::string_view rest = text.substr(at);
    size_t length = gapLength(rest);
    if (length == 0 && static_cast<unsigned char>(rest[0]) <= ' ') {
      length = 1;
      startsLine = startsLine || rest[0] == '\n';
    } else if (length == 0) {
      const auto [kind, own] = nextToken(rest);
      length = own;
      tokens.push_back({.text = rest.substr(0, length),
                        .kind = kind,
                        .startsLine = std::exchange(startsLine, false),
                        .file = file,
                        .line = line,
                        .from = static_cast<uint32_t>(at),
                        .to = static_cast<uint32_t>(at + length)});
    }
    line += static_cast<int>(std::ranges::count(rest.substr(0, length), '\n'));
    at += length;
  }
  return tokens;
}

}  // namespace warpdial::source
