#include "engine/debug/watch_parser.h"

#include <charconv>

#include "engine/base/error.h"
#include "engine/debug/arithmetic.h"
#include "engine/source/tokens.h"

namespace warpdial::debug {
namespace {

using ptx::DataType;

/// This also bounds how deep the tree is.
constexpr size_t kMostTokens = 400;

/// Higher binds tighter; 0 for what is no binary operator.
int precedenceOf(std::string_view operation) {
  static const std::map<std::string_view, int> kLevels{
      {"||", 1}, {"&&", 2}, {"|", 3},  {"^", 4},  {"&", 5}, {"==", 6}, {"!=", 6}, {"<", 7},  {"<=", 7},
      {">", 7},  {">=", 7}, {"<<", 8}, {">>", 8}, {"+", 9}, {"-", 9},  {"*", 10}, {"/", 10}, {"%", 10}};
  const auto found = kLevels.find(operation);
  return found == kLevels.end() ? 0 : found->second;
}

Object readReal(std::string_view text) {
  const bool isSingle = text.ends_with('f') || text.ends_with('F');
  const char* end = text.data() + text.size() - static_cast<size_t>(isSingle);
  double value = 0;
  const auto [stop, error] = std::from_chars(text.data(), end, value);
  if (error != std::errc() || stop != end) fail("'{}' is no number", text);
  return realObject(typeOfElement(isSingle ? ElementType::F32 : ElementType::F64), value);
}

Object readNumber(std::string_view spelled) {
  const std::string text = replaceAll(std::string(spelled), "'", "");
  const char mark = text.size() > 2 && text[0] == '0' ? static_cast<char>(text[1] | 0x20) : '\0';
  if (mark != 'x' && text.find_first_of(".eE") != std::string::npos) return readReal(text);
  int base = text[0] == '0' ? 8 : 10;
  if (mark == 'x') base = 16;
  if (mark == 'b') base = 2;
  uint64_t value = 0;
  const size_t start = mark == 'x' || mark == 'b' ? 2 : 0;
  const auto [stop, error] = std::from_chars(text.data() + start, text.data() + text.size(), value, base);
  const std::string_view suffix = std::string_view(text).substr(stop - text.data());
  if (error != std::errc() || suffix.find_first_not_of("uUlL") != std::string_view::npos)
    fail("'{}' is no number", spelled);
  const bool isUnsigned = suffix.find_first_of("uU") != std::string_view::npos;
  const bool isLong = suffix.find_first_of("lL") != std::string_view::npos;
  ElementType type = isUnsigned || value > INT64_MAX ? ElementType::U64 : ElementType::I64;
  if (!isLong && value <= UINT32_MAX && (isUnsigned || base != 10)) type = ElementType::U32;
  if (!isLong && value <= INT32_MAX && !isUnsigned) type = ElementType::I32;
  return Object::scalar(typeOfElement(type), value);
}

template <typename... Operands>
WatchNode nodeOf(WatchNode::Kind kind, std::string_view text, Operands... operands) {
  WatchNode node{.kind = kind, .text = std::string(text)};
  (node.operands.push_back(std::move(operands)), ...);
  return node;
}

WatchNode castTo(const DataType& type, WatchNode operand) {
  if (!type.isScalar()) fail("a cast can only be to a number or a pointer");
  WatchNode node = nodeOf(WatchNode::Kind::Cast, {}, std::move(operand));
  node.value.type = &type;
  return node;
}

class WatchParser {
 public:
  WatchParser(source::Tokens tokens, const TypeFinder& findType, PointerTypes& pointers)
      : tokens_(tokens), findType_(findType), pointers_(pointers) {}

  WatchNode parseAll() {
    WatchNode node = parseChoice();
    if (at_ < tokens_.size()) unexpected("an operator");
    return node;
  }

 private:
  const source::Token& peek(size_t ahead = 0) const { return tokens_[at_ + ahead]; }

  bool accept(std::string_view text) {
    if (peek() != text) return false;
    ++at_;
    return true;
  }

  void expect(std::string_view text) {
    if (!accept(text)) unexpected(fmt::format("'{}'", text));
  }

  [[noreturn]] void unexpected(std::string_view wanted) const {
    if (at_ >= tokens_.size()) fail("it ends where {} should follow", wanted);
    if (peek().isOneOf({"=", "++", "--", "+=", "-=", "*=", "/=", "%=", "&=", "|=", "^=", "<<="}))
      fail("'{}' would change a variable, which a watch cannot do", peek().text);
    fail("it has '{}' where {} should be", peek().text, wanted);
  }

  std::string_view expectName() {
    if (!peek().isName()) unexpected("a name");
    return tokens_[at_++].text;
  }

  WatchNode parseChoice() {
    WatchNode condition = parseBinary(1);
    if (!accept("?")) return condition;
    WatchNode first = parseChoice();
    expect(":");
    return nodeOf(WatchNode::Kind::Choice, {}, std::move(condition), std::move(first), parseChoice());
  }

  WatchNode parseBinary(int lowest) {
    WatchNode left = parseUnary();
    while (true) {
      const bool isShift = peek() == ">" && peek(1) == ">";
      const std::string_view operation = isShift ? ">>" : peek().text;
      const int level = precedenceOf(operation);
      if (level < lowest) return left;
      at_ += isShift ? 2 : 1;
      left = nodeOf(WatchNode::Kind::Binary, operation, std::move(left), parseBinary(level + 1));
    }
  }

