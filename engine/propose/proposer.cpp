#include "engine/propose/proposer.h"

#include "engine/base/error.h"
#include "engine/base/files.h"
#include "engine/compile/compiler.h"
#include "engine/propose/draft.h"
#include "engine/propose/open_file.h"
#include "engine/source/headers.h"
#include "engine/source/reduction.h"
#include "engine/source/seal.h"

namespace warpdial {
namespace {

using Basis = Proposal::Basis;
using propose::Choices;
using propose::Draft;
using propose::Instance;
using source::Tokens;

// In warp instructions.
constexpr uint64_t kTrialBudget = 4'000'000;
constexpr uint64_t kSearchBudget = 30'000'000;
constexpr size_t kMostCompiles = 8;

/// The best comes first.
enum class Outcome : uint8_t { Good, ReadsUnwritten, StoresNothing, Errs, Endless, Refused };

std::vector<std::string> namesOf(const source::Unit& unit) {
  std::vector<std::string> names;
  for (const source::Declaration* kernel : unit.kernels()) {
    const std::string name = kernel->scope + std::string(kernel->name);
    if (std::ranges::count(names, name) == 0) names.push_back(name);
  }
  return names;
}

Program withHeaders(const FileRequest& request, std::vector<std::string>& notes) {
  Program program = request.program;
  if (program.source.size() > source::kMaxSourceBytes)
    fail("{} is over the limit of {}", program.fileName, formatBytes(source::kMaxSourceBytes));
  const auto mentions = [&](std::string_view word) { return program.source.find(word) != std::string::npos; };
  program.flags.archSpecific = program.flags.archSpecific || mentions("wgmma.") || mentions("setmaxnreg.");
  if (program.sealed) source::checkSealable(program);
  if (program.language == Language::Ptx || program.sealed) return program;
  for (const std::string& folder : source::loadHeaders(program)) notes.push_back("took headers from " + folder);
  return program;
}

class Opener {
 public:
  Opener(const FileRequest& request, const Profile& profile, Compiler& compiler, const std::stop_token& stop)
      : request_(request),
        profile_(profile),
        compiler_(compiler),
        stop_(stop),
        program_(withHeaders(request, notes_)),
        unit_(program_.language == Language::Ptx ? Program() : program_, profile.compiledFor()) {}

  std::shared_ptr<const Manifest> run() {
    std::exception_ptr failure;
    for (const Instance& instance : instances()) {
      Program program = program_;
      program.kernel = instance.name(program_.kernel);
      if (failed_.contains(program.kernel) ||
          (compiled_.insert(program.kernel).second && compiled_.size() > kMostCompiles))
        continue;
      try {
        if (search(instance, *compiler_.get(program, profile_.compiledFor(), stop_))) break;
      } catch (const Error& error) {
        failed_.insert(program.kernel);
        if (!failure) failure = std::current_exception();
        // A slip of the hand is in every instance, and should be told at once.
        const bool lacksHeader = std::string_view(error.what()).find("was not found") != std::string_view::npos;
        if ((instance.basis != Basis::Guess || lacksHeader) && !best_ && failed_.size() >= 2) break;
      }
    }
    if (!best_) std::rethrow_exception(failure);
    return best_;
  }

