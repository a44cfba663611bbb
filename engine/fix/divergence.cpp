#include "engine/fix/divergence.h"

#include "engine/base/geometry.h"
#include "engine/source/variables.h"

namespace warpdial::fix {
namespace {

using source::Body;
using source::Declaration;
using source::Statement;
using source::Token;
using source::Tokens;

constexpr int kMostFollowedCalls = 6;
constexpr size_t kMostTokensRead = 2'000'000;

/// A name that is absent, such as a kernel's parameter or a constant, is the same in the whole block.
using Variables = std::map<std::string_view, Agreement>;

bool differsByThread(const Token& token) {
  const bool isCall = token.text.starts_with("atomic") || token.text.starts_with("curand");
  return token.isName() && (isCall || token.isOneOf({"threadIdx", "thread_rank", "thread_index", "meta_group_rank",
                                                     "clock", "clock64", "asm", "__activemask"}));
}

int64_t numberAt(const Token& token) {
  if (token == "warpSize") return kWarpSize;
  if (token.constant != nullptr) return token.constant->value.value_or(-1);
  return parseInteger(token.text).value_or(-1);
}

/// Whether the name at `at` is used as in `tid / 32`, `tid >> 5` or `tid < 64`, on which a warp's lanes agree.
bool picksWarps(Tokens tokens, size_t at) {
  if (at > 0 && !tokens[at - 1].isOneOf({"(", "&&", "||"})) return false;
  size_t next = at + 1;
  if (tokens[next] == "." && tokens[next + 1] == "x") next += 2;
  if (tokens[next] == ">" && tokens[next + 1] == ">") return numberAt(tokens[next + 2]) >= 5;
  const bool endsThere = next + 2 == tokens.size() || tokens[next + 2].isOneOf({")", "&&", "||"});
  const bool divides = tokens[next] == "/" || (tokens[next].isOneOf({"<", ">="}) && endsThere);
  return divides && numberAt(tokens[next + 1]) % kWarpSize == 0;
}

void merge(Variables& into, const Variables& other) {
  for (const auto& [name, agreement] : other) {
    Agreement& own = into.try_emplace(name, agreement).first->second;
    own = std::min(own, agreement);
  }
}

/// Past the subscripts and members of the name at `at`.
size_t endOfTarget(Tokens tokens, size_t at) {
  size_t end = at + 1;
  while (tokens[end].isOneOf({"[", "."})) end = tokens[end] == "[" ? tokens.closing(end) + 1 : end + 2;
  return end;
}

}  // namespace

/// Goes through the statements in order, with what is known of each variable.
class Divergence::Walker {
 public:
  Walker(const source::Unit& unit, Divergence& result) : unit_(unit), result_(result) {}

  bool gaveUp() const { return tokensRead_ > kMostTokensRead; }

  void walkFunction(const Declaration& function, Variables parameters, Agreement path) {
    if (depth_ >= kMostFollowedCalls) return;
    ++depth_;
    Frame frame{.function = &function};
    State state{.variables = std::move(parameters), .path = path};
    walkBody(result_.functions_.at(&function), state, frame);
    --depth_;
  }

 private:
  struct State {
    Variables variables;
    Agreement path = Agreement::Block;
    Variables hidden{};  ///< What the names that this body declares meant outside it.
  };
  struct Frame {
    const Declaration* function = nullptr;
    std::set<std::string_view> shared{};
    std::set<std::string_view> localArrays{};
    Agreement returns = Agreement::Block;    ///< Of the paths to a `return` so far.
    Agreement loopExits = Agreement::Block;  ///< The same for `break` and `continue` in the innermost loop.
  };

  bool readsThread(std::string_view function, int depth) {
    if (const auto known = readsThread_.find(function); known != readsThread_.end()) return known->second;
    readsThread_[function] = false;
    const auto reads = [&](const Token& token) {
      return differsByThread(token) ||
             (token.isName() && depth < kMostFollowedCalls && readsThread(token.text, depth + 1));
    };
    return readsThread_[function] = std::ranges::any_of(unit_.named(function), [&](const Declaration* one) {
             return one->body && one->isForDevice() && std::ranges::any_of(*one->body, reads);
           });
  }

