#include "engine/ptx/operands.h"

#include <charconv>
#include <cstring>

#include <algorithm>
#include <tuple>
#include "engine/base/error.h"

namespace warpdial::ptx {
namespace {

constexpr int kMaxNesting = 32;
constexpr uint64_t kMaxVariableBytes = uint64_t{1} << 38;

Operand ofKind(Operand::Kind kind, uint64_t bits = 0) {
  Operand operand;
  operand.kind = kind;
  operand.bits = bits;
  return operand;
}

Operand parseNumber(Lexer& lexer) {
  const std::string_view text = lexer.peek().text;
  char marker = ' ';  // The letter after a leading 0, in lower case, as in 0x10 or 0f3F800000.
  if (text.size() > 2 && text[0] == '0') marker = static_cast<char>(text[1] | 0x20);
  const char* last = text.data() + text.size();
  if (marker == 'f' || marker == 'd') {
    Operand number = ofKind(marker == 'f' ? Operand::Kind::Single : Operand::Kind::Double);
    if (std::from_chars(&text[2], last, number.bits, 16).ptr != last) lexer.unexpected("a number");
    lexer.take();
    return number;
  }
  if (marker != 'x' && text.find_first_of(".eE") != std::string_view::npos) {
    double value = 0;
    if (std::from_chars(text.data(), last, value).ptr != last) lexer.unexpected("a number");
    lexer.take();
    return ofKind(Operand::Kind::Double, std::bit_cast<uint64_t>(value));
  }
  return ofKind(Operand::Kind::Integer, lexer.expectInteger());
}

Operand parseExpression(Lexer& lexer, int depth);

Operand parseList(Lexer& lexer, std::string_view close, int depth) {
  Operand list = ofKind(Operand::Kind::List);
  while (!lexer.accept(close)) {
    if (!list.parts.empty()) lexer.expect(",");
    list.parts.push_back(parseExpression(lexer, depth + 1));
  }
  return list;
}

Operand parseTerm(Lexer& lexer, int depth) {
  if (depth > kMaxNesting) lexer.unexpected("less nesting");
  if (lexer.accept("-")) {
    Operand term = parseTerm(lexer, depth + 1);
    if (term.kind == Operand::Kind::Integer) term.bits = 0 - term.bits;
    if (term.kind == Operand::Kind::Single) term.bits ^= uint64_t{1} << 31;
    if (term.kind == Operand::Kind::Double) term.bits ^= uint64_t{1} << 63;
    if (!term.isLiteral()) term.negated = true;
    return term;
  }
  if (lexer.accept("~")) return ofKind(Operand::Kind::Integer, ~parseTerm(lexer, depth + 1).bits);
  if (lexer.accept("!")) {
    Operand term = parseTerm(lexer, depth + 1);
    if (term.kind == Operand::Kind::Integer) return ofKind(Operand::Kind::Integer, term.bits == 0 ? 1 : 0);
    term.negated = true;
    return term;
  }
  if (lexer.accept("+")) return parseTerm(lexer, depth + 1);
  if (lexer.accept("{")) return parseList(lexer, "}", depth);
  if (lexer.accept("(")) {
    Operand list = parseList(lexer, ")", depth);
    if (list.parts.size() == 1 && list.parts[0].isLiteral()) return list.parts[0];
    return list;
  }
  if (lexer.accept("[")) {
    Operand address = parseList(lexer, "]", depth);
    if (address.parts.empty()) lexer.unexpected("an address");
    address.kind = Operand::Kind::Address;
    address.bits = std::exchange(address.parts[0].bits, 0);
    lexer.accept(".unified");
    return address;
  }
  if (lexer.peek().kind == Token::Kind::Number) return parseNumber(lexer);
  if (lexer.accept("_")) return ofKind(Operand::Kind::Sink);
  if (lexer.accept("WARP_SZ")) return ofKind(Operand::Kind::Integer, kWarpSize);
  Operand name = ofKind(Operand::Kind::Symbol);
  name.name = lexer.expectWord();
  return name;
}

/// C's operators, with their precedence. The lexer gives one character at a time.
struct BinaryOperator {
  std::string_view text;
  int precedence = 0;
  int64_t (*apply)(int64_t, int64_t) = nullptr;
};

uint64_t bitsOf(int64_t x) { return static_cast<uint64_t>(x); }
int64_t numberOf(uint64_t x) { return static_cast<int64_t>(x); }

constexpr std::array<BinaryOperator, 18> kOperators{{
    {.text = "<<", .precedence = 7, .apply = [](int64_t x, int64_t y) { return numberOf(bitsOf(x) << (y & 63)); }},
    {.text = ">>", .precedence = 7, .apply = [](int64_t x, int64_t y) { return x >> (y & 63); }},
    {.text = "<=", .precedence = 6, .apply = [](int64_t x, int64_t y) { return int64_t{x <= y}; }},
    {.text = ">=", .precedence = 6, .apply = [](int64_t x, int64_t y) { return int64_t{x >= y}; }},
    {.text = "==", .precedence = 5, .apply = [](int64_t x, int64_t y) { return int64_t{x == y}; }},
    {.text = "!=", .precedence = 5, .apply = [](int64_t x, int64_t y) { return int64_t{x != y}; }},
    {.text = "&&", .precedence = 1, .apply = [](int64_t x, int64_t y) { return int64_t{x != 0 && y != 0}; }},
    {.text = "||", .precedence = 0, .apply = [](int64_t x, int64_t y) { return int64_t{x != 0 || y != 0}; }},
    {.text = "*", .precedence = 9, .apply = [](int64_t x, int64_t y) { return numberOf(bitsOf(x) * bitsOf(y)); }},
    {.text = "/",
     .precedence = 9,
     .apply = [](int64_t x, int64_t y) { return y == -1 ? numberOf(0 - bitsOf(x)) : x / y; }},
    {.text = "%", .precedence = 9, .apply = [](int64_t x, int64_t y) { return numberOf(bitsOf(x) % bitsOf(y)); }},
    {.text = "+", .precedence = 8, .apply = [](int64_t x, int64_t y) { return numberOf(bitsOf(x) + bitsOf(y)); }},
    {.text = "-", .precedence = 8, .apply = [](int64_t x, int64_t y) { return numberOf(bitsOf(x) - bitsOf(y)); }},
    {.text = "<", .precedence = 6, .apply = [](int64_t x, int64_t y) { return int64_t{x < y}; }},
    {.text = ">", .precedence = 6, .apply = [](int64_t x, int64_t y) { return int64_t{x > y}; }},
    {.text = "&", .precedence = 4, .apply = [](int64_t x, int64_t y) { return x & y; }},
    {.text = "^", .precedence = 3, .apply = [](int64_t x, int64_t y) { return x ^ y; }},
    {.text = "|", .precedence = 2, .apply = [](int64_t x, int64_t y) { return x | y; }},
}};

/// Takes the operator that comes next, if it binds at least that tightly. After a name only an offset can follow, and
/// `|` there makes a pair.
const BinaryOperator* acceptOperator(Lexer& lexer, const Operand& left, int precedence) {
  const std::string_view next = lexer.peek().text;
  if (next.size() != 1 || std::string_view("<>=!&|*/%+-^").find(next) == std::string_view::npos) return nullptr;
  if (left.kind != Operand::Kind::Integer && next != "+" && next != "-") return nullptr;
  for (const BinaryOperator& candidate : kOperators) {
    Lexer after = lexer;
    if (!std::ranges::all_of(candidate.text, [&](const char& c) { return after.accept({&c, 1}); })) continue;
    if (candidate.precedence < precedence) return nullptr;
    lexer = after;
    return &candidate;
  }
  return nullptr;
}

Operand parseBinary(Lexer& lexer, int depth, int precedence) {
  Operand left = parseTerm(lexer, depth);
  while (const BinaryOperator* found = acceptOperator(lexer, left, precedence)) {
    const Operand right = parseBinary(lexer, depth + 1, found->precedence + 1);
    if (right.kind != Operand::Kind::Integer) lexer.unexpected("a constant offset");
    if (right.bits == 0 && (found->text == "/" || found->text == "%")) lexer.unexpected("a divisor that is not 0");
    left.bits = bitsOf(found->apply(numberOf(left.bits), numberOf(right.bits)));
  }
  return left;
}

Operand parseExpression(Lexer& lexer, int depth) {
  Operand value = parseBinary(lexer, depth, 0);
  if (value.kind != Operand::Kind::Integer || !lexer.accept("?")) return value;
  const Operand first = parseExpression(lexer, depth + 1);
  lexer.expect(":");
  const Operand second = parseExpression(lexer, depth + 1);
  return value.bits != 0 ? first : second;
}

void parseInitialValue(Lexer& lexer, Variable& variable) {
  Operand value = parseExpression(lexer, 0);
  const uint64_t offset = variable.initial.size();
  uint64_t bits = value.literalAs(variable.type);
  if (value.kind == Operand::Kind::Integer && lexer.accept("(")) {
    // 0xFF(generic(x)), 0xFF00(generic(x)), …: an address, a byte at a time. The first byte stands for all eight.
    Variable inner;
    parseInitialValue(lexer, inner);
    lexer.expect(")");
    if (value.bits == 0xFF && !inner.relocations.empty()) {
      variable.relocations.push_back(inner.relocations[0]);
      variable.relocations.back().offset = offset;
    }
    bits = 0;
  } else if (value.kind == Operand::Kind::Symbol) {
    const bool generic = value.name == "generic" && lexer.accept("(");
    if (generic) {
      value = parseExpression(lexer, 0);
      lexer.expect(")");
      if (lexer.accept("+")) value.bits += parseExpression(lexer, 0).bits;
    }
    variable.relocations.push_back({.offset = offset, .symbol = value.name, .addend = value.bits, .generic = generic});
    bits = 0;
  }
  variable.initial.resize(offset + sizeOf(variable.type));
  std::memcpy(&variable.initial[offset], &bits, sizeOf(variable.type));
}

void parseInitialiser(Lexer& lexer, Variable& variable) {
  int depth = 0;
  do {
    while (lexer.accept("{")) ++depth;
    if (lexer.peek().text != "}") parseInitialValue(lexer, variable);
    while (depth > 0 && lexer.accept("}")) --depth;
  } while (depth > 0 && lexer.accept(","));
  variable.bytes = std::max<uint64_t>(variable.bytes, variable.initial.size());
}

Variable parseAttributes(Lexer& lexer, StateSpace space) {
  Variable variable;
  variable.space = space;
  uint64_t elements = 1;
  uint64_t alignment = 0;
  bool pointee = false;  // After .ptr, an alignment describes what is pointed to.
  while (lexer.peek().text.starts_with('.')) {
    for (const std::string_view word : split(lexer.take().text.substr(1), '.')) {
      if (const auto type = kTypeNames.find(word)) variable.type = *type;
      if (word == "v2" || word == "v4") elements = word[1] - '0';
      if (word == "b128") std::tie(variable.type, elements) = std::pair(Type::B64, 2);
      if (word == "ptr") pointee = true;
      if (word == "attribute") parseTerm(lexer, 0);
      if (word == "align") {
        const uint64_t value = lexer.expectInteger();
        if (!pointee) alignment = value;
      }
    }
  }
  variable.isPointer = pointee;
  variable.bytes = elements * sizeOf(variable.type);
  variable.alignment = alignment;
  if (alignment == 0) variable.alignment = variable.bytes;
  return variable;
}

}  // namespace

Operand parseOperand(Lexer& lexer) {
  Operand first = parseExpression(lexer, 0);
  if (!lexer.accept("|")) return first;
  Operand pair = ofKind(Operand::Kind::Pair);
  pair.parts = {std::move(first), parseExpression(lexer, 0)};
  return pair;
}

std::vector<Variable> parseVariables(Lexer& lexer, StateSpace space, bool inParameterList) {
  const Variable common = parseAttributes(lexer, space);
  std::vector<Variable> variables;
  do {
    Variable& variable = variables.emplace_back(common);
    variable.name = lexer.expectWord();
    while (lexer.accept("[")) {
      uint64_t length = 0;
      if (lexer.peek().text != "]") length = lexer.expectInteger();
      if (variable.bytes != 0 && length > kMaxVariableBytes / variable.bytes) {
        fail("'{}' is over the limit of {}", plainName(variable.name), formatBytes(kMaxVariableBytes));
      }
      variable.isArray = true;
      variable.bytes *= length;
      lexer.expect("]");
    }
    if (lexer.accept("=")) parseInitialiser(lexer, variable);
  } while (!inParameterList && lexer.accept(","));
  return variables;
}

}  // namespace warpdial::ptx