 private:
  std::vector<Instance> instances() {
    const std::string& wanted = program_.kernel;
    const auto definitions = unit_.kernelsNamed(wanted);
    if (definitions.empty() && !unit_.kernels().empty() && !wanted.starts_with("_Z")) {
      const std::string names = join(namesOf(unit_), ", ");
      if (wanted.empty()) fail("{} has several kernels; choose one with --kernel: {}", program_.fileName, names);
      fail("{} has no kernel '{}'; it has {}", program_.fileName, wanted, names);
    }
    if (definitions.empty()) return {Instance()};

    const bool named = wanted.find('<') != std::string::npos;
    const auto templated =
        std::ranges::find_if(definitions, [](const auto* one) { return !one->templateParameters.empty(); });
    const source::Declaration& kernel =
        templated != definitions.end() && (named || definitions[0]->isTemplate) ? **templated : *definitions[0];
    std::vector<Instance> all;
    const std::vector<source::Token> own = source::tokenise(wanted);
    for (source::LaunchSite& site : findLaunches(unit_, kernel)) {
      if (site.arguments.size() > kernel.parameters.items(true).size()) continue;
      Instance& instance = all.emplace_back(Instance{&kernel, {}, Basis::File, site});
      if (kernel.isTemplate) instance.templateArguments = templateArgumentsAt(kernel, site, 0, instance.basis);
    }
    const size_t attempts = kernel.isTemplate && !named ? propose::kTemplateAttempts : (all.empty() ? 1 : 0);
    for (size_t attempt = 0; attempt < attempts; ++attempt) {
      Instance& instance = all.emplace_back(Instance{&kernel, {}, Basis::File, std::nullopt});
      if (kernel.isTemplate) instance.templateArguments = templateArgumentsAt(kernel, {}, attempt, instance.basis);
    }
    // Which of several instances a launch's numbers are meant for is decided as the program runs.
    suited_ = std::ranges::none_of(
        all, [&](const Instance& other) { return other.site && other.templateArguments != all[0].templateArguments; });
    if (!named) return all;
    std::vector<std::string> given;
    for (const Tokens argument : Tokens(own).inside(Tokens(own).find({"<"})).items(true))
      given.push_back(argument.spelled());
    std::ranges::stable_partition(all, [&](const Instance& instance) { return instance.templateArguments == given; });
    // A launch that was written for other arguments may not suit these.
    all.resize(1);
    suited_ = suited_ && all[0].templateArguments == given;
    std::tie(all[0].templateArguments, all[0].basis) = std::pair(given, Basis::Given);
    return all;
  }

  std::vector<std::string> templateArgumentsAt(const source::Declaration& kernel, const source::LaunchSite& site,
                                               size_t attempt, Basis& basis) const {
    source::HostReader reader(unit_);
    std::vector<std::string> arguments;
    source::TemplateValues known;
    for (const Tokens parameter : kernel.templateParameters.items(true)) {
      const size_t equals = parameter.find({"="});
      const std::string name(parameter[equals - 1].text);
      const bool isType = parameter[0].isOneOf({"typename", "class"});
      const bool isNumber = !isType && source::describeType(unit_, parameter.slice(0, equals - 1)).has_value();
      const Tokens written =
          arguments.size() < site.templateArguments.size() ? site.templateArguments[arguments.size()] : Tokens();
      if (parameter.mentions({"..."}) && written.empty()) break;
      std::optional<std::string> found = isType && written.empty() ? deduced(kernel, site, name, reader)
                                                                   : readArgument(written, isType, isNumber, reader);
      if (!found && equals < parameter.size()) {
        const auto value = isType ? std::nullopt : source::constantValue(unit_, parameter.slice(equals + 1), known);
        if (!value) break;  // The compiler knows this default, and those after it.
        found = std::to_string(*value);
      }
      if (found && parameter.mentions({"bool"})) found = found == "0" || found == "false" ? "false" : "true";
      if (!found) basis = Basis::Guess;
      known[name] =
          arguments.emplace_back(found.value_or(propose::guessTemplateArgument(parameter.slice(0, equals), attempt)));
    }
    return arguments;
  }

  std::optional<std::string> readArgument(Tokens written, bool isType, bool isNumber,
                                          source::HostReader& reader) const {
    if (written.empty()) return std::nullopt;
    const bool isEnumerator = std::ranges::count(unit_.named(written.back().text), source::Declaration::Kind::Type,
                                                 &source::Declaration::kind) > 0;
    if (isNumber && !isEnumerator) {
      const source::MaybeFormula value = reader.value(written);
      return value ? std::optional(source::Formula::number(value->value).text) : std::nullopt;
    }
    const std::string name = reader.typeName(written);
    const std::vector<source::Token> tokens = source::tokenise(name);
    const bool known = source::describeType(unit_, tokens) || tokens.size() > 1 || !unit_.named(name).empty();
    return known || (!isType && isEnumerator) ? std::optional(name) : std::nullopt;
  }

