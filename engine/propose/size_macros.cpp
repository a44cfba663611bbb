#include "engine/propose/size_macros.h"

#include <fmt/core.h>

#include "engine/experiment/profile.h"
#include "engine/propose/guesses.h"
#include "engine/source/guessed_macros.h"
#include "engine/source/headers.h"
#include "engine/source/project.h"

namespace warpdial::propose {
namespace {

using source::Token;
using source::Tokens;

/// `HEAD_SIZE`, `_N_` or `Tmax`, and not `count`.
bool isSpelledAsMacro(std::string_view name) { return name[0] < 'a' || name[0] > 'z'; }

/// The names in `#ifndef N` or `#if !defined(N)`, where the next line is an `#error`.
std::set<std::string> demandedMacros(std::string_view text) {
  const std::vector<Token> all = source::tokenise(text);
  const Tokens tokens = all;
  std::set<std::string> names;
  std::set<std::string> onLine;
  for (size_t at = 0; at < tokens.size(); ++at) {
    if (tokens[at].startsLine && tokens[at] == "#" && tokens[at + 1] == "error") names.merge(onLine);
    if (tokens[at].startsLine) onLine.clear();
    if (tokens[at] == "ifndef") onLine.emplace(tokens[at + 1].text);
    if (tokens[at] == "!" && tokens[at + 1] == "defined")
      onLine.emplace(tokens[at + (tokens[at + 2] == "(" ? 3 : 2)].text);
  }
  return names;
}

/// Whether the name at `at` stands in a subscript, a comparison, a template's arguments or the value of an integer.
bool standsForSize(Tokens tokens, size_t at) {
  if (tokens[at - 1].isOneOf({"<", "<=", ">", ">=", "%", "<<"}) || tokens[at + 1].isOneOf({"<", "<=", ">", ">="}))
    return true;
  int depth = 0;
  for (; at > 0 && !tokens[at].isOneOf({";", "{", "}"}); --at) {
    depth += int{tokens[at] == "]"} - int{tokens[at] == "["};
    if (depth < 0 || tokens[at].isOneOf({"int", "unsigned", "long", "size_t", "uint", "int32_t", "uint32_t", "int64_t",
                                         "for", "__launch_bounds__"}))
      return true;
  }
  return false;
}

struct Uses {
  bool asSize = false;
  bool asOther = false;  ///< Where no number could stand: it is called, assigned to or declared, or it is a type.
};

Uses usesOf(Tokens tokens, std::string_view name) {
  Uses uses;
  for (size_t at = 0; at < tokens.size(); ++at) {
    if (tokens[at] != name) continue;
    const Token& before = tokens[at - 1];
    const Token& after = tokens[at + 1];
    uses.asSize = uses.asSize || standsForSize(tokens, at);
    uses.asOther = uses.asOther || after.isName() || after.isOneOf({"(", "[", ".", "->", "::", "=", "+="}) ||
                   before.isOneOf({".", "->", "::"}) || (before.isName() && !before.isOneOf({"return", "case"}));
  }
  return uses;
}

/// Whether one name is the other with a letter added, dropped or changed.
bool differByOneLetter(std::string_view one, std::string_view other) {
  const auto alike = static_cast<size_t>(std::ranges::mismatch(one, other).in1 - one.begin());
  one.remove_prefix(alike);
  other.remove_prefix(alike);
  for (; !one.empty() && !other.empty() && one.back() == other.back(); other.remove_suffix(1)) one.remove_suffix(1);
  return one.size() <= 1 && other.size() <= 1;
}

/// A slip of the keyboard must stay an error. TILE_M beside TILE_N is none.
bool isMisspelling(const source::Unit& unit, std::string_view name) {
  constexpr size_t kShortest = 3;
  const auto isMeant = [&](std::string_view known) {
    const bool isSibling =
        known.size() == name.size() && known.substr(0, known.size() - 1) == name.substr(0, name.size() - 1);
    return std::min(name.size(), known.size()) >= kShortest && !isSibling && differByOneLetter(name, known);
  };
  return std::ranges::any_of(unit.text().macros, isMeant, &source::Macro::name) ||
         std::ranges::any_of(unit.declarations(), isMeant, &source::Declaration::name);
}

/// It is small, since it may be each side of a tile in shared memory.
int64_t valueFor(std::string_view name) {
  constexpr int64_t kLargest = 32;
  const std::string value = guessTemplateArgument(source::tokenise(fmt::format("int {}", name)), 0);
  return std::min(parseInteger(value).value_or(kLargest), kLargest);
}

}  // namespace

std::vector<std::string> guessSizeMacros(FileRequest& request, const std::vector<Diagnostic>& errors) {
  std::set<std::string> names;
  bool lacksHeader = false;
  for (const Diagnostic& error : errors) {
    if (error.kind == Diagnostic::Kind::UndefinedName && !error.name.empty()) names.insert(error.name);
    if (error.kind == Diagnostic::Kind::ErrorDirective) names.merge(demandedMacros(request.program.source));
    lacksHeader = lacksHeader || error.kind == Diagnostic::Kind::MissingHeader;
  }
  if (names.empty()) return {};
  Program whole = request.program;
  source::loadHeaders(whole);
  const source::Unit unit(std::move(whole), targetFor(defaultProfile().architecture));
  // With no word from a script, a name is more likely a slip in a whole program, or of a header that was not found.
  const bool leansOnBuild = unit.named("main").empty() && !lacksHeader;
  std::vector<std::string> notes;
  for (const std::string& name : names) {
    const Uses uses = usesOf(unit.tokens(), name);
    if (uses.asOther || std::ranges::count(unit.text().macros, name, &source::Macro::name) > 0) continue;
    const auto setting = source::findMacroSetting(request.path, name);
    if (!setting && (!leansOnBuild || !uses.asSize || !isSpelledAsMacro(name) || isMisspelling(unit, name))) continue;
    int64_t value = valueFor(name);
    std::string origin = "nothing defines";
    if (setting) {
      value = setting->value.value_or(value);
      origin = setting->file.string() + " sets";
    }
    source::defineGuessedMacro(request.program, request.path, name, value);
    if (const auto given = std::ranges::find(request.arguments, name, &ArgumentSpec::name);
        given != request.arguments.end()) {
      source::replaceGuessedMacro(request.program, name, given->text);
      notes.push_back(fmt::format("took {} for a macro", name));
    } else {
      notes.push_back(
          fmt::format("guessed {} for the macro {}, which {}; -D {}=VALUE gives it", value, name, origin, name));
    }
  }
  return notes;
}

}  // namespace warpdial::propose
