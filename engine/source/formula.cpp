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

std::string wrapped(const Formula& formula) {
  int depth = 0;
  const bool loose = std::ranges::any_of(formula.text, [&](char c) {
    depth += int{c == '('} - int{c == ')'};
    return depth == 0 && (c == ' ' || c == '-');
  });
  return loose ? '(' + formula.text + ')' : formula.text;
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
    return std::from_chars(text.data(), end, value).ec == std::errc() ? MaybeFormula(Formula::number(value, true))
                                                                      : std::nullopt;
  }
  const bool binary = text.starts_with("0b");
  uint64_t value = 0;
  const auto read = std::from_chars(text.data() + (hex || binary ? 2 : 0), end, value,
                                    hex ? 16 : (binary ? 2 : (text[0] == '0' ? 8 : 10)));
  return read.ec == std::errc() ? MaybeFormula(Formula::number(static_cast<double>(value))) : std::nullopt;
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
  const std::string less =
      y.isFixed ? " + " + Formula::number(y.value - 1).text : fmt::format(" + ({} - 1)", wrapped(y));
  if (!text.ends_with(less) || text.find_first_of("?<>=&|") != std::string::npos) return std::nullopt;
  text.resize(text.size() - less.size());
  return sum;
}

std::string quotientText(const Formula& x, const Formula& y) {
  const auto rounded = x.value >= y.value - 1 && y.value > 0 ? beforeRoundingUp(x, y) : std::nullopt;
  if (y.text == "1") return rounded.value_or(x).text;
  return fmt::format("{}({} / {})", rounded ? "ceil" : "floor", wrapped(rounded.value_or(x)), wrapped(y));
}

MaybeFormula cast(Tokens type, MaybeFormula operand) {
  if (!operand || !isNumberType(type)) return operand;
  if (type.mentions({"float", "double"})) {
    operand->isReal = true;
    return operand;
  }
  if (!operand->isReal) return operand;
  operand->isReal = false;
  return operand->text.starts_with("ceil(") && operand->value == std::floor(operand->value)
             ? operand
             : applied("floor", std::trunc(operand->value), *operand, false);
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

/// What cannot be told is read all the same: a choice may not need it.
class Reader {
 public:
  Reader(Tokens tokens, const Lookups& names, int depth) : tokens_(tokens), names_(names), depth_(depth) {}

  MaybeFormula readAll() {
    if (depth_ > kMaxNesting) return std::nullopt;
    const size_t question = tokens_.find({"?"});
    if (tokens_[question] == "?") return readChoice(question);
    const MaybeFormula result = readBinary(1);
    return at_ == tokens_.size() ? result : std::nullopt;
  }

 private:
  MaybeFormula nested(Tokens tokens) const { return Reader(tokens, names_, depth_ + 1).readAll(); }

  /// A choice that depends on the command line gives the side that does not.
  MaybeFormula readChoice(size_t question) const {
    const size_t colon = tokens_.find({":"}, question);
    const MaybeFormula test = nested(tokens_.slice(0, question));
    MaybeFormula yes = nested(tokens_.slice(question + 1, colon));
    MaybeFormula no = nested(tokens_.slice(colon + 1));
    if (!test || !yes || !no) return no ? no : yes;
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
      const auto level = kLevels.find(shifts ? ">>" : tokens_[at_].text);
      if (level == kLevels.end() || level->second < lowest) return left;
      at_ += shifts ? 2 : 1;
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
      const MaybeFormula operand = readUnary(signs + 1);
      return token == "+" ? operand
                          : combine(token == "!" ? "==" : "-", Formula::number(token == "~" ? -1 : 0), operand);
    }
    if (token == "(") {
      const Tokens inner = takeBrackets();
      return isNumberType(inner) ? cast(inner, readUnary(signs + 1)) : nested(inner);
    }
    if (const Product* product = takeProduct()) return product->value;
    if (token.isName()) return readName();
    ++at_;
    if (token.constant == nullptr) return token.kind == Token::Kind::Number ? readNumber(token.text) : std::nullopt;
    const MaybeFormula named = names_.value ? names_.value(tokens_.slice(at_ - 1, at_)) : std::nullopt;
    return named ? named : Formula::number(static_cast<double>(token.constant->value.value_or(0)));
  }

  MaybeFormula readName() {
    while (tokens_[at_ + 1] == "::") at_ += 2;
    const size_t start = at_++;
    if (tokens_[start].isOneOf({"true", "false"})) return Formula::number(tokens_[start] == "true" ? 1 : 0);
    if (tokens_[start] == "sizeof") {
      const Tokens type = takeBrackets();
      const auto bytes = names_.sizeOf ? names_.sizeOf(type) : std::nullopt;
      return bytes ? MaybeFormula(Formula::number(static_cast<double>(*bytes))) : std::nullopt;
    }
    while (tokens_[at_].isOneOf({".", "->"})) at_ += 2;
    const Tokens name = tokens_.slice(start, at_);
    const bool hasTypes =
        tokens_[at_] == "<" && tokens_[tokens_.closing(at_) + 1] == "(" && tokens_.closing(at_) != at_;
    const Tokens type = hasTypes ? takeBrackets() : name;
    if (tokens_[at_] == "[") {
      while (tokens_[at_] == "[") takeBrackets();
      return names_.value ? names_.value(tokens_.slice(start, at_)) : std::nullopt;
    }
    if (!tokens_[at_].isOneOf({"(", "{"})) return names_.value ? names_.value(name) : std::nullopt;
    std::vector<MaybeFormula> arguments;
    for (const Tokens argument : takeBrackets().items()) arguments.push_back(nested(argument));
    if (arguments.size() == 1 && (name[0] == "static_cast" || isNumberType(name))) return cast(type, arguments[0]);
    const MaybeFormula known = callKnown(std::string(name.back().text), arguments);
    return known || !names_.call ? known : names_.call(name, arguments);
  }

  Tokens tokens_;
  const Lookups& names_;
  int depth_;
  size_t at_ = 0;
};

}  // namespace

Formula Formula::number(double value, bool isReal) {
  return {.value = value,
          .text = value == std::floor(value) && std::abs(value) < 1e18 ? fmt::format("{:.0f}", value)
                                                                       : fmt::format("{}", value),
          .isReal = isReal};
}

Formula Formula::named(std::string name, double value) {
  return {.value = value, .text = std::move(name), .isReal = false, .isFixed = false};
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

  if (operation == "+")
    return make(x + y,
                left->text.find('?') == std::string::npos && left->text.find_first_of("<>=&|") == std::string::npos
                    ? fmt::format("{} + {}", left->text, b)
                    : plain,
                isReal);
  if (operation == "-") return make(x - y, plain, isReal);
  if (operation == "*")
    return make(x * y, a == "1" || b == "1" ? (b == "1" ? left->text : right->text) : plain, isReal);
  if (operation == "/") return isReal ? make(x / y, plain, true) : make(std::trunc(x / y), quotientText(*left, *right));
  if (operation == "%") return make(std::fmod(x, y), fmt::format("{0} - {1} * floor({0} / {1})", a, b));
  if (operation == "<<") return make(x * std::exp2(y), fmt::format("{} * 2 ^ {}", a, b));
  if (operation == ">>") return make(std::floor(x / std::exp2(y)), fmt::format("floor({} / 2 ^ {})", a, b));
  if (operation == "min" || operation == "max")
    return make(operation == "min" ? std::min(x, y) : std::max(x, y),
                fmt::format("{}({}, {})", operation, left->text, right->text), isReal);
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
  return make(tests.at(operation) ? 1 : 0, plain);
}

}  // namespace warpdial::source
