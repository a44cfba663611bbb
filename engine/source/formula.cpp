#include "engine/source/formula.h"

#include <fmt/core.h>

#include <algorithm>
#include <charconv>
#include <cmath>
#include <map>

#include "engine/source/preprocessor.h"

namespace warpdial::source {
namespace {

constexpr int kMaxNesting = 40;
constexpr size_t kLongestText = 240;

/// The formula's text, in brackets if it has an operator outside any.
std::string wrapped(const Formula& formula) {
  int depth = 0;
  const bool loose = std::ranges::any_of(formula.text, [&](char c) {
    depth += int{c == '('} - int{c == ')'};
    return depth == 0 && (c == ' ' || c == '-');
  });
  if (loose) return '(' + formula.text + ')';
  return formula.text;
}

MaybeFormula derived(double value, std::string text, bool isReal, std::initializer_list<const Formula*> parts) {
  if (!std::isfinite(value)) return std::nullopt;
  Formula result = Formula::number(value, isReal);
  for (const Formula* part : parts) {
    result.isSure = result.isSure && part->isSure;
    result.isFixed = result.isFixed && (part->isFixed || text.empty() || text.size() > kLongestText);
  }
  if (!result.isFixed) result.text = std::move(text);
  return result;
}

MaybeFormula applied(std::string_view function, double value, const Formula& argument, bool isReal) {
  return derived(value, fmt::format("{}({})", function, argument.text), isReal, {&argument});
}

MaybeFormula readNumber(std::string_view spelled) {
  std::string text(spelled);
  std::erase(text, '\'');
  const bool hex = text.starts_with("0x") || text.starts_with("0X");
  const char* end = text.data() + text.size();
  if (!hex && text.find_first_of(".eE") != std::string::npos) {
    double value = 0;
    if (std::from_chars(text.data(), end, value).ec != std::errc()) return std::nullopt;
    return Formula::number(value, true);
  }
  const char* digits = text.data();
  int base = 10;
  if (hex) {
    base = 16;
    digits += 2;
  } else if (text.starts_with("0b") || text.starts_with("0B")) {
    base = 2;
    digits += 2;
  } else if (text[0] == '0') {
    base = 8;
  }
  uint64_t value = 0;
  if (std::from_chars(digits, end, value, base).ec != std::errc()) return std::nullopt;
  return Formula::number(static_cast<double>(value));
}

bool isNumberType(Tokens type) {
  return !type.empty() && std::ranges::all_of(type, [](const Token& token) {
    return token.isOneOf({"int", "unsigned", "signed", "long", "short", "char", "float", "double", "uint", "bool",
                          "const", "std", "::"}) ||
           (token.isName() && token.text.ends_with("_t") &&
            (token.text.find("int") != std::string_view::npos || token == "size_t"));
  });
}

/// The `x` of `x + y - 1`, in the ways that `combine` spells it.
std::optional<Formula> beforeRoundingUp(Formula sum, const Formula& y) {
  std::string& text = sum.text;
  if (text.starts_with('(') && text.ends_with(fmt::format(" + {}) - 1", wrapped(y)))) {
    text = text.substr(1, text.size() - wrapped(y).size() - 9);
    return sum;
  }
  std::string less = fmt::format(" + ({} - 1)", wrapped(y));
  if (y.isFixed) less = " + " + Formula::number(y.value - 1).text;
  if (!text.ends_with(less) || text.find_first_of("?<>=&|") != std::string::npos) return std::nullopt;
  text.resize(text.size() - less.size());
  return sum;
}

std::string quotientText(const Formula& x, const Formula& y) {
  MaybeFormula rounded;
  if (x.value >= y.value - 1 && y.value > 0) rounded = beforeRoundingUp(x, y);
  if (y.text == "1") return rounded.value_or(x).text;
  if (rounded) return fmt::format("ceil({} / {})", wrapped(*rounded), wrapped(y));
  return fmt::format("floor({} / {})", wrapped(x), wrapped(y));
}

std::string sumText(const Formula& x, const Formula& y) {
  const bool needsBrackets = x.text.find_first_of("?<>=&|") != std::string::npos;
  if (needsBrackets) return fmt::format("{} + {}", wrapped(x), wrapped(y));
  return fmt::format("{} + {}", x.text, wrapped(y));
}

std::string productText(const Formula& x, const Formula& y) {
  if (y.text == "1") return x.text;
  if (x.text == "1") return y.text;
  return fmt::format("{} * {}", wrapped(x), wrapped(y));
}

MaybeFormula cast(Tokens type, MaybeFormula operand) {
  if (!operand || !isNumberType(type)) return operand;
  if (type.mentions({"float", "double"})) {
    operand->isReal = true;
    return operand;
  }
  if (!operand->isReal) return operand;
  operand->isReal = false;
  if (operand->text.starts_with("ceil(") && operand->value == std::floor(operand->value)) return operand;
  return applied("floor", std::trunc(operand->value), *operand, false);
}

MaybeFormula callKnown(std::string name, const std::vector<MaybeFormula>& arguments) {
  std::ranges::transform(name, name.begin(), [](char c) { return static_cast<char>(c | 0x20); });
  if (arguments.empty() || !arguments[0]) return std::nullopt;
  const Formula& x = arguments[0].value();
  if (arguments.size() == 1) {
    if (name.starts_with("ceil")) return applied("ceil", std::ceil(x.value), x, true);
    if (name.starts_with("floor")) return applied("floor", std::floor(x.value), x, true);
    if (name.starts_with("sqrt")) return applied("sqrt", std::sqrt(x.value), x, true);
    if (name.starts_with("log2")) return applied("log2", std::log2(x.value), x, true);
    return std::nullopt;
  }
  if (arguments.size() != 2 || !arguments[1]) return std::nullopt;
  const Formula& y = arguments[1].value();
  if (name == "min" || name == "max") return combine(name, x, y);
  if (name == "pow")
    return derived(std::pow(x.value, y.value), fmt::format("{} ^ {}", wrapped(x), wrapped(y)), true, {&x, &y});
  const auto has = [&](std::string_view part) { return name.find(part) != std::string::npos; };
  if (!has("div") || !(has("ceil") || has("up") || name == "cdiv")) return std::nullopt;
  return derived(std::ceil(x.value / y.value), fmt::format("ceil({} / {})", wrapped(x), wrapped(y)), false, {&x, &y});
}

/// Parses an expression. It reads on past a part whose value is unknown, since a conditional may not need that part.
class Reader {
 public:
  Reader(Tokens tokens, const Lookups& names, int depth) : tokens_(tokens), names_(names), depth_(depth) {}

