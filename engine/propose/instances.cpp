#include "engine/propose/instances.h"

#include <fmt/core.h>

#include "engine/base/error.h"

#include "engine/source/project.h"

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

/// With the template arguments that its launch shows, and guesses for the others.
Instance completed(const source::Unit& unit, Instance instance, size_t attempt) {
  instance.templateArguments.clear();
  instance.guessedArguments.clear();
  instance.basis = Basis::File;
  if (instance.declaration->isTemplate) ArgumentReader(unit, instance, attempt).run();
  return instance;
}

/// The instance for the template arguments in `name`. It prefers a launch that was written for those arguments.
Instance withGivenArguments(std::vector<Instance> all, std::string_view name) {
  const std::vector<source::Token> own = source::tokenise(name);
  std::vector<std::string> given;
  for (const Tokens argument : Tokens(own).inside(Tokens(own).find({"<"})).items(true))
    given.push_back(argument.spelled());
  const auto written = std::ranges::find(all, given, &Instance::templateArguments);
  Instance instance = all.front();
  if (written != all.end()) instance = *written;
  instance.suitsLaunch = instance.suitsLaunch && written != all.end();
  std::tie(instance.templateArguments, instance.basis) = std::pair(given, Basis::Given);
  instance.guessedArguments.clear();
  return instance;
}

/// Whether the kernel can have no effect, like one that only warms the GPU up: it names no parameter, nothing else of
/// the file, and no way to print or to trap.
bool isIdle(const source::Unit& unit, const Declaration& kernel) {
  std::set<std::string_view> parameters;
  for (const Tokens parameter : kernel.parameters.items(true)) {
    for (const source::Declarator& own : source::readDeclarators(parameter)) parameters.insert(own.name);
  }
  return std::ranges::none_of(kernel.body.value_or(Tokens()), [&](const source::Token& token) {
    return token.isName() && (parameters.contains(token.text) || !unit.named(token.text).empty() ||
                              token.isOneOf({"printf", "assert", "asm", "__shared__", "__trap", "__syncthreads"}));
  });
}

/// The names of the kernels that are not idle, but for `except`.
std::vector<std::string> workingKernels(const source::Unit& unit, const Declaration& except, bool onlyLaunched) {
  std::vector<std::string> names;
  for (const Declaration* kernel : unit.kernels()) {
    const std::string name = kernel->fullName();
    if (name == except.fullName() || isIdle(unit, *kernel) || std::ranges::count(names, name) > 0) continue;
    const auto isOwnLaunch = [](const LaunchSite& site) { return site.name->file == 0; };
    if (!onlyLaunched || std::ranges::any_of(findLaunches(unit, *kernel), isOwnLaunch)) names.push_back(name);
  }
  return names;
}

/// With no name given, the file's own kernel is meant, unless it is idle and a header has one that works.
std::vector<const Declaration*> wantedDefinitions(const source::Unit& unit) {
  const std::string& wanted = unit.program().kernel;
  auto definitions = unit.kernelsNamed(wanted);
  if (!wanted.empty() || definitions.size() != 1 || !isIdle(unit, *definitions[0])) return definitions;
  std::vector<std::string> others = workingKernels(unit, *definitions[0], true);
  if (others.empty()) others = workingKernels(unit, *definitions[0], false);
  if (others.empty()) return definitions;
  if (others.size() > 1) return {};
  return unit.kernelsNamed(others[0]);
}

}  // namespace

std::vector<std::string> likeliestKernelsFirst(const source::Unit& unit) {
  std::vector<std::string> names = kernelNames(unit);
  std::set<std::string> working;
  for (const Declaration* kernel : unit.kernels()) {
    if (!isIdle(unit, *kernel)) working.insert(kernel->fullName());
  }
  std::ranges::stable_partition(names, [&](const std::string& name) { return working.contains(name); });
  return names;
}