  std::optional<std::string> deduced(const source::Declaration& kernel, const source::LaunchSite& site,
                                     std::string_view name, source::HostReader& reader) const {
    const auto parameters = kernel.parameters.items(true);
    for (size_t i = 0; i < std::min(parameters.size(), site.arguments.size()); ++i) {
      auto type = parameters[i].mentions({name}) ? reader.typeOfVariable(site.arguments[i]) : std::nullopt;
      if (type && (type->starts_with("curandState") || source::describeType(unit_, source::tokenise(*type))))
        return type;
    }
    return std::nullopt;
  }

  /// True once there is no need to look further.
  bool search(const Instance& instance, const CompiledKernel& kernel) {
    const auto sizes = std::ranges::count_if(kernel.parameters, propose::namesSize);
    const bool flat = sizes <= 1 && propose::indexUseOf(kernel).threadAxes == 1;
    Choices first{.trustsSizes = suited_, .size = flat ? 65536 : 128};
    const Draft opening = propose::draft(request_, unit_, instance, kernel, first);
    const auto& proposals = opening.manifest.file.value().proposals;
    if (std::ranges::all_of(proposals, [](const Proposal& proposal) { return proposal.basis == Basis::Given; })) {
      keep(opening, Outcome::Good);
      return true;
    }
    const auto good = [&](const Choices& choices) {
      return attempt(propose::draft(request_, unit_, instance, kernel, choices)) == Outcome::Good;
    };
    const Outcome outcome = attempt(opening);
    if (outcome == Outcome::Good) return true;

    for (const Fill fill : {Fill::Random, Fill::Small, Fill::Iota, Fill::Zeros}) {
      Choices other = first;
      other.integers = fill;
      other.setsSymbols = true;
      if ((fill == Fill::Random || opening.guessesIntegers) && good(other)) return true;
    }
    // What goes wrong in a launch that the user or the file has spelled out is the kernel's own doing.
    if (!opening.guessesShape && suited_ && outcome != Outcome::Endless && outcome != Outcome::Refused) {
      return outcome != Outcome::StoresNothing || (request_.block && request_.grid);
    }
    std::vector<std::optional<Extents>> blocks{std::nullopt};
    if (!request_.block)
      std::ranges::copy(propose::blockGuesses(kernel, propose::kernelConstants(unit_, instance)),
                        std::back_inserter(blocks));
    const auto fills =
        opening.guessesIntegers ? std::vector{Fill::Random, Fill::Small, Fill::Iota} : std::vector{Fill::Random};
    const auto others = flat ? std::array<int64_t, 3>{1024, 256, 32} : std::array<int64_t, 3>{32, 256, 1024};
    for (const int64_t size : {first.size, others[0], others[1], others[2], int64_t{4}}) {
      const bool resizes = outcome >= Outcome::Endless || size != first.size;
      for (const auto& block : blocks) {
        const auto suits = [&](Fill fill) { return good({true, false, resizes, block, size, false, fill, true}); };
        if (std::ranges::any_of(fills, suits)) return true;
        if (lastOutcome_ == Outcome::Endless) break;  // Another block would not help.
      }
      if (good({false, false, false, {}, size, false, Fill::Small, true}) ||
          good({false, false, false, {}, size, true, Fill::Ones, true}))
        return true;
    }
    return spent_ > kSearchBudget;
  }

  Outcome attempt(const Draft& draft) {
    std::string identity;
    for (const Proposal& proposal : draft.manifest.file.value().proposals)
      identity += fmt::format("{}={} {};", proposal.name, proposal.value, kBasisNames[proposal.basis]);
    for (const Knob& knob : draft.manifest.knobs) identity += fmt::format("{};", knob.initial);
    const auto [entry, added] = tried_.try_emplace(identity, Outcome::Refused);
    if (added && (spent_ <= kSearchBudget || !best_)) keep(draft, entry->second = judge(draft));
    return lastOutcome_ = entry->second;
  }

