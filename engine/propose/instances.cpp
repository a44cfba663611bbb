#include "engine/propose/instances.h"

#include <fmt/core.h>

#include "engine/base/error.h"
#include "engine/propose/template_arguments.h"
#include "engine/source/project.h"

namespace warpdial::propose {
namespace {

using Basis = Proposal::Basis;
using source::Declaration;
using source::LaunchSite;
using source::Tokens;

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
