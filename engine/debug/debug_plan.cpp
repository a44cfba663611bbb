#include "engine/debug/debug_plan.h"

#include "engine/base/error.h"
#include "engine/compile/binding.h"
#include "engine/compile/diagnostics.h"
#include "engine/plan/compiler.h"
#include "engine/plan/recorded_arguments.h"

namespace warpdial::debug {
namespace {

bool isRecorded(const Plan& plan) {
  return plan.manifest && plan.manifest->isFile() && plan.manifest->file().request.recorded;
}

bool asksWhichCompiler(const Program& program) {
  const auto asks = [](const std::string& text) {
    return text.find("__CUDACC_RTC__") != std::string::npos || text.find("__NVCC__") != std::string::npos;
  };
  return asks(program.source) ||
         std::ranges::any_of(program.headers, [&](const auto& header) { return asks(header.second); });
}

/// NVRTC is many times quicker, and with nothing optimised the two compilers compute the same.
std::vector<CompilerKind> compilersToTry(const Plan& plan) {
  if (plan.kernel->compiler != CompilerKind::Nvcc || plan.program().isolated) return {CompilerKind::Nvrtc};
  if (plan.kernel->needsNvcc || asksWhichCompiler(plan.program())) return {CompilerKind::Nvcc, CompilerKind::Nvrtc};
  return {CompilerKind::Nvrtc, CompilerKind::Nvcc};
}

bool takesSameArguments(const CompiledKernel& one, const CompiledKernel& other) {
  return std::ranges::equal(one.parameters, other.parameters, [](const Parameter& a, const Parameter& b) {
    return a.offset == b.offset && a.bytes == b.bytes;
  });
}

/// Launches of one module share its variables, and so must be of one build. Where it has none, the launches before the
/// shown one keep their quicker build.
void separateShownModule(Plan& plan) {
  Experiment& experiment = plan.experiment;
  const size_t module = experiment.shown().module;
  size_t launches = 0;
  for (size_t i = 0; i < experiment.steps.size(); ++i) {
    const auto* step = std::get_if<LaunchStep>(&experiment.steps[i]);
    if (step == nullptr || step->module != module) continue;
    if (!plan.kernels[i]->symbols.empty() || !plan.kernels[i]->module.pointedToFunctions().empty()) return;
    ++launches;
  }
  if (launches == 1) return;
  experiment.shown().module = experiment.modules.size();
  experiment.modules.push_back(Program(experiment.modules[module]));
}

Plan withDebugBuild(Plan plan, CompilerKind kind, Compiler& compiler, const std::stop_token& stop) {
  separateShownModule(plan);
  Experiment& experiment = plan.experiment;
  const size_t module = experiment.shown().module;
  Program& program = experiment.modules[module];
  program.hasDebugInfo = true;
  program.compiler = kind;
  program.savedPtx.clear();
  for (size_t i = 0; i < experiment.steps.size(); ++i) {
    const auto* step = std::get_if<LaunchStep>(&experiment.steps[i]);
    if (step == nullptr || step->module != module) continue;
    const CompiledKernel& usual = *plan.kernels[i];
    auto kernel = std::make_shared<CompiledKernel>(
        *compiler.get(isRecorded(plan) ? program : experiment.programFor(*step), plan.profile.compiledFor(), stop));
    if (kernel->name != usual.name || !takesSameArguments(*kernel, usual))
      fail("it is {}, where {} was wanted", describeSignature(*kernel), describeSignature(usual));
    kernel->resources = usual.resources;
    // Nothing takes its local arrays into registers.
    kernel->resources.stackBytes = std::max<uint64_t>(usual.resources.stackBytes, 1);
    if (experiment.modules.size() == 1) matchVariables(experiment.buffers, *kernel);
    bindLaunch(experiment, *step, *kernel);
    plan.kernels[i] = std::move(kernel);
  }
  plan.kernel = plan.kernels[experiment.shownStep];
  return plan;
}

std::string whyNotToBuild(const Plan& plan) {
  const Program& program = plan.program();
  if (program.language == Language::Python) return "Triton does not say where it keeps a kernel's variables.";
  if (program.language != Language::Cuda)
    return "This PTX does not say where its variables are. Open its source, or build it with nvcc -G -ptx.";
  if (isRecorded(plan) && !plan.kernel->module.pointedToFunctions().empty())
    return "The launch's data may hold the addresses of functions, which would differ in a debug build.";
  return {};
}

}  // namespace

DebugPlan makeDebugPlan(const Plan& plan, Compiler& compiler, const std::stop_token& stop) {
  if (plan.program().language == Language::Ptx && plan.kernel->ptx.find(".debug_info") != std::string::npos)
    return {.plan = plan};
  std::string reason = whyNotToBuild(plan);
  if (!reason.empty()) return {.plan = plan, .whyNoVariables = reason};
  for (const CompilerKind kind : compilersToTry(plan)) {
    try {
      Plan rebuilt = withDebugBuild(plan, kind, compiler, stop);
      return {.plan = std::move(rebuilt)};
    } catch (const Error& error) {
      if (reason.empty()) reason = "The debug build, which has the variables, failed: " + firstProblemIn(error.what());
    }
  }
  return {.plan = plan, .whyNoVariables = reason};
}

}  // namespace warpdial::debug
