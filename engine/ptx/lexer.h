// PTX text as a stream of tokens.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>

namespace warpdial::ptx {

struct Token {
  enum class Kind : uint8_t { Word, Number, String, Punctuation, End };

  Kind kind = Kind::End;
  std::string_view text;  ///< A word keeps its dots: "ld.global.f32", ".reg", "%tid.x".
  int line = 1;
};

/// What a string token stands for. A path's bytes past ASCII are written as octal escapes.
std::string unescaped(std::string_view text);

class Lexer {
 public:
  explicit Lexer(std::string_view text);

  const Token& peek() const { return next_; }
  Token take();

  /// Takes the next token if it reads `text`.
  bool accept(std::string_view text);
  void expect(std::string_view text);
  std::string_view expectWord();
  uint64_t expectInteger();

  /// For the few directives that end with their line.
  void skipLine(int line);

  [[noreturn]] void unexpected(std::string_view wanted) const;

 private:
  void skipSpace();
  size_t wordEnd(size_t from) const;
  void advance();

  std::string_view text_;
  size_t at_ = 0;
  int line_ = 1;
  Token next_;
};

}  // namespace warpdial::ptx