  MaybeFormula readAll() {
    if (depth_ > kMaxNesting) return std::nullopt;
    const size_t question = tokens_.find({"?"});
    if (tokens_[question] == "?") return readChoice(question);
    MaybeFormula result = readBinary(1);
    if (at_ != tokens_.size()) return std::nullopt;
    return result;
  }

 private:
  MaybeFormula nested(Tokens tokens) const { return Reader(tokens, names_, depth_ + 1).readAll(); }

  MaybeFormula lookUp(Tokens name) const {
    if (!names_.value) return std::nullopt;
    return names_.value(name);
  }

  /// Reads a conditional. Where a part is unknown, as in `argc > 1 ? atoi(argv[1]) : 256`, it gives a side that is
  /// known.
  MaybeFormula readChoice(size_t question) const {
    const size_t colon = tokens_.find({":"}, question);
    const MaybeFormula test = nested(tokens_.slice(0, question));
    MaybeFormula yes = nested(tokens_.slice(question + 1, colon));
    MaybeFormula no = nested(tokens_.slice(colon + 1));
    if (!no) return yes;
    if (!test || !yes) return no;
    const Formula& chosen = test->value != 0 ? *yes : *no;
    if (test->isFixed) return chosen;
    return derived(chosen.value, fmt::format("{} ? {} : {}", wrapped(*test), wrapped(*yes), wrapped(*no)),
                   chosen.isReal, {&*test, &*yes, &*no});
  }

