#include "engine/propose/template_arguments.h"

#include <fmt/core.h>

namespace warpdial::propose {
namespace {

using Basis = Proposal::Basis;
using source::Declaration;
using source::LaunchSite;
using source::Tokens;

/// The members that the kernel uses of a type that its template leaves open. A call counts as "operator".
std::set<std::string_view> membersUsed(const Declaration& kernel, std::string_view type) {
  std::set<std::string_view> objects;
  for (const Tokens parameter : kernel.parameters.items(true)) {
    if (parameter.mentions({type}) && !parameter.mentions({"*", "<", "::"})) objects.insert(parameter.back().text);
  }
  std::set<std::string_view> members;
  const Tokens tokens = kernel.tokens;
  for (size_t at = 0; at < tokens.size(); ++at) {
    const bool isObject = objects.contains(tokens[at].text);
    const bool startsMember =
        (isObject && tokens[at + 1] == ".") || (!isObject && tokens[at] == type && tokens[at + 1] == "::");
    size_t member = at + 2;
    if (tokens[member] == "template") ++member;
    if (startsMember) members.insert(tokens[member].text);
    const bool makesAndCalls = tokens[at] == type && tokens[at + 1].isOneOf({"(", "{"}) && tokens[at + 3] == "(";
    if ((isObject && tokens[at + 1] == "(") || makesAndCalls) members.insert("operator");
  }
  return members;
}

/// A class of the unit that has all those members. Later attempts give other classes.
std::optional<std::string> classWith(const source::Unit& unit, const std::set<std::string_view>& members,
                                     size_t attempt) {
  std::vector<const Declaration*> classes;
  for (const Declaration& one : unit.declarations()) {
    const auto has = [&](std::string_view member) { return one.body->mentions({member}); };
    if (one.kind == Declaration::Kind::Type && one.body && !one.name.empty() && !one.head.mentions({"enum"}) &&
        (one.head.size() == 2 || !one.head.mentions({"<"})) && std::ranges::all_of(members, has))
      classes.push_back(&one);
  }
  if (members.empty() || classes.empty()) return std::nullopt;
  const Declaration& chosen = *classes[attempt % classes.size()];
  std::vector<std::string> arguments;
  for (const Tokens parameter : chosen.templateParameters.items(true)) {
    if (!parameter.mentions({"=", "..."}))
      arguments.push_back(guessTemplateArgument(parameter, attempt / classes.size()));
  }
  std::string name = chosen.scope + std::string(chosen.name);
  if (chosen.isTemplate) name += fmt::format("<{}>", join(arguments, ", "));
  return name;
}

std::string asBoolean(std::string_view value) {
  if (value == "0" || value == "false") return "false";
  return "true";
}

class ArgumentReader {
 public:
  ArgumentReader(const source::Unit& unit, Instance& instance, size_t attempt)
      : unit_(unit),
        kernel_(*instance.declaration),
        instance_(instance),
        site_(instance.site.value_or(LaunchSite())),
        attempt_(attempt),
        reader_(instance.host ? *instance.host : unit) {
    reader_.guessWith([this](Tokens parameter) {
      markGuessed();
      return guess(parameter);
    });
  }

  void run() {
    std::vector<std::string>& arguments = instance_.templateArguments;
    // An explicit specialisation has its arguments written after its name.
    for (const Tokens written : kernel_.templateArguments.items(true)) arguments.push_back(written.spelled());
    source::TemplateValues known;
    for (const Tokens parameter : kernel_.templateParameters.items(true)) {
      const size_t equals = parameter.find({"="});
      const std::string name(parameter[equals - 1].text);
      current_ = name;
      const bool isType = parameter[0].isOneOf({"typename", "class"});
      const bool isNumber = !isType && source::describeType(unit_, parameter.slice(0, equals - 1)).has_value();
      Tokens written;
      if (arguments.size() < site_.templateArguments.size()) written = site_.templateArguments[arguments.size()];
      if (parameter.mentions({"..."}) && written.empty()) break;
      std::optional<std::string> found = read(written, isType, isNumber);
      if (isType && written.empty()) found = deduced(name);
      if (!found && equals < parameter.size()) {
        // A default that is a type, or that cannot be told, is left to the compiler, with those after it.
        if (isType) break;
        const auto value = source::constantValue(unit_, parameter.slice(equals + 1), known);
        if (!value) break;
        found = std::to_string(*value);
      }
      if (found && parameter.mentions({"bool"})) found = asBoolean(*found);
      if (found) found = asTypeOf(parameter, *found);
      if (!found) markGuessed();
      if (!found && isType) found = classWith(unit_, membersUsed(kernel_, name), attempt_);
      known[name] = arguments.emplace_back(found.value_or(guess(parameter.slice(0, equals))));
    }
  }

