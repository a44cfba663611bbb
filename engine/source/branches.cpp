#include "engine/source/branches.h"

namespace warpdial::source {
namespace {

Tokens tokensOn(Tokens written, LineRange lines) {
  const auto first = std::ranges::lower_bound(written, lines.first, {}, &Token::line);
  const auto end = std::ranges::upper_bound(written, lines.last, {}, &Token::line);
  return written.slice(first - written.begin(), end - written.begin());
}

/// Tells whether a condition may come out otherwise for a compiler, which reads the system's headers too.
class Doubts {
 public:
  Doubts(const Unit& unit, const std::vector<LineRange>& kernelCode) : kernelCode_(&kernelCode) {
    for (const Macro& macro : unit.text().macros) known_.insert(macro.name);
    lacksHeader_ = std::ranges::any_of(unit.text().includes,
                                       [](const Include& include) { return include.quoted && !include.target; });
  }

  bool areRaisedBy(Tokens directive) const {
    const int line = directive[0].line;
    const bool isInKernel = std::ranges::any_of(*kernelCode_, [&](LineRange code) { return code.contains(line); });
    return std::ranges::any_of(directive.slice(2), [&](const Token& token) {
      if (!token.isName() || token == "defined") return false;
      // The host's compiler takes the other branch.
      if (token.text.starts_with("__CUDA") && !isInKernel) return true;
      if (known_.contains(token.text)) return false;
      return lacksHeader_ || token.text.starts_with('_') || token.text.starts_with("CU") ||
             token.text.starts_with("M_") || token.text.ends_with("VERSION");
    });
  }

 private:
  const std::vector<LineRange>* kernelCode_;
  std::unordered_set<std::string_view> known_;
  bool lacksHeader_ = false;
};

/// Absent for anything but plain comparisons of whole numbers. Signs and casts would need the numbers' types.
std::optional<bool> outcomeOf(Tokens condition, const TemplateValues& arguments) {
  std::vector<Token> plain(condition.begin(), condition.end());
  for (Token& token : plain) {
    if (const auto argument = arguments.find(token.text); token.isName() && argument != arguments.end()) {
      const std::vector<Token> spelled = tokenise(argument->second);
      if (spelled.size() != 1) return std::nullopt;
      token = spelled[0];
    }
    const bool isNegative = token.constant != nullptr && token.constant->value.value_or(0) < 0;
    const bool isPlain =
        token.kind == Token::Kind::Number || token.isOneOf({"true", "false", "(", ")", "!", "&&", "||", "==", "!=", "<",
                                                            ">", "<=", ">=", "+", "*", "/", "%"});
    if (isNegative || !isPlain) return std::nullopt;
  }
  const MaybeFormula result = readFormula(plain);
  if (!result) return std::nullopt;
  return result->value != 0;
}

/// The last token of the statement after an `else`, if that is a block or a chain of `if`s with blocks.
std::optional<size_t> endOfElse(Tokens tokens, size_t at) {
  while (tokens[at] == "if") {
    const size_t open = tokens.closing(tokens.find({"("}, at)) + 1;
    if (tokens[open] != "{") return std::nullopt;
    const size_t close = tokens.closing(open);
    if (tokens[close + 1] != "else") return close;
    at = close + 2;
  }
  if (tokens[at] != "{") return std::nullopt;
  return tokens.closing(at);
}

}  // namespace

std::vector<Branch> directiveBranches(const Unit& unit, Tokens written, const std::vector<LineRange>& kernelCode) {
  struct Group {
    std::vector<Branch> branches{};
    bool isSure = true;
  };
  const Doubts doubts(unit, kernelCode);
  std::vector<Group> open;
  std::vector<Branch> sure;
  for (const Conditional& conditional : unit.text().conditionals) {
    const LineRange lines{.first = conditional.firstLine, .last = conditional.lastLine};
    if (conditional.role == Conditional::Role::Opens) open.push_back({.isSure = open.empty() || open.back().isSure});
    if (open.empty()) continue;
    Group& group = open.back();
    group.isSure = group.isSure && conditional.isSure && !doubts.areRaisedBy(tokensOn(written, lines));
    auto id = static_cast<size_t>(lines.first);
    if (!group.branches.empty()) {
      group.branches.back().body.last = lines.first - 1;
      id = group.branches.back().group;
    }
    group.branches.push_back({.condition = lines,
                              .body = {.first = lines.last + 1, .last = lines.last},
                              .isTaken = conditional.isTaken,
                              .group = id});
    if (conditional.role != Conditional::Role::Closes) continue;
    if (group.isSure) sure.insert(sure.end(), group.branches.begin(), group.branches.end());
    open.pop_back();
  }
  return sure;
}

std::vector<Branch> constexprBranches(const Declaration& function, const TemplateValues& arguments) {
  const Tokens tokens = function.tokens;
  std::vector<Branch> branches;
  for (size_t at = 0; at < tokens.size(); ++at) {
    if (tokens[at] != "if" || tokens[at + 1] != "constexpr" || tokens[at + 2] != "(") continue;
    const size_t open = tokens.closing(at + 2) + 1;
    const std::optional<bool> holds = outcomeOf(tokens.inside(at + 2), arguments);
    if (!holds || tokens[open] != "{") continue;
    const auto add = [&](size_t from, size_t to, bool isTaken) {
      if (to >= tokens.size() || tokens[from].file != 0 || tokens[to].file != 0) return;
      branches.push_back({.condition = {.first = tokens[at].line, .last = tokens[open - 1].line},
                          .body = {.first = tokens[from].line + 1, .last = tokens[to].line - 1},
                          .isTaken = isTaken,
                          .isDirective = false,
                          .group = static_cast<size_t>(tokens[at].line)});
    };
    const size_t close = tokens.closing(open);
    add(open, close, *holds);
    if (tokens[close + 1] != "else") continue;
    if (const auto end = endOfElse(tokens, close + 2)) add(close + 2, *end, !*holds);
  }
  return branches;
}

}  // namespace warpdial::source