  Agreement agreementOn(Tokens expression, const State& state) {
    Agreement all = Agreement::Block;
    for (size_t at = 0; at < expression.size(); ++at) {
      const Token& token = expression[at];
      // Every thread of the block gets the same answer from these.
      if (token.text.starts_with("__syncthreads_")) at = expression.closing(at + 1);
      if (!token.isName()) continue;
      Agreement own = Agreement::Block;
      const auto variable = state.variables.find(token.text);
      if (variable != state.variables.end() && expression[at - 1] != ".") own = variable->second;
      if (differsByThread(token) || (expression[at + 1] == "(" && readsThread(token.text, 0))) own = Agreement::Thread;
      if (own == Agreement::Thread && picksWarps(expression, at)) own = Agreement::Warp;
      all = std::min(all, own);
    }
    return all;
  }

  void followCall(Tokens tokens, size_t at, const State& state) {
    size_t open = at + 1;
    if (tokens[open] == "<") open = tokens.closing(open) + 1;
    if (tokens[open] != "(") return;
    const std::vector<Tokens> arguments = tokens.inside(open).items();
    for (const Declaration* callee : unit_.named(tokens[at].text)) {
      if (!result_.functions_.contains(callee)) continue;
      const std::vector<Tokens> parameters = callee->parameters.items(true);
      Variables passed;
      for (size_t i = 0; i < std::min(parameters.size(), arguments.size()); ++i)
        passed[parameters[i][parameters[i].find({"=", "["}) - 1].text] = agreementOn(arguments[i], state);
      Agreement path = state.path;
      if (tokens.slice(0, at).mentions({"?", "&&", "||"})) path = Agreement::Thread;
      walkFunction(*callee, std::move(passed), path);
    }
  }

  void followAssignment(Tokens tokens, size_t at, State& state, Frame& frame) {
    const std::string_view name = tokens[at].text;
    const size_t next = endOfTarget(tokens, at);
    const bool isElement = tokens[at + 1] == "[";
    const bool declares = source::declarationAt(tokens, at) && !tokens[next].isName();
    Agreement& own = state.variables.try_emplace(name, Agreement::Block).first->second;
    if (declares) {
      state.hidden.try_emplace(name, own);
      if (tokens.mentions({"__shared__"})) frame.shared.insert(name);
      if (isElement) frame.localArrays.insert(name);
    }
    // What one thread stores in shared or global memory, all read alike.
    if (!declares && (frame.shared.contains(name) || (isElement && !frame.localArrays.contains(name)))) return;
    Tokens value = tokens.slice(next + 1, tokens.find({";", ","}, next));
    if (declares && tokens[next].isOneOf({"(", "{"})) value = tokens.inside(next);
    const Agreement assigned = std::min(state.path, agreementOn(value, state));
    if (declares || (next == at + 1 && tokens[next] == "=" && tokens[at - 1] != "*")) {
      own = assigned;
    } else if (tokens[next].isOneOf({"=", "+=", "-=", "*=", "/=", "%=", "&=", "|=", "^=", "<<="}) ||
               (tokens[next] == ">" && tokens[next + 1] == ">=")) {
      if (tokens[at - 1] != "*") own = std::min(own, assigned);
    } else if (tokens[next].isOneOf({"++", "--"}) || tokens[at - 1].isOneOf({"++", "--"})) {
      own = std::min(own, state.path);
    } else if (tokens[at - 2].text.starts_with("\"=")) {
      own = Agreement::Thread;  // An output of inline PTX.
    }
  }

  /// A plain statement, or a part of a loop's or a branch's head.
  void walkTokens(Tokens tokens, State& state, Frame& frame) {
    tokensRead_ += tokens.size() + 1;
    for (size_t at = 0; at < tokens.size() && !gaveUp(); ++at) {
      if (!tokens[at].isName() || tokens[at - 1].isOneOf({".", "->"})) continue;
      followCall(tokens, at, state);
      followAssignment(tokens, at, state, frame);
    }
    if (tokens.mentions({"break", "continue"})) frame.loopExits = std::min(frame.loopExits, state.path);
    // A thread that returns from a kernel has exited, and no barrier waits for it.
    if (tokens.mentions({"goto"}) || (tokens[0] == "return" && !frame.function->isKernel()))
      frame.returns = std::min(frame.returns, state.path);
  }