 private:
  /// Where `float` has failed, code that mentions the 16-bit floats is more likely meant for them than for integers.
  std::string guess(Tokens parameter) const {
    const auto mentionsHalf = [&](const Declaration* one) {
      return !unit_.isInStandIn(one->tokens[0]) && one->tokens.mentions({"half", "__half", "half2", "__half2"});
    };
    if (attempt_ == 1 && guessTemplateArgument(parameter, 0) == "float" &&
        std::ranges::any_of(unit_.neededBy({&kernel_}), mentionsHalf))
      return "__half";
    return guessTemplateArgument(parameter, attempt_);
  }

  void markGuessed() {
    instance_.basis = Basis::Guess;
    instance_.guessedArguments.insert(current_);
  }

  /// What a name at the launch is called at the end of the file, where the instance is made. AT_DISPATCH and its like
  /// name the type of a tensor's elements `scalar_t`, and that of its indices `index_t`.
  std::string nameOutside(std::string_view name) {
    const auto& declarations = unit_.named(name);
    if (declarations.empty() && (name.starts_with("scalar_t") || name == "index_t")) {
      markGuessed();
      return guess(source::tokenise(fmt::format("class {}", name)));
    }
    std::string scope;
    for (const Declaration* one : declarations) {
      if (kernel_.scope.starts_with(one->scope) && one->scope.size() > scope.size()) scope = one->scope;
    }
    return scope.append(name);
  }

  std::string typeOutside(const std::string& type) {
    std::string text;
    size_t done = 0;
    const std::vector<source::Token> all = source::tokenise(type);
    const Tokens tokens = all;
    for (size_t at = 0; at < tokens.size(); ++at) {
      if (!tokens[at].isName() || tokens[at - 1] == "::") continue;
      text.append(type, done, tokens[at].from - done).append(nameOutside(tokens[at].text));
      done = tokens[at].to;
    }
    return text.append(type, done);
  }

  /// A number does not convert to an enum by itself.
  std::string asTypeOf(Tokens parameter, const std::string& value) {
    const Tokens type = parameter.slice(0, parameter.find({"="}) - 1);
    const auto isEnum = [](const Declaration* one) {
      return one->kind == Declaration::Kind::Type && one->head.mentions({"enum"});
    };
    if (!parseInteger(value) || std::ranges::none_of(unit_.named(type.back().text), isEnum)) return value;
    return fmt::format("({}){}", typeOutside(type.spelled()), value);
  }

  std::optional<std::string> read(Tokens written, bool isType, bool isNumber) {
    if (written.empty()) return std::nullopt;
    const bool isEnumerator =
        std::ranges::count(unit_.named(written.back().text), Declaration::Kind::Type, &Declaration::kind) > 0;
    if (isNumber && !isEnumerator) {
      if (const source::MaybeFormula value = reader_.value(written)) return source::Formula::number(value->value).text;
      if (written.size() > 1) return std::nullopt;
    }
    const std::string atLaunch = reader_.typeName(written);
    std::string name = typeOutside(atLaunch);
    if (!unit_.named(atLaunch).empty() || (!isType && isEnumerator)) return name;
    const std::vector<source::Token> tokens = source::tokenise(name);
    if (isNumber && !isEnumerator) {
      if (name.find("::") != std::string::npos && !unit_.named(tokens.back().text).empty()) return name;
    } else if (tokens.size() > 1 || source::describeType(unit_, tokens)) {
      return name;
    }
    return std::nullopt;
  }

  std::optional<std::string> deduced(std::string_view name) {
    const auto parameters = kernel_.parameters.items(true);
    for (size_t i = 0; i < std::min(parameters.size(), site_.arguments.size()); ++i) {
      if (!parameters[i].mentions({name})) continue;
      auto type = reader_.typeOfVariable(site_.arguments[i]);
      if (!type) continue;
      const std::vector<source::Token> tokens = source::tokenise(*type);
      const bool isOwnClass = !parameters[i].mentions({"<"}) && !unit_.named(Tokens(tokens)[0].text).empty();
      if (type->starts_with("curandState") || isOwnClass || source::describeType(unit_, tokens)) return type;
    }
    return std::nullopt;
  }

  const source::Unit& unit_;
  const Declaration& kernel_;
  Instance& instance_;
  LaunchSite site_;
  size_t attempt_;
  source::HostReader reader_;
  std::string current_;  ///< The parameter that is being read.
};

}  // namespace

Instance completed(const source::Unit& unit, Instance instance, size_t attempt) {
  instance.templateArguments.clear();
  instance.guessedArguments.clear();
  instance.basis = Basis::File;
  if (instance.declaration->isTemplate) ArgumentReader(unit, instance, attempt).run();
  return instance;
}

}  // namespace warpdial::propose
