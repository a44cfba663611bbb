#include "engine/source/statements.h"

#include <algorithm>
#include <functional>

namespace warpdial::source {
namespace {

constexpr int kMaxStatementNesting = 48;

Body readList(Tokens inside, int depth);

class StatementReader {
 public:
  explicit StatementReader(Tokens tokens) : tokens_(tokens) {}

  bool atEnd() const { return at_ >= tokens_.size(); }

  /// It always takes a token, so that broken code ends too.
  Statement next(int depth) {
    const size_t start = at_;
    Statement statement;
    if (depth < kMaxStatementNesting) {
      skipLabels();
      readCompound(statement, depth + 1);
    }
    if (statement.kind == Statement::Kind::Plain) at_ = tokens_.find({";"}, at_) + 1;
    statement.tokens = tokens_.slice(start, at_);
    return statement;
  }

 private:
  void skipLabels() {
    while (true) {
      if (tokens_[at_] == "_Pragma") {
        at_ = tokens_.closing(at_ + 1) + 1;
      } else if (tokens_[at_] == "case" || (tokens_[at_].isName() && tokens_[at_ + 1] == ":")) {
        at_ = tokens_.find({":"}, at_) + 1;
      } else {
        return;
      }
    }
  }

  void readCompound(Statement& statement, int depth) {
    const Token& first = tokens_[at_];
    if (first == "{") {
      statement.kind = Statement::Kind::Block;
      addBody(statement, depth);
    } else if (first == "do") {
      statement.kind = Statement::Kind::Loop;
      ++at_;
      addBody(statement, depth);
      statement.condition = takeCondition();
      ++at_;
    } else if (first.isOneOf({"if", "switch", "for", "while"})) {
      statement.kind = Statement::Kind::Loop;
      if (first == "if") statement.kind = Statement::Kind::If;
      if (first == "switch") statement.kind = Statement::Kind::Switch;
      statement.condition = takeCondition();
      addBody(statement, depth);
      if (first != "if" || tokens_[at_] != "else") return;
      ++at_;
      addBody(statement, depth);
    }
  }

  /// Takes a keyword and the round brackets after it.
  Tokens takeCondition() {
    const size_t open = tokens_.find({"("}, at_);
    at_ = tokens_.closing(open) + 1;
    return tokens_.inside(open);
  }

  void addBody(Statement& statement, int depth) {
    if (atEnd()) return;
    if (tokens_[at_] == "{") {
      statement.bodies.push_back(readList(tokens_.inside(at_), depth));
      at_ = tokens_.closing(at_) + 1;
      return;
    }
    Body body;
    body.opener = &tokens_[at_ - 1];
    body.statements.push_back(next(depth));
    statement.bodies.push_back(std::move(body));
  }

  Tokens tokens_;
  size_t at_ = 0;
};

Body readList(Tokens inside, int depth) {
  Body body;
  body.opener = std::to_address(inside.begin()) - 1;
  for (StatementReader reader(inside); !reader.atEnd();) body.statements.push_back(reader.next(depth));
  return body;
}

}  // namespace

bool Statement::contains(const Token& token) const {
  return !std::less()(&token, &tokens[0]) && !std::less()(&tokens.back(), &token);
}

Body readBody(Tokens inside) { return readList(inside, 0); }

}  // namespace warpdial::source
