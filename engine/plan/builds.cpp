#include "engine/plan/builds.h"

#include "engine/compile/binding.h"
#include "engine/compile/built_ptx.h"
#include "engine/compile/diagnostics.h"
#include "engine/compile/nvcc.h"
#include "engine/plan/compiler.h"

namespace warpdial {
namespace {

using SharedManifest = std::shared_ptr<const Manifest>;

/// Why the launch gives no picture, as far as a glance at it shows. Empty if it gives one.
std::string obstacleTo(const SharedManifest& manifest, const Settings& settings, const Profile& profile,
                       Compiler& compiler, const std::stop_token& stop) {
  constexpr uint64_t kGlance = 12'000;  // Warp instructions.
  try {
    const Plan plan = makePlan(manifest, settings, profile, compiler, stop);
    bindLaunch(plan.experiment, plan.experiment.shown(), *plan.kernel);
    const TraceOptions options{
        .blockBudget = kGlance, .allowsUntraceable = true, .blocks = {0}, .checksGlobalMemory = false};
    return traceAndAnalyse(plan.job(), options, stop).unfollowed;
  } catch (const Error& error) {
    return error.what();
  }
}

/// A block that the user or the file chose, and that nvcc's build has too many registers for, is a fault to be told.
bool isRefusedAsChosen(const Manifest& manifest, const Settings& settings, const Profile& profile,
                       const CompiledKernel& kernel) {
  const auto& proposals = manifest.file().proposals;
  const auto block = std::ranges::find(proposals, Proposal::Part::Block, &Proposal::part);
  if (settings.blockFollows && block != proposals.end() && block->basis == Proposal::Basis::Guess) return false;
  return computeOccupancy(profile, kernel.resources, {.block = settings.block}).blocksPerSm == 0;
}

/// Empty where nvcc's build will do.
std::string whyNotNvcc(const SharedManifest& quick, const SharedManifest& shipped, const Settings& settings,
                       const Profile& profile, Compiler& compiler, const std::stop_token& stop) {
  const Settings resolved = resolve(*shipped, settings, profile);
  std::shared_ptr<const CompiledKernel> kernel;
  try {
    kernel = compiler.get(programAt(*shipped, resolved, profile), profile.compiledFor(), stop);
  } catch (const NoNvcc& error) {
    return error.what();
  } catch (const Error& error) {
    if (error.what() == kNoSavedPtx) return error.what();
    const std::string problem = firstProblemIn(error.what());
    if (shipped->program.isolated) return "the saved PTX cannot be used: " + problem;
    return "nvcc could not build it: " + problem;
  }
  // Whatever stands in its way, a program's own PTX is what ran.
  if (kernel->isSaved && shipped->file().request.recorded) return {};
  const std::string obstacle = obstacleTo(shipped, settings, profile, compiler, stop);
  if (obstacle.empty() || isRefusedAsChosen(*shipped, resolved, profile, *kernel)) return {};
  if (!obstacleTo(quick, settings, profile, compiler, stop).empty()) return {};
  return "nvcc's gives no picture: " + firstProblemIn(obstacle);
}

bool hasSavedPtxAt(const Manifest& manifest, const Settings& settings, const Profile& profile) {
  try {
    Program program = programAt(manifest, resolve(manifest, settings, profile), profile);
    program.compiler = CompilerKind::Nvcc;
    return program.findSavedPtx(CompilerKind::Nvcc, profile.compiledFor()) != nullptr ||
           findBuiltPtx(program, profile.compiledFor()) != nullptr;
  } catch (const Error&) {
    return true;  // Those settings are refused, whatever the build.
  }
}

}  // namespace

bool hasTwoBuilds(const Manifest& manifest) { return manifest.isFile() && manifest.program.language == Language::Cuda; }

FileRequest forNvrtc(FileRequest request) {
  request.program.compiler = CompilerKind::Nvrtc;
  request.program.whyNotNvcc.clear();
  return request;
}

SharedManifest builtBy(const Manifest& manifest, CompilerKind compiler, std::string whyNotNvcc) {
  auto copy = std::make_shared<Manifest>(manifest);
  copy->program.compiler = copy->file().request.program.compiler = compiler;
  copy->program.whyNotNvcc = std::move(whyNotNvcc);
  return copy;
}

SharedManifest preferNvcc(const SharedManifest& quick, const Settings& settings, const Profile& profile,
                          Compiler& compiler, const std::stop_token& stop) {
  if (!hasTwoBuilds(*quick)) return quick;
  SharedManifest shipped = builtBy(*quick, CompilerKind::Nvcc);
  std::string reason;
  try {
    reason = whyNotNvcc(quick, shipped, settings, profile, compiler, stop);
  } catch (const Error&) {
    return shipped;  // The settings are refused, whatever the build. A sweep may still start from them.
  }
  if (reason.empty()) return shipped;
  return builtBy(*quick, CompilerKind::Nvrtc, std::move(reason));
}

bool canBuildAlong(const Manifest& manifest, const Settings& settings, const Profile& profile, const Knob& knob) {
  const Program& program = manifest.program;
  if (!program.isolated || program.compiler != CompilerKind::Nvcc || manifest.findKnob(knob.id) == nullptr) return true;
  return std::ranges::all_of(knob.stops, [&](int64_t value) {
    Settings moved = settings;
    moved.knobs[knob.id] = value;
    return hasSavedPtxAt(manifest, moved, profile);
  });
}

Result resultToMend(const Result& result, Compiler& compiler, const std::stop_token& stop) {
  const Plan& plan = result.plan;
  const auto canBeMended = [](const Finding& finding) {
    return finding.kind == FindingKind::BankConflict || finding.missingBarrier;
  };
  if (!plan.manifest->isFile() || !plan.kernel->isSaved || !plan.program().isolated ||
      plan.program().compiler != CompilerKind::Nvcc || std::ranges::none_of(result.trace.findings, canBeMended))
    return result;
  try {
    const auto quick = builtBy(*plan.manifest, CompilerKind::Nvrtc, "a saved experiment starts no nvcc");
    Result other{.plan = makePlan(quick, plan.chosen, plan.profile, compiler, stop)};
    other.trace = traceAndAnalyse(other.plan.job(), {.allowsUntraceable = true}, stop);
    // What only NVRTC's build has is not to be mended.
    std::erase_if(other.trace.findings, [&](const Finding& finding) {
      return finding.kind == FindingKind::BankConflict &&
             std::ranges::none_of(result.trace.findings, [&](const Finding& own) {
               return own.kind == finding.kind && own.line == finding.line;
             });
    });
    return other;
  } catch (const Error&) {
    return result;
  }
}

std::string describeBuild(const Plan& plan) {
  const CompiledKernel& kernel = *plan.kernel;
  if (!kernel.compiler) return {};
  std::string text = kernel.compilerName + "'s build";
  if (kernel.isSaved) text += ", as saved";
  const std::string& reason = plan.program().whyNotNvcc;
  if (!reason.empty() && kernel.compiler == CompilerKind::Nvrtc) text += ", since " + reason;
  return text;
}

}  // namespace warpdial
