#include "engine/source/certainty.h"

#include "engine/source/statements.h"

namespace warpdial::source {
namespace {

constexpr int kMostVariables = 64;

using Names = std::set<std::string_view>;

bool isIntegerWord(const Token& token) {
  return token.isOneOf({"int", "unsigned", "signed", "long", "uint", "size_t", "int32_t", "uint32_t", "int64_t",
                        "uint64_t", "dim3", "auto", "const", "constexpr", "static", "std", "::"});
}

/// The reader does not follow a variable's type, so it would take `float n = 100; n / 256` for 0.
bool declaresInteger(Tokens declaration) {
  size_t words = 0;
  while (isIntegerWord(declaration[words])) ++words;
  return words > 0 && declaration[words].isName() && declaration[words + 1].isOneOf({"=", ",", ";", "(", "{", ")"});
}

/// A function whose body is not in the unit could take any argument by reference.
bool mayChangeArguments(const Unit& unit, const Token& function) {
  const bool isKnown = function.isOneOf({"printf", "fprintf", "malloc", "calloc", "memset", "memcpy", "min", "max",
                                         "ceil", "sizeof", "dim3", "vector", "if", "while", "assert"});
  return !isKnown && !function.text.starts_with("cuda") && unit.named(function.text).empty();
}

/// The name of a token as the source has it: that of its macro, if it stands for one.
std::string_view nameOf(const Token& token) {
  if (token.constant != nullptr) return token.constant->name;
  return token.text;
}

/// Whether these tokens use one of the names, other than to pass it to a call whose status or pointer they test.
bool dependsOn(Tokens tokens, const Names& names) {
  const auto isRuntimeCall = [](const Token& token) {
    return token.text.starts_with("cudaM") || token.isOneOf({"malloc", "calloc", "new"});
  };
  return std::ranges::none_of(tokens, isRuntimeCall) &&
         std::ranges::any_of(tokens, [&](const Token& token) { return names.contains(nameOf(token)); });
}

bool mayStop(Tokens tokens) { return tokens.mentions({"exit", "abort", "throw", "assert"}); }

bool isAssertion(const Unit& unit, const Token& function) {
  const auto has = [&](std::string_view part) { return function.text.find(part) != std::string_view::npos; };
  return has("assert") || has("ASSERT") || has("CHECK") ||
         std::ranges::any_of(unit.named(function.text), [](const Declaration* one) { return mayStop(one->tokens); });
}

/// Whether the statement may leave the function, or the program, on account of one of the names.
bool guards(const Unit& unit, const Statement& statement, const Names& names) {
  const Tokens tokens = statement.tokens;
  if (statement.kind == Statement::Kind::Plain) return isAssertion(unit, tokens[0]) && dependsOn(tokens, names);
  const bool leaves = mayStop(tokens) || tokens.mentions({"return", "continue", "break", "goto"});
  if (statement.kind != Statement::Kind::Loop && leaves && dependsOn(statement.condition, names)) return true;
  return std::ranges::any_of(statement.bodies, [&](const Body& body) {
    return std::ranges::any_of(body.statements, [&](const Statement& inner) { return guards(unit, inner, names); });
  });
}

/// Whether the body gets to the token with no branch round it, and no test of the names on the way.
bool leadsTo(const Unit& unit, const Body& body, const Token& token, const Names& names) {
  for (const Statement& statement : body.statements) {
    if (!statement.contains(token)) {
      if (guards(unit, statement, names)) return false;
      continue;
    }
    const Tokens head = statement.tokens.slice(0, &token - &statement.tokens[0]);
    if (statement.kind == Statement::Kind::Plain) return !head.mentions({"?", "if", "&&", "||", "{"});
    if (statement.kind == Statement::Kind::If || statement.kind == Statement::Kind::Switch) return false;
    return !statement.bodies.empty() && !dependsOn(statement.condition, names) &&
           leadsTo(unit, statement.bodies[0], token, names);
  }
  return false;
}

/// Follows an expression back to its numbers, and keeps the places that must be reached for it to have that value.
class Proof {
 public:
  explicit Proof(const Unit& unit) : unit_(unit) {}

  bool hasOneValue(Tokens expression, const Names& parameters = {}) {
    for (size_t at = 0; at < expression.size(); ++at) {
      const Token& token = expression[at];
      if (token.constant != nullptr) names_.insert(token.constant->name);
      if (token.isOneOf({"[", "->"}) || (token == "::" && expression[at - 1] != "std")) return false;
      if (token == "sizeof") at = expression.closing(at + 1);
      if (!token.isName() || isIntegerWord(token) || parameters.contains(token.text)) continue;
      if (token.isOneOf({"sizeof", "float", "double", "static_cast", "min", "max", "ceil", "ceilf", "floor"})) continue;
      if (expression[at - 1] == ".") {
        if (!token.isOneOf({"x", "y", "z"})) return false;
        continue;
      }
      if (++variables_ > kMostVariables) return false;
      const bool isFixed = expression[at + 1] == "(" ? isPure(token) : isSetOnce(token);
      if (!isFixed) return false;
    }
    return true;
  }

