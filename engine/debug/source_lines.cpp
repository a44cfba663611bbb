#include "engine/debug/source_lines.h"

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

bool SourceLines::hasOneCondition(int line) const {
  const Tokens tokens = tokensOn(line);
  size_t keyword = 0;
  while (tokens[keyword].isOneOf({"}", "else"})) ++keyword;
  if (!tokens[keyword].isOneOf({"if", "while"}) || tokens[keyword + 1] != "(") return false;
  const size_t close = tokens.closing(keyword + 1);
  // A `;` there ends a `do` loop, whose branch goes the other way.
  if (close >= tokens.size() || tokens[close + 1] == ";") return false;
  return !tokens.slice(close).mentions({"if", "while", "for", "switch", "?", "&&", "||"});
}

}  // namespace warpdial::debug