  MaybeFormula readBinary(int lowest) {
    static const std::map<std::string_view, int> kLevels{
        {"||", 1}, {"&&", 2}, {"|", 3},  {"^", 4},  {"&", 5}, {"==", 6}, {"!=", 6}, {"<", 7},  {">", 7},
        {"<=", 7}, {">=", 7}, {"<<", 8}, {">>", 8}, {"+", 9}, {"-", 9},  {"*", 10}, {"/", 10}, {"%", 10}};
    MaybeFormula left = readUnary(0);
    while (true) {
      const bool shifts = tokens_[at_] == ">" && tokens_[at_ + 1] == ">";
      std::string_view operation = tokens_[at_].text;
      if (shifts) operation = ">>";
      const auto level = kLevels.find(operation);
      if (level == kLevels.end() || level->second < lowest) return left;
      ++at_;
      if (shifts) ++at_;  // `>>` is two tokens.
      left = combine(level->first, left, readBinary(level->second + 1));
    }
  }

  Tokens takeBrackets() { return tokens_.inside(std::exchange(at_, tokens_.closing(at_) + 1)); }

  const Product* takeProduct() {
    if (tokens_[at_ - 1].isOneOf({"/", "%", "!", "~"})) return nullptr;
    for (const Product& product : names_.products) {
      const size_t end = at_ + product.factors.size();
      const bool same = std::ranges::equal(
          tokens_.slice(at_, end), product.factors,
          [](const Token& x, const Token& y) { return x.text == y.text && x.constant == y.constant; });
      if (!same || tokens_[end].isOneOf({".", "->", "(", "["})) continue;
      at_ = end;
      return &product;
    }
    return nullptr;
  }

  MaybeFormula readUnary(int signs) {
    const Token& token = tokens_[at_];
    if (signs > kMaxNesting || token.kind == Token::Kind::End) return std::nullopt;
    if (token.isOneOf({"-", "+", "!", "~"})) {
      ++at_;
      MaybeFormula operand = readUnary(signs + 1);
      if (token == "+") return operand;
      if (token == "!") return combine("==", Formula::number(0), operand);
      if (token == "~") return combine("-", Formula::number(-1), operand);
      return combine("-", Formula::number(0), operand);
    }
    if (token == "(") {
      const Tokens inner = takeBrackets();
      if (isNumberType(inner)) return cast(inner, readUnary(signs + 1));
      return nested(inner);
    }
    if (const Product* product = takeProduct()) return product->value;
    if (token.isName()) return readName();
    ++at_;
    if (token.constant != nullptr) {
      if (MaybeFormula named = lookUp(tokens_.slice(at_ - 1, at_))) return named;
      return Formula::number(static_cast<double>(token.constant->value.value_or(0)));
    }
    if (token.kind == Token::Kind::Number) return readNumber(token.text);
    return std::nullopt;
  }

