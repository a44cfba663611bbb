// Follows a program's includes, conditions and macros, as far as they are its own, to the tokens that the compiler
// sees.
#pragma once

#include <deque>
#include <map>
#include <set>

#include "engine/source/predefined_macros.h"
#include "engine/source/tokens.h"

namespace warpdial::source {

struct Macro {
  std::string_view name;
  std::optional<std::vector<std::string_view>> parameters;
  bool variadic = false;
  std::vector<Token> body;
  std::optional<int64_t> value;  ///< Where the body is one whole number, however it is spelled.
  bool inFile = true;            ///< Otherwise it is from the command line, or the compiler's own.
};

struct File {
  std::string path;  ///< A key of Program::headers, or a stand-in's; empty for the program's own source.
  std::string_view text;
};

/// The place of Program::context among the files, if there is one.
constexpr uint16_t kContextFile = 1;

struct Include {
  uint16_t file = 0;
  uint32_t from = 0;  ///< The bytes of the directive.
  uint32_t to = 0;
  std::string name;
  bool quoted = false;
  std::optional<uint16_t> target{};
};

/// An `#if`, `#elif`, `#else` or `#endif` of the program's own source.
struct Conditional {
  enum class Role : uint8_t { Opens, Continues, Closes };

  Role role = Role::Opens;
  int firstLine = 0;
  int lastLine = 0;
  bool isTaken = false;  ///< The code after it is compiled.
  bool isSure = true;    ///< Otherwise its condition could not be worked out.
};

/// It points into the program, which must outlive it.
struct Preprocessed {
  std::vector<File> files;
  std::vector<Token> tokens;
  std::vector<Include> includes;
  std::map<std::pair<uint16_t, uint32_t>, uint32_t>
      skipped;  ///< Prose, and code that no condition let in: file and start, to end.
  std::vector<Conditional> conditionals;
  std::deque<Macro> macros;
  std::set<const Macro*> tested;  ///< The macros that conditions of the program's own source depend on.
  std::deque<std::string> texts;  ///< Of the tokens that are in no file.
};

/// Fails where the program expands past the limits.
void preprocess(const Program& program, Target target, Preprocessed& result);

/// Every `#include` of the tokens, whatever the conditions round it.
std::vector<Include> includesIn(Tokens tokens);

/// The paths that an include in the file `includer` could mean, in the order that they are tried.
std::vector<std::string> includeCandidates(const Program& program, const std::string& includer, const Include& include);

}  // namespace warpdial::source
