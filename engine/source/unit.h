// A program, read well enough to tell its kernels, what each of them needs, and how it is launched.
#pragma once

#include <unordered_map>
#include <unordered_set>

#include "engine/source/declarations.h"
#include "engine/source/preprocessor.h"

namespace warpdial::source {

/// A whole number that the source states: a macro, a constant or an enumerator.
struct Constant {
  std::string_view name;
  int64_t value = 0;
  Tokens spelling;  ///< Empty for a macro from the command line.
};

class Unit {
 public:
  Unit(Program program, Target target);
  Unit(const Unit&) = delete;
  Unit& operator=(const Unit&) = delete;

  const Program& program() const { return program_; }
  const Preprocessed& text() const { return text_; }
  Tokens tokens() const { return text_.tokens; }
  const std::vector<Declaration>& declarations() const { return declarations_; }
  const std::vector<const Declaration*>& named(std::string_view name) const;
  const Declaration* around(const Token& token) const;

  /// Whether the token is in one of the headers that stand in for PyTorch's.
  bool isInStandIn(const Token& token) const;
  bool usesStandIns() const;

  /// The definitions, with those of the program's own source first.
  std::vector<const Declaration*> kernels() const;
  /// Those that "scale", "image::scale" or "scale<16>" could mean; for an empty name, those of the only kernel.
  std::vector<const Declaration*> kernelsNamed(std::string_view name) const;

  /// The kernels, with everything for the device that they mention, and that those mention in turn.
  std::set<const Declaration*> neededBy(const std::vector<const Declaration*>& kernels) const;
  /// Those that the declarations define or use.
  std::vector<Constant> constantsOf(const std::set<const Declaration*>& declarations) const;

  /// Where the token's own text stands in the program's source, if it does.
  std::optional<size_t> offsetInSource(const Token& token) const;

 private:
  bool isLimitsOfStandIn(const Declaration& declaration) const;
  bool isOnlyForItsType(const Declaration& function) const;
  bool isWanted(const Declaration& declaration, const Token& next) const;
  bool followsItsTypes(const Declaration& declaration, const std::set<const Declaration*>& needed) const;

  Program program_;
  Preprocessed text_;
  std::vector<Declaration> declarations_;
  std::unordered_map<std::string_view, std::vector<const Declaration*>> byName_;
  std::unordered_set<std::string_view> askedForType_;  ///< The words inside any `decltype`, `sizeof` or `noexcept`.
};

/// The members of a class that only the host can call.
std::vector<Tokens> hostMembersOf(const Declaration& type);

}  // namespace warpdial::source
