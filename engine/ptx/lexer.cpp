#include "engine/ptx/lexer.h"

#include <algorithm>
#include <charconv>

#include "engine/base/error.h"

namespace warpdial::ptx {
namespace {

bool isDigit(char c) { return c >= '0' && c <= '9'; }
bool isWordCharacter(char c) {
  return (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z') || isDigit(c) || c == '_' || c == '$' || c == '%' || c == '.';
}

}  // namespace

std::string unescaped(std::string_view text) {
  std::string plain;
  for (size_t at = 0; at < text.size(); ++at) {
    const std::string_view digits = text.substr(at + 1, 3);
    if (text[at] == '\\' && digits.size() == 3 && digits.find_first_not_of("01234567") == std::string_view::npos) {
      plain += static_cast<char>((digits[0] - '0') * 64 + (digits[1] - '0') * 8 + (digits[2] - '0'));
      at += 3;
      continue;
    }
    if (text[at] == '\\' && !digits.empty()) ++at;
    plain += text[at];
  }
  return plain;
}

Lexer::Lexer(std::string_view text) : text_(text) { advance(); }

Token Lexer::take() {
  const Token token = next_;
  if (token.kind == Token::Kind::End) unexpected("more");
  advance();
  return token;
}

bool Lexer::accept(std::string_view text) {
  if (next_.text != text || next_.kind == Token::Kind::String) return false;
  advance();
  return true;
}

void Lexer::expect(std::string_view text) {
  if (!accept(text)) unexpected(fmt::format("'{}'", text));
}

std::string_view Lexer::expectWord() {
  if (next_.kind != Token::Kind::Word) unexpected("a name");
  return take().text;
}

uint64_t Lexer::expectInteger() {
  std::string_view digits = next_.text;
  if (digits.ends_with('U')) digits.remove_suffix(1);
  int base = 10;
  if (digits.starts_with('0')) base = 8;
  if (base == 8 && digits.size() > 2 && std::string_view("xXbB").find(digits[1]) != std::string_view::npos) {
    base = 2;
    if (digits[1] == 'x' || digits[1] == 'X') base = 16;
    digits.remove_prefix(2);
  }
  uint64_t value = 0;
  const auto [end, error] = std::from_chars(digits.data(), digits.data() + digits.size(), value, base);
  if (error != std::errc() || end != digits.data() + digits.size()) unexpected("a whole number");
  advance();
  return value;
}

void Lexer::skipLine(int line) {
  while (next_.kind != Token::Kind::End && next_.line == line) advance();
}

void Lexer::unexpected(std::string_view wanted) const {
  std::string found = "the end";
  if (next_.kind != Token::Kind::End) found = fmt::format("'{}'", next_.text);
  fail("cannot read the PTX at its line {}: expected {}, found {}", next_.line, wanted, found);
}

void Lexer::skipSpace() {
  while (at_ < text_.size()) {
    size_t end = at_ + 1;
    if (text_.substr(at_, 2) == "//") {
      end = std::min(text_.find('\n', at_), text_.size());
    } else if (text_.substr(at_, 2) == "/*") {
      end = std::min(text_.find("*/", at_ + 2), text_.size() - 2) + 2;
    } else if (static_cast<unsigned char>(text_[at_]) > ' ') {
      return;
    }
    line_ += static_cast<int>(std::ranges::count(text_.substr(at_, end - at_), '\n'));
    at_ = end;
  }
}

size_t Lexer::wordEnd(size_t from) const {
  const bool decimal = isDigit(text_[from]) && text_.substr(from, 2).find_first_of("xXfFdD") == std::string_view::npos;
  size_t end = from + 1;
  while (end < text_.size()) {
    const bool exponentSign = decimal && (text_[end] == '-' || text_[end] == '+') && (text_[end - 1] | 0x20) == 'e';
    if (text_.substr(end, 2) == "::") {
      end += 2;
    } else if (isWordCharacter(text_[end]) || exponentSign) {
      ++end;
    } else {
      break;
    }
  }
  return end;
}

void Lexer::advance() {
  skipSpace();
  if (at_ >= text_.size()) {
    next_ = {.kind = Token::Kind::End, .text = {}, .line = line_};
    return;
  }
  const size_t start = at_++;
  if (text_[start] == '"') {
    while (at_ < text_.size() && text_[at_] != '"') {
      if (text_[at_] == '\\') ++at_;  // An escaped character cannot end the string.
      ++at_;
    }
    next_ = {.kind = Token::Kind::String, .text = text_.substr(start + 1, at_ - start - 1), .line = line_};
    ++at_;
  } else if (isWordCharacter(text_[start])) {
    at_ = wordEnd(start);
    next_ = {.kind = Token::Kind::Word, .text = text_.substr(start, at_ - start), .line = line_};
    if (isDigit(text_[start])) next_.kind = Token::Kind::Number;
  } else {
    next_ = {.kind = Token::Kind::Punctuation, .text = text_.substr(start, 1), .line = line_};
  }
}

}  // namespace warpdial::ptx
