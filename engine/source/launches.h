// Reads how a program's host code launches a kernel: the configuration, the arguments, and the sizes that it allocates.
#pragma once

#include "engine/source/types.h"
#include "engine/source/variables.h"

namespace warpdial::source {

/// `name<templateArguments><<<grid, block, sharedBytes>>>(arguments)`
struct LaunchSite {
  const Token* name = nullptr;
  std::vector<Tokens> templateArguments;
  Tokens grid;
  Tokens block;
  Tokens sharedBytes;
  std::vector<Tokens> arguments;
  bool isConditional = false;  ///< It stands in a branch of an `if` or a `switch`.
};

/// The expression without the casts and brackets round it.
Tokens bare(Tokens tokens);

/// In the order of the source, and then the places that only name the template with its arguments.
std::vector<LaunchSite> findLaunches(const Unit& unit, const Declaration& kernel);

/// Works out the host's expressions by following its variables back to where they are set, through calls too.
class HostReader {
 public:
  explicit HostReader(const Unit& unit) : unit_(&unit) {}

  /// From now on the host's `name`, such as "count" or "threads.x", is this.
  /// A variable of that name whose value is known not to be `valueInFile` is another one, and is left alone.
  void bind(const std::string& name, Formula formula, std::optional<double> valueInFile = {});
  /// The expression may be a name, a member, or a product of those.
  void bind(Tokens expression, Formula formula, std::string_view member = {});

  /// Asked for a parameter of a host's template that stands inside a type, and that no caller sets.
  void guessWith(std::function<std::string(Tokens parameter)> guess) { guess_ = std::move(guess); }

  MaybeFormula value(Tokens expression);
  /// One dimension of a number or a dim3.
  MaybeFormula extent(Tokens expression, unsigned axis);
  /// The bytes that were allocated for a pointer.
  MaybeFormula allocatedBytes(Tokens pointer);
  /// A type, with the host's template parameters and local aliases replaced.
  std::string typeName(Tokens type);
  /// The type that a variable was declared with, without its stars.
  std::optional<std::string> typeOfVariable(Tokens variable);

 private:
  struct Step;
  struct Binding {
    MaybeFormula formula;  ///< Absent for a parameter whose argument cannot be told.
    std::optional<double> valueInFile{};
  };

  /// Null unless the name, with this member, is bound.
  const Binding* bindingOf(Tokens name, std::string_view member = {});
  /// What the file gives for an expression, with no name bound.
  std::optional<double> unboundValue(Tokens expression, std::string_view member);
  MaybeFormula parameter(const Token& name, std::optional<unsigned> axis);
  MaybeFormula global(const Token& name, std::optional<unsigned> axis);

  /// `extent` where there is an axis, and otherwise `value`.
  MaybeFormula valueOrExtent(Tokens expression, std::optional<unsigned> axis);
  MaybeFormula variable(const Token& name, std::optional<unsigned> axis);
  MaybeFormula assigned(Tokens scope, std::string_view name, std::optional<unsigned> axis);
  MaybeFormula constructed(Tokens rest, std::optional<unsigned> axis);
  MaybeFormula listed(Tokens list, std::optional<unsigned> axis);
  MaybeFormula call(Tokens name, const std::vector<MaybeFormula>& arguments);
  MaybeFormula element(Tokens expression);
  std::string partOfType(Tokens name);
  /// A template parameter of the host, from the arguments that its function is called with.
  std::optional<std::string> deducedType(const Token& name);

  Tokens before(const Token& token) const { return source::before(*unit_, token); }
  MaybeFormula valueOfName(Tokens name);

  const Unit* unit_;
  std::map<std::string, Binding, std::less<>> bound_;
  std::vector<Product> products_;
  std::function<std::string(Tokens)> guess_;
  int depth_ = 0;
  size_t steps_ = 0;
  size_t unboundSteps_ = 0;
};

}  // namespace warpdial::source