  Outcome judge(const Draft& draft) {
    constexpr uint64_t kCostOfAnyTrial = 100'000;
    spent_ += kCostOfAnyTrial;
    try {
      const auto manifest = finished(draft);
      const Plan plan = makePlan(manifest, initialSettings(*manifest), profile_, compiler_, stop_);
      const TraceReport trace = traceAndAnalyse(plan.experiment, *plan.kernel,
                                                {.blockBudget = kTrialBudget, .hurry = true, .tolerant = true}, stop_);
      spent_ += trace.work;
      const auto stores = [](const AccessSummary& access) {
        return access.site.space == Space::Global && access.site.operation != Operation::Load;
      };
      const bool canStore = std::ranges::any_of(plan.kernel->module.functions, [](const ptx::Function& function) {
        return std::ranges::any_of(function.instructions, [](const ptx::Instruction& one) {
          return (one.opcode == "st" && !one.has("param") && !one.has("local") && !one.has("shared")) ||
                 one.opcode == "atom" || one.opcode == "red";
        });
      });
      if (!trace.unfollowed.empty()) return Outcome::Good;
      if (trace.truncated) return Outcome::Endless;
      if (trace.hasError()) return Outcome::Errs;
      if (canStore && std::ranges::none_of(trace.accesses, stores)) return Outcome::StoresNothing;
      return std::ranges::count(trace.findings, FindingKind::Uninitialized, &Finding::kind) > 0
                 ? Outcome::ReadsUnwritten
                 : Outcome::Good;
    } catch (const Error&) {
      return Outcome::Refused;
    }
  }

  std::shared_ptr<Manifest> finished(const Draft& draft) const {
    auto manifest = std::make_shared<Manifest>(draft.manifest);
    if (program_.language == Language::Ptx) manifest->program = program_;
    OpenedFile& file = manifest->file.value();
    file.kernels = kernelsOf(request_.program.language == Language::Ptx ? request_ : FileRequest());
    if (file.kernels.empty()) file.kernels = namesOf(unit_);
    file.notes = notes_;
    std::set<std::string> missing;
    for (const source::Include& include : unit_.text().includes) {
      if (!include.target && !source::isSystemHeader(include.name)) missing.insert(include.name);
    }
    if (!missing.empty())
      file.notes.push_back("went on without headers that were not found: " +
                           join({missing.begin(), missing.end()}, ", "));
    manifest->block = resolve(*manifest, initialSettings(*manifest), profile_).block;
    return manifest;
  }

  void keep(const Draft& draft, Outcome outcome) {
    if (best_ && outcome >= bestOutcome_) return;
    try {
      best_ = finished(draft);
      bestOutcome_ = outcome;
    } catch (const Error&) {
      if (request_.block) throw;  // The user's own block is at fault.
    }
  }

  const FileRequest& request_;
  const Profile& profile_;
  Compiler& compiler_;
  const std::stop_token& stop_;
  std::vector<std::string> notes_;
  Program program_;
  source::Unit unit_;
  bool suited_ = true;
  std::set<std::string> compiled_;
  std::set<std::string> failed_;
  std::map<std::string, Outcome> tried_;
  uint64_t spent_ = 0;
  std::shared_ptr<const Manifest> best_;
  Outcome lastOutcome_ = Outcome::Good;
  Outcome bestOutcome_ = Outcome::Refused;
};

}  // namespace

std::vector<std::string> kernelsOf(const FileRequest& request) {
  std::vector<std::string> names;
  if (request.program.language == Language::Ptx) {
    for (const ptx::Function& function : ptx::parse(request.program.source, {}).functions) {
      if (function.isEntry) names.push_back(kernelName(function));
    }
    return names;
  }
  return namesOf(source::Unit(withHeaders(request, names), defaultProfile().architecture));
}

std::shared_ptr<const Manifest> proposeManifest(const FileRequest& request, const Profile& profile, Compiler& compiler,
                                                const std::stop_token& stop) {
  return Opener(request, profile, compiler, stop).run();
}

}  // namespace warpdial
