#include "engine/propose/proposer.h"

#include "engine/analysis/limits.h"
#include "engine/base/error.h"
#include "engine/compile/diagnostics.h"
#include "engine/experiment/course_link.h"
#include "engine/plan/compiler.h"
#include "engine/propose/instances.h"
#include "engine/propose/open_file.h"
#include "engine/propose/retries.h"
#include "engine/propose/tensors.h"
#include "engine/source/guessed_macros.h"
#include "engine/source/headers.h"
#include "engine/source/include_policy.h"
#include "engine/source/kernel_extraction.h"
#include "engine/source/project.h"

namespace warpdial {
namespace {

using Basis = Proposal::Basis;
using propose::Choices;
using propose::Draft;
using propose::Instance;
using propose::kFirstBudget;
using propose::Outcome;

constexpr uint64_t kSearchBudget = 30'000'000;  // Warp instructions.
constexpr size_t kMostCompiles = 8;

/// PTX has no C++ to read, and so gives an empty program.
Program cudaSourceOf(const Program& program) {
  if (program.language == Language::Ptx) return {};
  return program;
}

/// Whether the text has an instruction that only sm_90a has.
bool namesHoppersOwn(std::string_view text) {
  return std::ranges::any_of(
      std::array{"wgmma.", "setmaxnreg", "tensormap.replace", "tensormap_replace", "\"hopper.cuh\""},
      [&](const char* word) { return text.find(word) != std::string_view::npos; });
}

class Opener {
 public:
  Opener(const FileRequest& request, const Profile& profile, Compiler& compiler, const std::stop_token& stop)
      : request_(request),
        profile_(profile),
        compiler_(compiler),
        stop_(stop),
        program_(withHeaders(request, notes_)),
        unit_(cudaSourceOf(program_), targetFor(profile.compiledFor())) {}

  std::shared_ptr<const Manifest> run() {
    std::exception_ptr failure;
    std::string searchFrom;  // Where it is empty, no other file is searched for a launch.
    if (!program_.isolated && !(request_.block && request_.grid)) searchFrom = request_.path;
    const std::vector<Instance> instances = propose::instancesOf(unit_, searchFrom, targetFor(profile_.compiledFor()));
    if (const auto note = propose::noteOnChoice(unit_, instances.front())) notes_.push_back(*note);
    for (Instance instance : instances) {
      Program program = program_;
      program.kernel = instance.name(program_.kernel);
      if (failed_.contains(program.kernel) ||
          (compiled_.insert(program.kernel).second && compiled_.size() > kMostCompiles))
        continue;
      try {
        const auto kernel = compiler_.get(program, profile_.compiledFor(), stop_);
        instance.refusals = refusalsOf(instances, program.kernel, *kernel);
        // Another instance would take the place of the one whose launch is at fault.
        if (search(instance, *kernel) || instance.isLeftToHost || (best_ && !best_->file().refused.empty())) break;
      } catch (const Error& error) {
        failed_.insert(program.kernel);
        if (!failure) failure = std::current_exception();
        // A typing mistake is in every instance, and should be reported at once.
        const auto* compileError = dynamic_cast<const CompileError*>(&error);
        const bool lacksHeader = compileError != nullptr && compileError->has(Diagnostic::Kind::MissingHeader);
        if (((instance.basis != Basis::Guess && !instance.host) || lacksHeader) && !best_ && failed_.size() >= 2) break;
      }
    }
    if (!best_) std::rethrow_exception(failure);
    return best_;
  }

 private:
  /// Of each launch of this kernel that the file itself spells out.
  std::vector<propose::Refusal> refusalsOf(const std::vector<Instance>& instances, const std::string& name,
                                           const CompiledKernel& kernel) const {
    std::vector<propose::Refusal> all;
    for (const Instance& one : instances) {
      if (!one.site || !one.suitsLaunch || one.basis == Basis::Guess || one.name(program_.kernel) != name) continue;
      if (source::isOverloaded(unit_, one.declaration->name)) continue;
      std::ranges::move(propose::refusalsOf(unit_, *one.declaration, *one.site, kernel, profile_),
                        std::back_inserter(all));
    }
    return all;
  }

