#include "engine/exercise/plain_mistakes.h"

namespace warpdial {
namespace {

AnswerFault mistakeAt(const source::Token& token, std::string_view what) {
  return AnswerFault(fmt::format("It does not compile: {}.", what), token.file == 0 ? token.line : 0);
}

std::optional<AnswerFault> findBrokenShape(source::Tokens tokens) {
  constexpr std::string_view kOpeners = "([{";
  constexpr std::string_view kClosers = ")]}";
  std::vector<const source::Token*> open;
  for (const source::Token& token : tokens) {
    if (token.isOneOf({"`", "@"})) return mistakeAt(token, fmt::format("there is a stray {}", token.text));
    if (token.isOneOf({"(", "[", "{"})) open.push_back(&token);
    if (!token.isOneOf({")", "]", "}"})) continue;
    if (open.empty() || kOpeners.find(open.back()->text) != kClosers.find(token.text))
      return mistakeAt(token, fmt::format("this {} closes nothing", token.text));
    open.pop_back();
  }
  if (!open.empty()) return mistakeAt(*open.back(), fmt::format("this {} is never closed", open.back()->text));
  // A macro of a header that is not read may well be last, in capitals or with its brackets.
  const source::Token& last = tokens.back();
  const bool mayBeMacro =
      last.isName() && std::ranges::none_of(last.text, [](unsigned char letter) { return std::islower(letter) != 0; });
  if (!last.isOneOf({";", "}", ")"}) && !mayBeMacro)
    return mistakeAt(last, "the file ends in the middle of a declaration");
  return std::nullopt;
}

bool spansLine(const source::Declaration& declaration, int line) {
  const source::Tokens tokens = declaration.tokens;
  return tokens[0].file == 0 && tokens[0].line <= line && line <= tokens.back().line;
}

std::optional<AnswerFault> findHostFunction(const source::Unit& unit, const CompiledKernel& kernel) {
  if (!kernel.header.empty() || unit.program().source.find("#line") != std::string::npos) return std::nullopt;
  std::set<int> lines;
  for (const ptx::Function& function : kernel.module.functions) {
    for (const ptx::Instruction& instruction : function.instructions) lines.insert(instruction.line);
  }
  for (const source::Declaration& declaration : unit.declarations()) {
    if (declaration.isForDevice()) std::erase_if(lines, [&](int line) { return spansLine(declaration, line); });
  }
  for (const source::Declaration& declaration : unit.declarations()) {
    // A member may have been marked inside its class.
    if (declaration.kind != source::Declaration::Kind::Function || !declaration.owner.empty()) continue;
    const auto isMarked = [](const source::Declaration* namesake) { return namesake->isForDevice(); };
    if (std::ranges::any_of(lines, [&](int line) { return spansLine(declaration, line); }) &&
        std::ranges::none_of(unit.named(declaration.name), isMarked))
      return mistakeAt(declaration.tokens[0],
                       fmt::format("the kernel calls {}, which is not marked __device__", declaration.name));
  }
  return std::nullopt;
}

}  // namespace

std::optional<AnswerFault> findPlainMistake(const source::Unit& unit, const CompiledKernel& kernel) {
  if (auto mistake = findBrokenShape(unit.tokens())) return mistake;
  return findHostFunction(unit, kernel);
}

}  // namespace warpdial