  void skipQualifiers() {
    while (peek().isOneOf({"const", "volatile", "__restrict__", "struct"})) ++at_;
  }

  /// Takes nothing, and gives null, where no type comes next.
  const DataType* acceptType() {
    const size_t start = at_;
    skipQualifiers();
    std::vector<std::string> words;
    while (peek().isOneOf({"signed", "unsigned", "char", "short", "int", "long"}))
      words.emplace_back(tokens_[at_++].text);
    const DataType* type = nullptr;
    if (!words.empty()) {
      type = builtInType(join(words, " "));
    } else if (peek().isName() && peek(1) != "::") {
      type = findType_(tokens_[at_++].text);
    }
    if (type == nullptr) {
      at_ = start;
      return nullptr;
    }
    for (skipQualifiers(); accept("*"); skipQualifiers()) type = &pointers_.to(*type);
    return type;
  }

  const DataType* acceptBracketedType() {
    const size_t start = at_;
    const DataType* type = accept("(") ? acceptType() : nullptr;
    if (type != nullptr && accept(")")) return type;
    at_ = start;
    return nullptr;
  }

  WatchNode parseUnary() {
    if (const DataType* type = acceptBracketedType()) return castTo(*type, parseUnary());
    if (!peek().isOneOf({"+", "-", "!", "~", "*", "&", "sizeof"})) return parsePostfix(parsePrimary());
    const std::string_view operation = tokens_[at_++].text;
    if (const DataType* type = operation == "sizeof" ? acceptBracketedType() : nullptr)
      return {.value = Object::scalar(typeOfElement(ElementType::U64), type->bytes)};
    return nodeOf(WatchNode::Kind::Unary, operation, parseUnary());
  }

  WatchNode parsePostfix(WatchNode node) {
    while (true) {
      if (accept("[")) {
        node = nodeOf(WatchNode::Kind::Index, {}, std::move(node), parseChoice());
        expect("]");
      } else if (accept(".")) {
        node = nodeOf(WatchNode::Kind::Member, expectName(), std::move(node));
      } else if (accept("->")) {
        node = nodeOf(WatchNode::Kind::Member, expectName(), nodeOf(WatchNode::Kind::Unary, "*", std::move(node)));
      } else if (peek() == "(") {
        fail("a watch cannot call '{}', only min, max and abs", node.text);
      } else {
        return node;
      }
    }
  }

  WatchNode parseBracketed() {
    expect("(");
    WatchNode node = parseChoice();
    expect(")");
    return node;
  }

  WatchNode parseCall() {
    const std::string_view name = expectName();
    if (name.find("abs") != std::string_view::npos) return nodeOf(WatchNode::Kind::Unary, "abs", parseBracketed());
    if (name.ends_with("2float")) return castTo(typeOfElement(ElementType::F32), parseBracketed());
    expect("(");
    WatchNode first = parseChoice();
    expect(",");
    WatchNode second = parseChoice();
    expect(")");
    const std::string_view operation = name.find("min") != std::string_view::npos ? "min" : "max";
    return nodeOf(WatchNode::Kind::Binary, operation, std::move(first), std::move(second));
  }

  WatchNode parsePrimary() {
    const source::Token& token = peek();
    if (token == "(") return parseBracketed();
    if (token.kind == source::Token::Kind::Number) return {.value = readNumber(tokens_[at_++].text)};
    if (token.text.size() == 3 && token.text.starts_with('\''))
      return {.value = Object::scalar(typeOfElement(ElementType::I8), static_cast<uint8_t>(tokens_[at_++].text[1]))};
    if (accept("true") || accept("false")) return {.value = booleanObject(token == "true")};
    if (accept("nullptr") || accept("NULL")) return {.value = Object::scalar(pointers_.to(*builtInType("void")), 0)};
    if (accept("static_cast") || accept("reinterpret_cast")) {
      expect("<");
      const DataType* type = acceptType();
      if (type == nullptr) unexpected("a type");
      expect(">");
      return castTo(*type, parseBracketed());
    }
    if (peek(1) == "(") {
      if (token.isOneOf({"min", "max", "abs", "fminf", "fmaxf", "fabsf", "fmin", "fmax", "fabs", "__half2float",
                         "__bfloat162float"}))
        return parseCall();
      if (const DataType* type = acceptType()) return castTo(*type, parseBracketed());
    }
    if (!token.isName()) unexpected("a name or a number");
    std::string name(expectName());
    while (accept("::")) name.append("::").append(expectName());
    return nodeOf(WatchNode::Kind::Name, name);
  }

  source::Tokens tokens_;
  const TypeFinder& findType_;
  PointerTypes& pointers_;
  size_t at_ = 0;
};

}  // namespace

const DataType& PointerTypes::to(const DataType& target) {
  const auto [found, isNew] = types_.try_emplace(&target);
  if (isNew) found->second = {.kind = DataType::Kind::Pointer, .bytes = sizeof(uint64_t), .target = &target};
  return found->second;
}

WatchNode parseWatch(std::string_view text, const TypeFinder& findType, PointerTypes& pointers) {
  const std::vector<source::Token> tokens = source::tokenise(text);
  if (tokens.empty()) fail("it is empty");
  if (tokens.size() > kMostTokens) fail("it is too long");
  return WatchParser(tokens, findType, pointers).parseAll();
}

}  // namespace warpdial::debug
