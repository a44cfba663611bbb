// CUDA C++ as tokens.
#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <vector>

namespace warpdial::source {

struct Macro;

struct Token {
  enum class Kind : uint8_t { Name, Number, Literal, Punctuation, End };

  std::string_view text;
  Kind kind = Kind::End;
  bool startsLine = false;
  uint16_t file = 0;
  int line = 0;
  // The bytes of the file that it comes from: the token itself, or the whole use of a macro.
  uint32_t from = 0;
  uint32_t to = 0;
  const Macro* constant = nullptr;  ///< The macro that it stands for, where that is one whole number.

  bool isName() const { return kind == Kind::Name; }
  bool operator==(std::string_view other) const { return text == other && kind != Kind::Literal; }
  bool isOneOf(std::initializer_list<std::string_view> texts) const;
};

/// Some tokens in a row. Reading past either end gives an End token, so that broken code needs no care of its own.
class Tokens {
 public:
  Tokens() = default;
  Tokens(std::span<const Token> all) : all_(all) {}
  Tokens(const std::vector<Token>& all) : all_(all) {}

  size_t size() const { return all_.size(); }
  bool empty() const { return all_.empty(); }
  auto begin() const { return all_.begin(); }
  auto end() const { return all_.end(); }
  const Token& operator[](size_t index) const;
  const Token& back() const { return (*this)[size() - 1]; }
  Tokens slice(size_t from, size_t to = SIZE_MAX) const;
  /// Where `part`, which is a slice of these, starts.
  size_t indexOf(Tokens part) const { return part.all_.data() - all_.data(); }

  /// The bracket that closes the one at `open`; size() if none does. A `<` that closes nowhere gives `open` itself.
  size_t closing(size_t open) const;
  Tokens inside(size_t open) const { return slice(open + 1, closing(open)); }
  /// The first of these texts outside all round, square and curly brackets, or the first bracket that was not opened.
  size_t find(std::initializer_list<std::string_view> texts, size_t from = 0) const;
  bool mentions(std::initializer_list<std::string_view> texts) const;
  /// The parts between the commas outside brackets. With `angles`, those of templates count too.
  std::vector<Tokens> items(bool angles = false) const;
  std::string spelled() const;

 private:
  std::span<const Token> all_;
};

/// `>>` and `>>>` come as single `>`, which may close templates.
std::vector<Token> tokenise(std::string_view text, uint16_t file = 0);

}  // namespace warpdial::source