  /// True once there is no need to look further.
  bool search(const Instance& instance, const CompiledKernel& kernel) {
    const auto sizes = std::ranges::count_if(kernel.parameters, propose::namesSize);
    const propose::IndexUse use = propose::indexUseOf(kernel, unit_, instance.declaration);
    const bool flat = sizes <= 1 && use.threadAxes == 1;
    const Choices first{.trustsSizes = instance.suitsLaunch,
                        .size = std::min<int64_t>(flat ? 65536 : 128, propose::largestSide(kernel))};
    const Draft opening = propose::draft(request_, unit_, instance, kernel, first);
    const auto& proposals = opening.manifest.file().proposals;
    if (std::ranges::all_of(proposals, [](const Proposal& proposal) { return proposal.basis == Basis::Given; })) {
      keep(opening, {.outcome = Outcome::Good});
      return true;
    }
    // A launch that overlaps is good enough, once the narrower blocks have had their turn.
    const auto tryDraft = [&](const Draft& draft, Choices choices, uint64_t budget) {
      const propose::TrialResult trial = attempt(draft, use, budget);
      for (const Dim3 block : trial.narrowerBlocks) {
        choices.block = {std::to_string(block.x), std::to_string(block.y), std::to_string(block.z)};
        if (attempt(propose::draft(request_, unit_, instance, kernel, choices), use, budget).outcome == Outcome::Good)
          break;
      }
      if (trial.outcome == Outcome::Overlaps) return Outcome::Good;
      return trial.outcome;
    };
    const Outcome outcome = tryDraft(opening, first, kFirstBudget);
    if (outcome == Outcome::Good) return true;
    // Another block could hide the very fault that the user is looking for.
    const auto block = std::ranges::find(proposals, Proposal::Part::Block, &Proposal::part);
    if (block->basis == Basis::File && fileBlock_.empty()) fileBlock_ = block->value;
    const bool keepsBlock = (block->basis == Basis::File || opening.replacesBlock) && instance.suitsLaunch &&
                            instance.basis != Basis::Guess && outcome != Outcome::StoresNothing &&
                            !mayNeverLaunch(opening, instance, kernel);
    std::vector<Extents> blocks;
    if (!request_.block && !keepsBlock)
      blocks = propose::blockGuesses(kernel, use, propose::kernelConstants(unit_, instance));
    const auto tryOther = [&](Choices choices, uint64_t budget) {
      choices.keepsBlock = keepsBlock;
      return tryDraft(propose::draft(request_, unit_, instance, kernel, choices), choices, budget);
    };
    // What goes wrong in a launch that the user or the file has spelled out is the kernel's own doing.
    const bool isNearest = std::ranges::any_of(opening.manifest.file().refused, &RefusedPart::isReplaced);
    const bool spelledOut = (!opening.guessesShape || isNearest) && instance.suitsLaunch && outcome < Outcome::Endless;
    if (propose::retry(
            {.choices = first, .draft = opening, .outcome = outcome, .otherBlocks = blocks, .spelledOut = spelledOut},
            tryOther))
      return true;
    // A launch that is only long is better kept than cut down to sizes at which the kernel goes wrong.
    if (outcome == Outcome::Endless && !opening.guessesShape && instance.suitsLaunch &&
        bestTrial_.outcome >= Outcome::Races) {
      best_ = finished(opening);
      return true;
    }
    if (spelledOut) return outcome != Outcome::StoresNothing || (request_.block && request_.grid);
    return spent_ > kSearchBudget || (keepsBlock && bestTrial_.outcome != Outcome::StoresNothing && best_);
  }

  /// Whether the file's block is too large by the file's own numbers. Were that certain, it would have been replaced.
  bool mayNeverLaunch(const Draft& draft, const Instance& instance, const CompiledKernel& kernel) const {
    if (instance.basis == Basis::Given || propose::givesNumbers(request_)) return false;
    try {
      const Manifest& manifest = draft.manifest;
      return resolve(manifest, initialSettings(manifest), profile_).block.count() > mostThreads(kernel, profile_);
    } catch (const Error&) {
      return true;
    }
  }

