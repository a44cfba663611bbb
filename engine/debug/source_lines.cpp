#include "engine/debug/source_lines.h"

#include "engine/source/statements.h"

namespace warpdial::debug {

using source::Token;
using source::Tokens;

SourceLines::SourceLines(const Plan& plan) {
  const Program& program = plan.program();
  if (program.language != Language::Cuda) return;
  if (plan.kernel->header.empty()) text_ = program.source;
  if (const auto header = program.headers.find(plan.kernel->header); header != program.headers.end())
    text_ = header->second;
  tokens_ = source::tokenise(text_);
}

Tokens SourceLines::tokensOn(int line) const {
  const auto found = std::ranges::equal_range(tokens_, line, {}, &Token::line);
  return std::span<const Token>(found.begin(), found.end());
}

TextPlace SourceLines::placeOf(const Token& token) const {
  const size_t lineStart = text_.rfind('\n', token.from) + 1;
  return {token.line, static_cast<int>(token.from - lineStart) + 1};
}

bool SourceLines::mentions(int line, std::string_view name) const { return tokensOn(line).mentions({name}); }

std::vector<std::string> SourceLines::elementsOn(int line) const {
  const Tokens tokens = tokensOn(line);
  std::vector<std::string> elements;
  for (size_t at = 0; at < tokens.size(); ++at) {
    if (!tokens[at].isName() || tokens[at + 1] != "[") continue;
    const Token& before = tokens[at - 1];
    const bool isDeclared = before.isName() && !before.isOneOf({"return", "else", "do"});
    if (isDeclared || before.isOneOf({".", "->", "::"})) continue;
    size_t last = at;
    while (tokens[last + 1] == "[") last = tokens.closing(last + 1);
    if (last >= tokens.size()) continue;
    const std::string element(text_.substr(tokens[at].from, tokens[last].to - tokens[at].from));
    if (std::ranges::count(elements, element) == 0) elements.push_back(element);
  }
  return elements;
}

std::optional<GuardedText> SourceLines::guardedBy(int line) const {
  const Tokens own = tokensOn(line);
  const auto keyword = std::ranges::find_if(own, [](const Token& token) { return token.isOneOf({"if", "while"}); });
  if (keyword == own.end()) return std::nullopt;
  const Tokens all(tokens_);
  const size_t open = all.indexOf(own) + (keyword - own.begin()) + 1;
  if (all[open] != "(") return std::nullopt;
  const size_t close = all.closing(open);
  // A `;` there ends a `do` loop, whose body lies before it.
  if (all[close].line != line || all[close + 1] == ";") return std::nullopt;

  Tokens rest = all.slice(close + 1);
  rest = rest.slice(0, rest.find({"}"}));
  const source::Body body = source::readBody(rest);
  if (body.statements.empty()) return std::nullopt;
  Tokens guarded = body.statements.front().tokens;
  const Token& after = all[all.indexOf(guarded) + guarded.size()];
  if (guarded[0] == "{") guarded = guarded.inside(0);
  if (guarded.empty()) return std::nullopt;
  // Only its line is known of where a thread goes next, so that line must hold nothing else.
  if (guarded.back().line != line && after.line == guarded.back().line) return std::nullopt;
  return GuardedText{.first = placeOf(guarded[0]), .last = placeOf(guarded.back())};
}

}  // namespace warpdial::debug