std::optional<std::string> noteOnChoice(const source::Unit& unit, const Instance& instance) {
  const auto own = unit.kernelsNamed("");
  if (!unit.program().kernel.empty() || own.empty() || instance.declaration == nullptr) return std::nullopt;
  const std::string name = instance.declaration->fullName();
  if (name != own[0]->fullName()) return fmt::format("chose {}, because {} does nothing", name, own[0]->fullName());
  const std::vector<std::string> others = workingKernels(unit, *instance.declaration, true);
  if (others.empty()) return std::nullopt;
  return fmt::format("chose {}, the file's own kernel; --kernel chooses another that it launches: {}", name,
                     join(others, ", "));
}

std::vector<std::string> kernelNames(const source::Unit& unit) {
  std::vector<std::string> names;
  std::set<std::string> seen;
  for (const Declaration* kernel : unit.kernels()) {
    if (seen.insert(kernel->fullName()).second) names.push_back(kernel->fullName());
  }
  return names;
}

std::vector<Instance> instancesOf(const source::Unit& unit, const std::string& path, source::Target target) {
  const std::string& wanted = unit.program().kernel;
  const auto definitions = wantedDefinitions(unit);
  if (definitions.empty() && !unit.kernels().empty() && !wanted.starts_with("_Z")) {
    const std::string names = join(kernelNames(unit), ", ");
    if (wanted.empty()) fail("{} has several kernels; choose one with --kernel: {}", unit.program().fileName, names);
    fail("{} has no kernel '{}'; it has {}", unit.program().fileName, wanted, names);
  }
  if (definitions.empty()) return {Instance()};

  const bool named = wanted.find('<') != std::string::npos;
  const auto templated =
      std::ranges::find_if(definitions, [](const auto* one) { return !one->templateParameters.empty(); });
  const bool wantsTemplate = templated != definitions.end() && (named || definitions[0]->isTemplate);
  const Declaration& kernel = wantsTemplate ? **templated : *definitions[0];
  std::vector<LaunchSite> sites = findLaunches(unit, kernel);
  std::shared_ptr<const source::Unit> host;
  if (sites.empty() && !path.empty()) host = source::findLauncher(unit.program(), path, kernel, target);
  if (host) sites = findLaunches(*host, kernel);
  std::vector<Instance> all;
  for (const LaunchSite& site : sites) {
    if (site.arguments.size() <= kernel.parameters.items(true).size())
      all.push_back(completed(unit, {.declaration = &kernel, .site = site, .host = host}, 0));
  }
  // Where a branch chooses among instances, it cannot be told which of them the launch's numbers are meant for.
  const bool alike = std::ranges::all_of(
      all, [&](const Instance& other) { return other.templateArguments == all[0].templateArguments; });
  const bool guesses = kernel.isTemplate && !named;
  // Only so many instances are compiled, and a wrong guess fails alike in every launch.
  constexpr size_t kMostGuessedLaunches = 3;
  size_t guessed = 0;
  if (guesses)
    std::erase_if(all,
                  [&](const Instance& one) { return one.basis == Basis::Guess && ++guessed > kMostGuessedLaunches; });
  if (guesses && !all.empty() && all[0].basis == Basis::Guess) all.push_back(completed(unit, all[0], 1));
  size_t attempts = 0;
  if (guesses) {
    attempts = kTemplateAttempts;
  } else if (all.empty() || host) {
    attempts = 1;
  }
  for (size_t attempt = 0; attempt < attempts; ++attempt)
    all.push_back(completed(unit, {.declaration = &kernel}, attempt));
  for (Instance& instance : all)
    instance.suitsLaunch =
        !host && (alike || (instance.site && !instance.site->block.empty() && !instance.site->isConditional));
  // CuTe's layouts cannot be guessed, but nvcc deduces them from the host's launch.
  const bool usesCute = !unit.named("make_layout").empty();
  if (guesses && usesCute && !sites.empty() && !host && all[0].basis == Basis::Guess)
    all.insert(all.begin(),
               Instance{.declaration = &kernel, .basis = Basis::File, .site = sites[0], .isLeftToHost = true});
  if (named) return {withGivenArguments(std::move(all), wanted)};
  return all;
}

}  // namespace warpdial::propose