  static State inner(const State& outer, Agreement path) {
    return {.variables = outer.variables, .path = std::min(outer.path, path)};
  }

  /// The variables as they are after a body has ended.
  static Variables leave(State state) {
    for (const auto& [name, agreement] : state.hidden) state.variables[name] = agreement;
    return std::move(state.variables);
  }

  void walkLoop(const Statement& loop, State& state, Frame& frame) {
    Tokens repeated = loop.condition;
    Tokens test = loop.condition;
    State head = inner(state, Agreement::Block);
    if (const size_t first = repeated.find({";"}); first < repeated.size()) {
      walkTokens(repeated.slice(0, first), head, frame);
      repeated = repeated.slice(first + 1);
      test = repeated.slice(0, repeated.find({";"}));
    }
    const Agreement outerExits = std::exchange(frame.loopExits, Agreement::Block);
    // What one pass learns of a variable may make the next one diverge.
    for (bool changed = true; changed && !gaveUp();) {
      State pass = inner(head, std::min({agreementOn(test, head), frame.loopExits, frame.returns}));
      const State earlier = head;
      head.path = pass.path;
      for (const Body& body : loop.bodies) walkBody(body, pass, frame);
      pass = {.variables = leave(pass), .path = head.path};
      walkTokens(repeated, pass, frame);
      merge(head.variables, pass.variables);
      changed = head.variables != earlier.variables || std::min(frame.loopExits, frame.returns) < head.path;
    }
    frame.loopExits = outerExits;
    state.variables = leave(head);
  }

  void walkBranch(const Statement& branch, State& state, Frame& frame) {
    walkTokens(branch.condition, state, frame);
    const Agreement path = agreementOn(branch.condition, state);
    const Agreement outerExits = frame.loopExits;
    Variables after = state.variables;
    for (const Body& body : branch.bodies) {
      State taken = inner(state, path);
      walkBody(body, taken, frame);
      merge(after, leave(taken));
    }
    state.variables = std::move(after);
    if (branch.kind == Statement::Kind::Switch && !branch.tokens.mentions({"continue"})) frame.loopExits = outerExits;
  }

  void walkBody(const Body& body, State& state, Frame& frame) {
    for (size_t index = 0; index <= body.statements.size(); ++index) {
      state.path = std::min(state.path, frame.returns);
      Agreement& place = result_.places_.try_emplace({&body, index}, state.path).first->second;
      place = std::min(place, state.path);
      if (index == body.statements.size() || gaveUp()) return;
      const Statement& statement = body.statements[index];
      if (statement.kind == Statement::Kind::Plain) {
        walkTokens(statement.tokens, state, frame);
      } else if (statement.kind == Statement::Kind::Loop) {
        walkLoop(statement, state, frame);
      } else {
        walkBranch(statement, state, frame);
      }
    }
  }

  const source::Unit& unit_;
  Divergence& result_;
  std::map<std::string_view, bool> readsThread_;
  int depth_ = 0;
  size_t tokensRead_ = 0;
};

Divergence::Divergence(const source::Unit& unit) {
  for (const Declaration* declaration : unit.neededBy(unit.kernels())) {
    if (declaration->kind == Declaration::Kind::Function && declaration->body && declaration->tokens[0].file == 0)
      functions_[declaration] = source::readBody(*declaration->body);
  }
  Walker walker(unit, *this);
  for (const auto& [function, body] : functions_) {
    if (function->isKernel()) walker.walkFunction(*function, {}, Agreement::Block);
  }
  if (walker.gaveUp()) places_.clear();
}

Agreement Divergence::at(const Body& body, size_t index) const {
  const auto found = places_.find({&body, index});
  if (found == places_.end()) return Agreement::Thread;
  return found->second;
}

}  // namespace warpdial::fix
