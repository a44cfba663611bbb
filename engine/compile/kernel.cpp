#include "engine/compile/kernel.h"

#include "engine/base/bytes.h"
#include "engine/base/error.h"
#include "engine/compile/build.h"
#include "engine/compile/built_ptx.h"
#include "engine/compile/debug_options.h"
#include "engine/compile/diagnostics.h"
#include "engine/compile/disk_cache.h"
#include "engine/compile/hoisted_loads.h"
#include "engine/compile/machine_code.h"
#include "engine/compile/nvcc.h"
#include "engine/compile/precompiled.h"
#include "engine/compile/shim_headers.h"
#include "engine/platform/system.h"
#include "engine/source/double_names.h"
#include "engine/source/kernel_extraction.h"

namespace warpdial {
namespace {

/// "k<1, true>" and the demangler's "k<1u, true>" are one.
std::string normalised(std::string_view name) {
  std::string text;
  for (const source::Token& token : source::tokenise(name)) {
    std::string_view word = token.text;
    if (token.kind == source::Token::Kind::Number) word = word.substr(0, word.find_first_of("uUlL"));
    text += word;
  }
  return text;
}

/// The line of the first `return` that follows another statement. A compiler may merge the store before such a return
/// with one after a barrier, and the threads that return then seem to go round the barrier.
int firstReturnAfterWork(const source::Declaration& kernel) {
  const source::Tokens body = kernel.body.value_or(source::Tokens());
  for (size_t at = 0; at < body.size(); ++at) {
    if (body[at] == "return" && body[at - 1].isOneOf({";", "}"})) return body[at].line;
  }
  return INT_MAX;
}

size_t selectEntry(const ptx::Module& module, const Program& program, const std::string& loweredName) {
  if (const ptx::Function* known = module.findFunction(loweredName); known != nullptr && known->isEntry)
    return known - module.functions.data();
  std::vector<std::string> names;
  std::vector<size_t> matches;
  for (size_t i = 0; i < module.functions.size(); ++i) {
    const ptx::Function& function = module.functions[i];
    if (!function.isEntry) continue;
    if (function.name == program.kernel) return i;
    const std::string& name = names.emplace_back(kernelName(function));
    const std::string& wanted = program.kernel;
    if (wanted.ends_with('>') && normalised(name) == normalised(wanted)) return i;
    if (wanted.empty() || name == wanted || name.ends_with("::" + wanted) || name.starts_with(wanted + '<') ||
        (wanted.ends_with('>') && name.substr(0, name.find('<')).ends_with(wanted.substr(0, wanted.find('<'))))) {
      matches.push_back(i);
    }
  }
  // Among overloads, the one that is defined first is chosen.
  const auto line = [&](size_t index) {
    const auto& instructions = module.functions[index].instructions;
    if (instructions.empty()) return 0;
    return instructions[0].line;
  };
  const auto alike = [&](size_t index) {
    return kernelName(module.functions[index]) == kernelName(module.functions[matches[0]]);
  };
  if (!matches.empty() && std::ranges::all_of(matches, alike)) return std::ranges::min(matches, {}, line);
  // Among the instances of a template that was named with no arguments, the first is chosen.
  const auto isInstance = [&](size_t index) {
    return kernelName(module.functions[index]).starts_with(program.kernel + '<');
  };
  if (!matches.empty() && program.language == Language::Cuda && std::ranges::all_of(matches, isInstance))
    return matches[0];
  constexpr std::string_view kTemplateHint = "name a template with its arguments, as in --kernel 'tiled<16>'";
  if (trim(program.source).empty()) fail("{} is empty", program.fileName);
  if (names.empty()) {
    std::string_view hint = kTemplateHint;
    if (program.source.find("template") == std::string::npos) hint = "if an #if hides one, set its macro with -D";
    if (program.source.find("__global__") == std::string::npos) hint = "open the file that defines one";
    fail("{} has no kernel (a __global__ function); {}", program.fileName, hint);
  }
  if (matches.empty()) {
    fail("{} has no kernel '{}'; it has {}; {}", program.fileName, program.kernel, join(names, ", "), kTemplateHint);
  }
  if (!program.kernel.empty()) {
    names.clear();
    for (const size_t match : matches) names.push_back(module.functions[match].name);
  }
  fail("{} has several kernels; choose one with --kernel: {}", program.fileName, join(names, ", "));
}

/// The number that stands just before `words`, or 0.
uint64_t numberBefore(std::string_view report, std::string_view words) {
  const size_t end = report.find(words);
  if (end == std::string_view::npos) return 0;
  const size_t start = report.find_last_not_of("0123456789", end - 1) + 1;
  return parseInteger(report.substr(start, end - start)).value_or(0);
}

KernelResources parseResources(std::string_view log, const std::string& entry) {
  const size_t start = log.find(fmt::format("entry function '{}'", entry));
  const size_t used = log.find(" registers", start);
  if (used == std::string_view::npos) fail("the compiler did not report the registers of {}", entry);
  const std::string_view report = log.substr(start, log.find('\n', used) - start);
  return {.registers = static_cast<int>(numberBefore(report, " registers")),
          .barriers = static_cast<int>(numberBefore(report, " barriers")),
          .staticSharedBytes = numberBefore(report, " bytes smem"),
          .stackBytes = numberBefore(report, " bytes stack frame"),
          .spillBytes = numberBefore(report, " bytes spill stores")};
}

/// Only ptxas runs, on the saved text. `build` takes a stranger's bytes to the runner.
NvrtcOutput assemble(const SavedPtx& saved, const Program& program, int architecture, const BuildFunction& build) {
  const Program assembly{.fileName = "the PTX saved with " + program.fileName,
                         .source = saved.text->bytes,
                         .maxRegisters = program.maxRegisters,
                         .language = Language::Ptx,
                         .isolated = true};
  NvrtcOutput output = compilerOutput(assembly, architecture, build);
  output.loweredName = saved.entry;
  return output;
}

/// The program's PTX and cubin, from a saved file or from a compiler. It notes in `kernel` whose they are.
NvrtcOutput obtainOutput(Program program, int architecture, const BuildFunction& build, CompiledKernel& kernel) {
  const SavedPtx* built = findBuiltPtx(program, architecture);
  // Kernels that are compiled together must get the very same output.
  if (program.keepsAllKernels) program.kernel.clear();
  if (program.language == Language::Ptx) return compilerOutput(program, architecture, build);
  const auto useSaved = [&](const SavedPtx& saved) {
    NvrtcOutput output = assemble(saved, program, architecture, build);
    if (program.language == Language::Cuda) kernel.compiler = saved.kind();
    kernel.compilerName = saved.compiler;
    kernel.isSaved = true;
    return output;
  };
  if (built != nullptr) return useSaved(*built);
  if (program.language == Language::Python)
    fail("only Triton can compile {}, and it has not done so for this text, these knobs and this GPU",
         program.fileName);
  const SavedPtx* byNvcc = program.findSavedPtx(CompilerKind::Nvcc, architecture);
  if (program.compiler == CompilerKind::Nvcc) {
    if (byNvcc != nullptr) return useSaved(*byNvcc);
    if (program.isolated) fail("{}", kNoSavedPtx);
  }
  // NVRTC makes its own PTX again, where this machine has no ptxas or too old a one.
  const SavedPtx* byNvrtc = program.findSavedPtx(CompilerKind::Nvrtc, architecture);
  try {
    if (byNvrtc != nullptr && program.compiler == CompilerKind::Nvrtc) return useSaved(*byNvrtc);
  } catch (const Error&) {
    if (!hasNvrtc()) throw;
  }
  NvrtcOutput output;
  try {
    output = compilerOutput(program, architecture, build);
    // With no kernel in it, NVRTC's output is that of a template which only the host code instantiates.
    if (byNvcc != nullptr && output.ptx.find(".entry") == std::string::npos) return useSaved(*byNvcc);
  } catch (const CompileError&) {
    if (byNvcc == nullptr) throw;
    return useSaved(*byNvcc);
  }
  kernel.compiler = CompilerKind::Nvrtc;
  kernel.compilerName = "NVRTC";
  // A catalogue kernel may have been compiled with Warpdial itself, by another version.
  if (!program.builtIn) kernel.compilerName += ' ' + nvrtcInfo().version();
  if (auto nvcc = nvccNamedIn(output.log)) {
    kernel.compiler = CompilerKind::Nvcc;
    kernel.compilerName = std::move(*nvcc);
  }
  return output;
}

/// A kernel may be chosen by its mangled name.
std::string plainKernelName(const Program& program) {
  if (demangle(program.kernel) == program.kernel) return program.kernel;
  ptx::Function entry;
  entry.name = program.kernel;
  return kernelName(entry);
}

/// The file that a kernel's lines are in.
struct LinesFile {
  std::string header{};      ///< Empty for the program's own source.
  std::string compiledAs{};  ///< Its name in the PTX.
  std::string_view text{};
};

LinesFile fileOfLines(const Program& program, int architecture, std::string_view ptx, const source::Unit& unit,
                      const std::vector<const source::Declaration*>& definitions) {
  LinesFile file{.header = headerNamedIn(ptx, program), .text = program.source};
  file.compiledAs = builtFileName(program, file.header);
  if (!file.header.empty()) {
    file.text = program.headers.at(file.header);
  } else if (!definitions.empty() && definitions[0]->tokens.back().file != 0 &&
             findBuiltPtx(program, architecture) == nullptr) {
    const uint16_t index = definitions[0]->tokens.back().file;
    file.header = unit.text().files[index].path;
    file.compiledAs = source::flatName(index);
    file.text = unit.text().files[index].text;
  }
  return file;
}

}  // namespace

NvrtcOutput buildInThisProcess(const Program& program, int architecture) {
  return build(program, architecture, /*careful=*/false);
}

NvrtcOutput compilerOutput(const Program& program, int architecture, const BuildFunction& build) {
  const std::string key = programKey(program, architecture);
  if (program.builtIn && !hasNvrtc()) return precompiledOutput(key);
  // Raise this number with every change to how a program is prepared for the compiler.
  constexpr std::string_view kPreparation = "10";
  std::string compilers = nvrtcInfo().version();
  if (program.compiler == CompilerKind::Nvcc) compilers += findNvcc().identity;
  if (program.hasDebugInfo) compilers += kSkipAllPasses;
  const std::string cacheKey = contentHash(key + compilers + shimHeaders().front().text + std::string(kPreparation));
  if (auto cached = loadCached(cacheKey)) return std::move(*cached);
  NvrtcOutput output = build(program, architecture);
  storeCached(cacheKey, output);
  return output;
}

std::string programKey(const Program& program, int architecture) {
  std::string text = std::to_string(architecture) + program.buildHash();
  if (const SavedPtx* built = findBuiltPtx(program, architecture)) text += built->entry + built->text->hash;
  return contentHash(text);
}

CompiledKernel compileKernel(const Program& program, int architecture, const BuildFunction& build) {
  CompiledKernel kernel;
  kernel.key = programKey(program, architecture);
  if (program.language == Language::Cubin) {
    kernel.name = kernel.entryName = program.kernel;
    kernel.cubin = program.cubin->bytes;
    return kernel;
  }
  const bool isCuda = program.language == Language::Cuda;
  NvrtcOutput output = obtainOutput(program, architecture, build, kernel);
  kernel.needsNvcc = program.compiler == CompilerKind::Nvrtc && kernel.compiler == CompilerKind::Nvcc;
  // The source is read with the macros of the compiler that did build it.
  Program built;
  if (isCuda) built = program;
  built.compiler = kernel.compiler.value_or(CompilerKind::Nvrtc);
  const source::Unit unit(std::move(built), targetFor(architecture));
  const auto definitions = unit.kernelsNamed(plainKernelName(program));
  if (!definitions.empty()) kernel.firstReturnAfterWork = firstReturnAfterWork(*definitions[0]);
  kernel.namesNoDouble = source::namesNoDouble(unit, definitions);
  const LinesFile file = fileOfLines(program, architecture, output.ptx, unit, definitions);
  kernel.header = file.header;
  kernel.cubin = std::move(output.cubin);
  kernel.ptx = std::move(output.ptx);
  // ptxas is given no stranger's paths, but those of a file of PTX are shown as text.
  if (program.language == Language::Ptx)
    kernel.module = ptx::parse(program.source, {});
  else
    kernel.module = ptx::parse(kernel.ptx, file.compiledAs);
  kernel.entryIndex = selectEntry(kernel.module, program, output.loweredName);
  kernel.entryName = kernel.entry().name;
  if (!program.hasDebugInfo) {
    if (isCuda) relocateHoistedLoads(kernel.module.functions[kernel.entryIndex], file.text);
    noteMachineAccesses(kernel.module, kernel.entryName, kernel.cubin, architecture);
    kernel.resources = parseResources(output.log, kernel.entryName);
  }
  kernel.name = kernelName(kernel.entry());
  kernel.parameters = describeParameters(kernel.entry(), unit);
  kernel.arrays = declaredArrays(kernel.entry(), unit);
  const auto reached = kernel.module.reachableFrom(kernel.entryName);
  for (const ptx::Variable& variable : kernel.module.variables) {
    if (variable.space == ptx::StateSpace::Shared || variable.name.starts_with('$') ||
        demangle(variable.name).starts_with("__"))
      continue;
    kernel.symbols.push_back({.ptxName = variable.name,
                              .layout = describeSymbol(variable, unit),
                              .isConstant = variable.space == ptx::StateSpace::Const,
                              .isUnset = variable.initial.empty() && reached.contains(variable.name)});
  }
  kernel.syncsGrid = reached.contains("%envreg1") || reached.contains("%envreg2");
  return kernel;
}

}  // namespace warpdial
