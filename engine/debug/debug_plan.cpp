#include "engine/debug/debug_plan.h"

#include "engine/base/error.h"
#include "engine/compile/binding.h"
#include "engine/compile/diagnostics.h"
#include "engine/debug/dwarf_reader.h"
#include "engine/debug/plain_variables.h"
#include "engine/debug/static_markers.h"
#include "engine/debug/variable_tracking.h"
#include "engine/plan/compiler.h"
#include "engine/plan/recorded_arguments.h"
#include "engine/source/preprocessor.h"
#include "engine/source/unit.h"

namespace warpdial::debug {
namespace {

bool isRecorded(const Plan& plan) {
  return plan.manifest && plan.manifest->isFile() && plan.manifest->file().request.recorded;
}

struct DebugBuild {
  CompilerKind compiler = CompilerKind::Nvrtc;
  int architecture = 0;
};

/// Whether the program's own conditions, such as those on __CUDA_ARCH__, choose the same code for both.
bool haveSameSource(Program program, DebugBuild one, DebugBuild other) {
  const auto textFor = [&](DebugBuild build) {
    program.compiler = build.compiler;
    source::Preprocessed text;
    source::preprocess(program, targetFor(build.architecture), text);
    std::string spelled;
    for (const source::Token& token : text.tokens) spelled.append(token.text).append(" ");
    return spelled;
  };
  return textFor(one) == textFor(other);
}

/// NVRTC says nothing of the variables that a macro declares, so it would have none of such a kernel's.
bool hasKernelFromMacro(const Program& program, int architecture) {
  const source::Unit unit(program, targetFor(architecture));
  return std::ranges::any_of(unit.kernels(), [](const source::Declaration* kernel) {
    return kernel->body && kernel->body->size() > 1 && (*kernel->body)[0].from == kernel->body->back().from;
  });
}

std::vector<DebugBuild> buildsToTry(const Plan& plan) {
  // For later GPUs the compiler cannot be kept from moving variables into registers, where it loses some of them.
  constexpr int kLastWithAllVariables = 90;
  const Program& program = plan.program();
  const int own = plan.profile.compiledFor();
  std::vector<int> architectures{own};
  if (own > kLastWithAllVariables && !program.flags.archSpecific &&
      haveSameSource(program, {.architecture = own}, {.architecture = kLastWithAllVariables}))
    architectures.insert(architectures.begin(), kLastWithAllVariables);
  // NVRTC is many times quicker, and with nothing optimised the two compilers compute the same.
  std::vector<CompilerKind> compilers{CompilerKind::Nvrtc};
  if (plan.kernel->compiler == CompilerKind::Nvcc && !program.isolated) {
    const bool prefersNvcc =
        plan.kernel->needsNvcc || hasKernelFromMacro(program, own) ||
        !haveSameSource(program, {.architecture = own}, {.compiler = CompilerKind::Nvcc, .architecture = own});
    compilers.insert(prefersNvcc ? compilers.begin() : compilers.end(), CompilerKind::Nvcc);
  }
  std::vector<DebugBuild> builds;
  for (const int architecture : architectures) {
    for (const CompilerKind compiler : compilers)
      builds.push_back({.compiler = compiler, .architecture = architecture});
  }
  return builds;
}

bool isSetByLaunch(const Symbol& symbol, const Experiment& experiment) {
  const std::string& name = symbol.layout.name;
  const auto namesIt = [&](const Argument& argument) {
    return argument.name == name || argument.name.starts_with(name + '.');
  };
  const auto hasArgument = [&](const Step& step) {
    const auto* launch = std::get_if<LaunchStep>(&step);
    return launch != nullptr && std::ranges::any_of(launch->namedArguments(), namesIt);
  };
  const auto isItsBuffer = [&](const Buffer& buffer) {
    return buffer.place == Place::Variable && ptx::plainName(buffer.name) == ptx::plainName(symbol.ptxName);
  };
  return std::ranges::any_of(experiment.steps, hasArgument) || std::ranges::any_of(experiment.buffers, isItsBuffer);
}

/// A debug build keeps every constant of every header, which for CUDA's own is thousands. Each would be a buffer.
void dropUnused(CompiledKernel& kernel, const Experiment& experiment, ptx::DebugInfo& info) {
  std::set<std::string> used;
  for (const ptx::Function& function : kernel.module.functions) {
    if (function.isEntry) used.merge(kernel.module.reachableFrom(function.name));
  }
  for (const Symbol& symbol : kernel.symbols) {
    if (isSetByLaunch(symbol, experiment)) used.merge(kernel.module.reachableFrom(symbol.ptxName));
  }
  std::erase_if(kernel.symbols, [&](const Symbol& symbol) { return !used.contains(symbol.ptxName); });
  std::erase_if(kernel.module.variables, [&](const ptx::Variable& one) { return !used.contains(one.name); });
  std::erase_if(kernel.module.functions, [&](const ptx::Function& one) { return !used.contains(one.name); });
  kernel.entryIndex = kernel.module.findFunction(kernel.entryName) - kernel.module.functions.data();

  const std::set<std::string> own = kernel.module.reachableFrom(kernel.entryName);
  std::erase_if(info.functions, [&](const auto& function) { return !own.contains(function.first); });
  std::erase_if(info.globals,
                [&](const ptx::SourceVariable& one) { return one.isShared && !own.contains(one.storage.name); });
}

std::shared_ptr<const CompiledKernel> withVariables(const CompiledKernel& built, const CompiledKernel& usual,
                                                    const Experiment& experiment) {
  auto kernel = std::make_shared<CompiledKernel>(built);
  const auto info = readDebugInfo(kernel->ptx, kernel->module, kernel->entryName);
  dropUnused(*kernel, experiment, *info);
  resolveStaticMarkers(kernel->module, *info);
  addUndescribedVariables(*kernel, *info);
  trackVariables(kernel->module, *info);
  kernel->debugInfo = info;
  kernel->key += " with variables";
  kernel->resources = usual.resources;
  // Nothing takes its local arrays into registers.
  kernel->resources.stackBytes = std::max<uint64_t>(usual.resources.stackBytes, 1);
  return kernel;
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
  Program copy = experiment.modules[module];
  experiment.modules.push_back(std::move(copy));
}

std::shared_ptr<const CompiledKernel> compileMarked(const Program& program, int architecture, Compiler& compiler,
                                                    const std::stop_token& stop) {
  const Program marked = withStaticMarkers(program, targetFor(architecture));
  try {
    return compiler.get(marked, architecture, stop);
  } catch (const CompileError&) {
    // A declaration may have been misread. Its variable then has the type that the source alone shows.
    if (marked.textHash() == program.textHash()) throw;
    return compiler.get(program, architecture, stop);
  }
}

Plan withDebugBuild(Plan plan, DebugBuild build, Compiler& compiler, const std::stop_token& stop) {
  separateShownModule(plan);
  Experiment& experiment = plan.experiment;
  const size_t module = experiment.shown().module;
  Program& program = experiment.modules[module];
  program.hasDebugInfo = true;
  program.compiler = build.compiler;
  program.savedPtx.clear();
  for (size_t i = 0; i < experiment.steps.size(); ++i) {
    const auto* step = std::get_if<LaunchStep>(&experiment.steps[i]);
    if (step == nullptr || step->module != module) continue;
    const CompiledKernel& usual = *plan.kernels[i];
    const auto built =
        compileMarked(isRecorded(plan) ? program : experiment.programFor(*step), build.architecture, compiler, stop);
    if (built->name != usual.name || !takesSameArguments(*built, usual))
      fail("it is {}, where {} was wanted", describeSignature(*built), describeSignature(usual));
    auto kernel = withVariables(*built, usual, experiment);
    if (experiment.modules.size() == 1) matchVariables(experiment.buffers, *kernel);
    bindLaunch(experiment, *step, *kernel);
    plan.kernels[i] = std::move(kernel);
  }
  plan.kernel = plan.kernels[experiment.shownStep];
  return plan;
}

/// PTX that was built with -G says where its variables are.
DebugPlan withOwnVariables(Plan plan) {
  try {
    plan.kernels[plan.experiment.shownStep] = plan.kernel = withVariables(*plan.kernel, *plan.kernel, plan.experiment);
    return {.plan = std::move(plan)};
  } catch (const Error&) {
    return {.plan = std::move(plan),
            .whyNoVariables =
                "This PTX does not say where its variables are. Open its source, or build it with nvcc -G -ptx."};
  }
}

std::string whyNotToBuild(const Plan& plan) {
  const Program& program = plan.program();
  if (program.language == Language::Python) return "Triton does not say where it keeps a kernel's variables.";
  if (isRecorded(plan) && !plan.kernel->module.pointedToFunctions().empty())
    return "The launch's data may hold the addresses of functions, which would differ in a debug build.";
  return {};
}

}  // namespace

DebugPlan makeDebugPlan(const Plan& plan, Compiler& compiler, const std::stop_token& stop) {
  if (plan.program().language == Language::Ptx) return withOwnVariables(plan);
  std::string reason = whyNotToBuild(plan);
  if (!reason.empty()) return {.plan = plan, .whyNoVariables = reason};
  for (const DebugBuild build : buildsToTry(plan)) {
    try {
      Plan rebuilt = withDebugBuild(plan, build, compiler, stop);
      return {.plan = std::move(rebuilt)};
    } catch (const Error& error) {
      if (reason.empty()) reason = "The debug build, which has the variables, failed: " + firstProblemIn(error.what());
    }
  }
  return {.plan = plan, .whyNoVariables = reason};
}

}  // namespace warpdial::debug