  bool isReached(const Token& place) {
    places_.push_back(&place);
    return std::ranges::all_of(places_, [&](const Token* token) {
      const Declaration* function = unit_.around(*token);
      if (function == nullptr || function->kind != Declaration::Kind::Function || !function->body) return false;
      return leadsTo(unit_, readBody(*function->body), *token, withDerived(before(unit_, *token)));
    });
  }

 private:
  /// A test of `bool fits = threads <= 1024` is a test of `threads`.
  Names withDerived(Tokens scope) const {
    Names names = names_;
    for (size_t at = 0; at < scope.size(); ++at) {
      if (!scope[at].isName() || scope[at + 1] != "=") continue;
      if (dependsOn(scope.slice(at + 2, scope.find({";", ","}, at + 2)), names)) names.insert(scope[at].text);
    }
    return names;
  }

  /// Whether the function only returns an expression of its integer parameters.
  bool isPure(const Token& name) {
    const auto& all = unit_.named(name.text);
    const auto function = std::ranges::find_if(all, [](const Declaration* one) { return one->body.has_value(); });
    if (function == all.end() || isOverloaded(unit_, name.text)) return false;
    const Tokens body = (*function)->body.value_or(Tokens());
    if (body[0] != "return" || (*function)->head.mentions({"float", "double", "char", "short"})) return false;
    Names parameters;
    for (const Tokens parameter : (*function)->parameters.items(true)) parameters.insert(parameter.back().text);
    return hasOneValue(body.slice(1, body.find({";"})), parameters);
  }

  bool mayChange(Tokens scope, size_t at) const {
    size_t next = at + 1;
    if (scope[next] == ".") next += 2;
    const auto call = callArgumentAt(scope, at);
    // In `dim3 grid(n)` and `std::vector<int> v(n)`, what looks like a call declares a variable.
    const bool isUnknown =
        call && !declarationAt(scope, call->function - &scope[0]) && mayChangeArguments(unit_, *call->function);
    return isUnknown || isModifiedAt(unit_, scope, at, next);
  }

  /// Checks what the variable at `at` is given there, if anything. The reader doubts one that is given two values.
  bool assignsOneValue(Tokens scope, size_t at) {
    size_t next = at + 1;
    if (scope[next] == ".") next += 2;
    const bool declares = declarationAt(scope, at).has_value();
    if (declares && scope[next].isOneOf({"(", "{"})) return hasOneValue(scope.inside(next));
    if (scope[next] != "=") return true;
    if (!declares) places_.push_back(&scope[at]);
    return hasOneValue(scope.slice(next + 1, scope.find({";", ","}, next)));
  }

  bool isSetOnce(const Token& name) {
    names_.insert(name.text);
    const Declaration* around = unit_.around(name);
    if (around == nullptr || around->kind == Declaration::Kind::Type || !around->owner.empty()) return false;
    const Tokens scope = before(unit_, name);
    const std::vector<size_t> mentions = mentionsOf(scope, name.text);
    if (std::ranges::any_of(mentions, [&](size_t at) { return mayChange(scope, at); })) return false;
    const auto isAssigned = [&](size_t at) {
      return scope[at + 1] == "=" || (scope[at + 1] == "." && scope[at + 3] == "=");
    };
    std::optional<size_t> start;
    if (!mentions.empty()) start = declarationAt(scope, mentions[0]);
    if (!start) return std::ranges::none_of(mentions, isAssigned) && isFixedGlobal(name.text);
    const bool isLocal = around->body && &scope[*start] >= std::to_address(around->body->begin());
    if (isLocal) {
      const Tokens declaration = around->tokens.slice(&scope[*start] - &around->tokens[0]);
      return declaresInteger(declaration) &&
             std::ranges::all_of(mentions, [&](size_t at) { return assignsOneValue(scope, at); });
    }
    const std::vector<Tokens> passed = passedFor(unit_, name);
    if (!isIntegerWord(scope[mentions[0] - 1]) || passed.empty() || passed[0].empty() ||
        std::ranges::any_of(std::span(mentions).subspan(1), isAssigned))
      return false;
    places_.push_back(&passed[0][0]);
    return hasOneValue(passed[0]);
  }

  bool isFixedGlobal(std::string_view name) {
    const auto& all = unit_.named(name);
    if (all.size() != 1) return false;
    const Tokens own = all[0]->tokens;
    if (own[0] != "enum" && (all[0]->kind != Declaration::Kind::Variable || !declaresInteger(own))) return false;
    const auto at = static_cast<size_t>(std::ranges::find(own, name, &Token::text) - own.begin());
    const Tokens tokens = unit_.tokens();
    for (size_t use = 0; use < tokens.size() && !own.mentions({"const", "constexpr", "enum"}); ++use) {
      if (tokens[use] != name || declarationAt(tokens, use)) continue;
      if (tokens[use + 1].isOneOf({"=", "."}) || mayChange(tokens, use)) return false;
    }
    if (own[at + 1].isOneOf({"(", "{"})) return hasOneValue(own.inside(at + 1));
    return own[at + 1] == "=" && hasOneValue(own.slice(at + 2, own.find({";", ","}, at)));
  }

