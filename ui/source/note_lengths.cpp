#include "ui/source/note_lengths.h"

#include "engine/source/tokens.h"

namespace warpdial::ui {

int likelyNoteLength(std::string_view line) {
  constexpr int kOfCondition = 16;  // "true in 8 of 256"
  constexpr int kOfElement = 18;    // "s[12]: 0.25 → 1.75"
  constexpr int kOfValue = 8;       // " = 0.125"
  const std::vector<source::Token> all = source::tokenise(line);
  const source::Tokens tokens = all;
  if (tokens[0] == "#") return 0;
  int condition = 0;
  int changes = 0;
  for (size_t at = 0; at < tokens.size(); ++at) {
    const source::Token& token = tokens[at];
    if (token.isOneOf({"if", "while"})) condition = kOfCondition;
    if (token.text.starts_with("atomic")) changes += kOfElement;
    if (!token.isOneOf({"=", "+=", "-=", "*=", "/=", "%=", "&=", "|=", "^=", "<<=", "++", "--"})) continue;
    const bool isVariable = tokens[at - 1].isName() && tokens[at - 2] != "*";
    changes += isVariable ? static_cast<int>(tokens[at - 1].text.size()) + kOfValue : kOfElement;
    if (tokens[0] == "for") break;
  }
  return condition + changes;
}

}  // namespace warpdial::ui