  propose::TrialResult attempt(const Draft& draft, const propose::IndexUse& use, uint64_t budget) {
    std::string identity;
    for (const Proposal& proposal : draft.manifest.file().proposals)
      identity += fmt::format("{}={} {};", proposal.name, proposal.value, kBasisNames[proposal.basis]);
    for (const Knob& knob : draft.manifest.knobs) identity += fmt::format("{};", knob.initial);
    const auto [entry, added] = tried_.try_emplace(identity);
    if (added && (spent_ <= kSearchBudget || !best_)) {
      entry->second = judge(draft, use, budget);
      keep(draft, entry->second);
    }
    return entry->second;
  }

  propose::TrialResult judge(const Draft& draft, const propose::IndexUse& use, uint64_t budget) {
    constexpr uint64_t kCostOfAnyTrial = 100'000;
    spent_ += kCostOfAnyTrial;
    try {
      const auto manifest = finished(draft);
      const Plan plan = makePlan(manifest, initialSettings(*manifest), profile_, compiler_, stop_);
      propose::TrialResult trial = propose::tryPlan(plan, use, draft.guessesBlock, budget, stop_);
      spent_ += trial.cost;
      return trial;
    } catch (const Error&) {
      return {.outcome = Outcome::Refused};
    }
  }

  std::shared_ptr<Manifest> finished(const Draft& draft) const {
    auto manifest = std::make_shared<Manifest>(draft.manifest);
    if (program_.language == Language::Ptx) manifest->program = program_;
    if (request_.courseLink) manifest->views = request_.courseLink->views;
    OpenedFile& file = manifest->file();
    file.kernels = kernelsOf(request_.program.language == Language::Ptx ? request_ : FileRequest());
    if (file.kernels.empty()) file.kernels = propose::kernelNames(unit_);
    file.notes.insert(file.notes.begin(), notes_.begin(), notes_.end());
    if (draft.guessesBlock && !fileBlock_.empty())
      file.notes.push_back(
          fmt::format("guessed a block, because the file's own ({}) gave an error or stored nothing", fileBlock_));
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

  void keep(const Draft& draft, const propose::TrialResult& trial) {
    if (best_ && (trial.outcome >= bestTrial_.outcome || trial.skipsRacesOf(bestTrial_))) return;
    try {
      best_ = finished(draft);
      bestTrial_ = trial;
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

  std::string fileBlock_;  ///< Of the first launch that gave no good picture.
  std::set<std::string> compiled_;
  std::set<std::string> failed_;
  std::map<std::string, propose::TrialResult> tried_;
  uint64_t spent_ = 0;
  std::shared_ptr<const Manifest> best_;
  propose::TrialResult bestTrial_;
};

}  // namespace

Program withHeaders(const FileRequest& request, std::vector<std::string>& notes) {
  Program program = request.program;
  if (program.source.size() > source::kMaxSourceBytes)
    fail("{} is over the limit of {}", program.fileName, formatBytes(source::kMaxSourceBytes));
  program.flags.archSpecific = program.flags.archSpecific || namesHoppersOwn(program.source);
  if (program.isolated) source::checkMacrosAndKernelName(program);
  for (const ArgumentSpec& argument : request.arguments)
    source::replaceGuessedMacro(program, argument.name, argument.text);
  if (program.language == Language::Ptx || program.isolated) return program;
  for (const std::string& folder : source::loadHeaders(program)) notes.push_back("took headers from " + folder);
  for (const auto& [name, text] : program.headers) program.flags.archSpecific |= namesHoppersOwn(text);
  for (const std::string& name : source::adoptCudaSwitches(program, request.path))
    notes.push_back(fmt::format("defined {}, as a build for CUDA does", name));
  return program;
}

std::vector<std::string> kernelsOf(const FileRequest& request) {
  std::vector<std::string> names;
  if (request.program.language == Language::Ptx) {
    for (const ptx::Function& function : ptx::parse(request.program.source, {}).functions) {
      if (function.isEntry) names.push_back(kernelName(function));
    }
    return names;
  }
  return propose::likeliestKernelsFirst(
      source::Unit(withHeaders(request, names), targetFor(defaultProfile().architecture)));
}

std::shared_ptr<const Manifest> proposeManifest(const FileRequest& request, const Profile& profile, Compiler& compiler,
                                                const std::stop_token& stop) {
  return Opener(request, profile, compiler, stop).run();
}

}  // namespace warpdial