  const Unit& unit_;
  Names names_;
  std::vector<const Token*> places_;
  int variables_ = 0;
};

constexpr std::string_view kOptIn = "cudaFuncAttributeMaxDynamicSharedMemorySize";

/// Whether the call could be in code that is not read here: under another `#if`, or made with the driver's name.
bool mayOptInUnseen(const Unit& unit) {
  const Preprocessed& text = unit.text();
  return unit.tokens().mentions({"CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES"}) ||
         std::ranges::any_of(text.skipped, [&](const auto& range) {
           const auto [file, from] = range.first;
           return text.files[file].text.substr(from, range.second - from).find(kOptIn) != std::string_view::npos;
         });
}

/// Whether the host hands the kernel to a function that may set its attributes, or keeps a pointer to it.
bool isPassedOn(const Unit& unit, std::string_view kernel) {
  const Tokens tokens = unit.tokens();
  for (size_t at = 0; at < tokens.size(); ++at) {
    if (tokens[at] != kernel) continue;
    size_t next = at + 1;
    if (tokens[next] == "<") next = tokens.closing(next) + 1;
    if (tokens[next].isOneOf({"(", "<<<", "<<"})) continue;
    size_t start = at;
    while (start > 0 && !tokens[start - 1].isOneOf({";", "{", "}"})) --start;
    const auto isRuntimes = [](const Token& token) {
      return token.text.starts_with("cudaFunc") || token.text.starts_with("cudaOccupancy");
    };
    if (std::ranges::none_of(tokens.slice(start, at), isRuntimes)) return true;
  }
  return false;
}

/// Whether the first argument of `cudaFuncSetAttribute` plainly names another kernel than the launch's, or another
/// instance of its template.
bool namesAnother(const Unit& unit, Tokens argument, const LaunchSite& site) {
  const auto isKernel = [&](const Token& token) {
    return std::ranges::any_of(unit.named(token.text), &Declaration::isKernel);
  };
  const auto at = static_cast<size_t>(std::ranges::find_if(argument, isKernel) - argument.begin());
  if (at == argument.size() || argument.mentions({"?"})) return false;
  if (argument[at] != site.name->text) return true;
  if (argument[at + 1] != "<") return false;
  const auto isLiteral = [](Tokens one) {
    return one.size() == 1 && (one[0].isOneOf({"float", "double", "int"}) || parseInteger(one[0].text));
  };
  const auto theirs = argument.inside(at + 1).items(true);
  for (size_t i = 0; i < std::min(theirs.size(), site.templateArguments.size()); ++i) {
    const Tokens ours = site.templateArguments[i];
    if (isLiteral(ours) && isLiteral(theirs[i]) && ours[0].text != theirs[i][0].text &&
        (ours[0].isName() || parseInteger(ours[0].text) != parseInteger(theirs[i][0].text)))
      return true;
  }
  return false;
}

}  // namespace

bool isCertain(const Unit& unit, const LaunchSite& site, Tokens part) {
  Proof proof(unit);
  return !part.empty() && proof.hasOneValue(part) && proof.isReached(*site.name);
}

std::optional<uint64_t> optedInSharedBytes(const Unit& unit, const LaunchSite& site) {
  if (mayOptInUnseen(unit) || isPassedOn(unit, site.name->text)) return std::nullopt;
  const Tokens tokens = unit.tokens();
  uint64_t most = 0;
  for (size_t at = 0; at < tokens.size(); ++at) {
    if (tokens[at] != kOptIn) continue;
    const auto call = callArgumentAt(tokens, at);
    if (!call || *call->function != "cudaFuncSetAttribute") return std::nullopt;
    const auto arguments = tokens.inside(call->function - &tokens[0] + 1).items(true);
    if (arguments.size() != 3) return std::nullopt;
    const bool comesTooLate = &tokens[at] > site.name && unit.around(tokens[at]) == unit.around(*site.name);
    if (comesTooLate || namesAnother(unit, arguments[0], site)) continue;
    const MaybeFormula bytes = HostReader(unit).value(arguments[2]);
    // Each caller of a function may give it another size, and the reader follows only the first.
    const Declaration* function = unit.around(tokens[at]);
    const bool hasOneCall =
        function == unit.around(*site.name) || std::ranges::none_of(arguments[2], [&](const Token& token) {
          return token.isName() && unit.named(token.text).empty() && !isIntegerWord(token);
        });
    if (!bytes || !bytes->isSure || !hasOneCall || !Proof(unit).hasOneValue(arguments[2])) return std::nullopt;
    most = std::max(most, static_cast<uint64_t>(std::clamp(bytes->value, 0.0, 0x1p40)));
  }
  return most;
}

}  // namespace warpdial::source