  MaybeFormula readName() {
    while (tokens_[at_ + 1] == "::") at_ += 2;
    const size_t start = at_++;
    if (tokens_[start] == "true") return Formula::number(1);
    if (tokens_[start] == "false") return Formula::number(0);
    if (tokens_[start] == "sizeof") {
      const Tokens type = takeBrackets();
      if (!names_.sizeOf) return std::nullopt;
      const auto bytes = names_.sizeOf(type);
      if (!bytes) return std::nullopt;
      return Formula::number(static_cast<double>(*bytes));
    }
    while (tokens_[at_].isOneOf({".", "->"})) at_ += 2;
    const Tokens name = tokens_.slice(start, at_);
    const bool hasTypes =
        tokens_[at_] == "<" && tokens_[tokens_.closing(at_) + 1] == "(" && tokens_.closing(at_) != at_;
    Tokens type = name;
    if (hasTypes) type = takeBrackets();
    if (tokens_[at_] == "[") {
      while (tokens_[at_] == "[") takeBrackets();
      return lookUp(tokens_.slice(start, at_));
    }
    if (!tokens_[at_].isOneOf({"(", "{"})) return lookUp(name);
    std::vector<MaybeFormula> arguments;
    for (const Tokens argument : takeBrackets().items()) arguments.push_back(nested(argument));
    if (arguments.size() == 1 && (name[0] == "static_cast" || isNumberType(name))) return cast(type, arguments[0]);
    MaybeFormula known = callKnown(std::string(name.back().text), arguments);
    if (known || !names_.call) return known;
    return names_.call(name, arguments);
  }

  Tokens tokens_;
  const Lookups& names_;
  int depth_;
  size_t at_ = 0;
};

}  // namespace

Formula Formula::number(double value, bool isReal) {
  const bool isWhole = value == std::floor(value) && std::abs(value) < 1e18;
  if (isWhole) return {.value = value, .text = fmt::format("{:.0f}", value), .isReal = isReal};
  return {.value = value, .text = fmt::format("{}", value), .isReal = isReal};
}

Formula Formula::named(std::string name, double value) {
  return {.value = value, .text = std::move(name), .isFixed = false};
}

MaybeFormula readFormula(Tokens tokens, const Lookups& names) { return Reader(tokens, names, 0).readAll(); }

MaybeFormula combine(std::string_view operation, const MaybeFormula& left, const MaybeFormula& right) {
  if (!left || !right) return std::nullopt;
  const auto [x, y] = std::pair(left->value, right->value);
  const bool isReal = left->isReal || right->isReal;
  const std::string a = wrapped(*left);
  const std::string b = wrapped(*right);
  const auto make = [&](double value, std::string text, bool real = false) {
    return derived(value, std::move(text), real, {&*left, &*right});
  };
  const std::string plain = fmt::format("{} {} {}", a, operation, b);
  const auto whole = [](double value) { return static_cast<int64_t>(std::clamp(value, -0x1p62, 0x1p62)); };

  if (operation == "+") return make(x + y, sumText(*left, *right), isReal);
  if (operation == "-") return make(x - y, plain, isReal);
  if (operation == "*") return make(x * y, productText(*left, *right), isReal);
  if (operation == "/" && isReal) return make(x / y, plain, true);
  if (operation == "/") return make(std::trunc(x / y), quotientText(*left, *right));
  if (operation == "%") return make(std::fmod(x, y), fmt::format("{0} - {1} * floor({0} / {1})", a, b));
  if (operation == "<<") return make(x * std::exp2(y), fmt::format("{} * 2 ^ {}", a, b));
  if (operation == ">>") return make(std::floor(x / std::exp2(y)), fmt::format("floor({} / 2 ^ {})", a, b));
  if (operation == "min") return make(std::min(x, y), fmt::format("min({}, {})", left->text, right->text), isReal);
  if (operation == "max") return make(std::max(x, y), fmt::format("max({}, {})", left->text, right->text), isReal);
  if (operation == "&") return make(static_cast<double>(whole(x) & whole(y)), {});
  if (operation == "|") return make(static_cast<double>(whole(x) | whole(y)), {});
  if (operation == "^") return make(static_cast<double>(whole(x) ^ whole(y)), {});
  const std::map<std::string_view, bool> tests{{"||", x != 0 || y != 0},
                                               {"&&", x != 0 && y != 0},
                                               {"==", x == y},
                                               {"!=", x != y},
                                               {"<", x < y},
                                               {">", x > y},
                                               {"<=", x <= y},
                                               {">=", x >= y}};
  return make(static_cast<double>(tests.at(operation)), plain);
}

}  // namespace warpdial::source
