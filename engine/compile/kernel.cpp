#include "engine/compile/kernel.h"

#include "engine/base/bytes.h"
#include "engine/base/error.h"
#include "engine/compile/build.h"
#include "engine/compile/disk_cache.h"
#include "engine/compile/hoisted_loads.h"
#include "engine/compile/machine_code.h"
#include "engine/compile/precompiled.h"
#include "engine/compile/shim_headers.h"
#include "engine/compile/tools.h"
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
  std::vector<std::string> names;
  std::vector<size_t> matches;
  for (size_t i = 0; i < module.functions.size(); ++i) {
    const ptx::Function& function = module.functions[i];
    if (!function.isEntry) continue;
    if (function.name == loweredName || function.name == program.kernel) return i;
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

}  // namespace

NvrtcOutput buildInThisProcess(const Program& program, int architecture) {
  return build(program, architecture, /*careful=*/false);
}

NvrtcOutput compilerOutput(const Program& program, int architecture, const BuildFunction& build) {
  const std::string key = programKey(program, architecture);
  if (program.builtIn && !hasNvrtc()) return precompiledOutput(key);
  // Raise this number with every change to how a program is prepared for the compiler.
  constexpr std::string_view kPreparation = "9";
  const std::string cacheKey =
      contentHash(key + nvrtcInfo().version() + shimHeaders().front().text + std::string(kPreparation));
  if (auto cached = loadCached(cacheKey)) return std::move(*cached);
  NvrtcOutput output = build(program, architecture);
  storeCached(cacheKey, output);
  return output;
}

std::string programKey(const Program& program, int architecture) {
  return contentHash(std::to_string(architecture) + program.buildHash());
}

CompiledKernel compileKernel(const Program& program, int architecture, const BuildFunction& build) {
  CompiledKernel kernel;
  kernel.key = programKey(program, architecture);
  if (program.language == Language::Cubin) {
    kernel.name = kernel.entryName = program.kernel;
    kernel.cubin = program.cubin->bytes;
    return kernel;
  }
  const bool isPtx = program.language == Language::Ptx;
  const source::Unit unit(isPtx ? Program() : program, targetFor(architecture));
  // Kernels that are compiled together must get the very same output.
  Program toBuild = program;
  if (program.keepsAllKernels) toBuild.kernel.clear();
  NvrtcOutput output = compilerOutput(toBuild, architecture, build);
  const auto definitions = unit.kernelsNamed(program.kernel);
  uint16_t file = 0;
  if (!definitions.empty()) {
    file = definitions[0]->tokens.back().file;
    kernel.firstReturnAfterWork = firstReturnAfterWork(*definitions[0]);
  }
  kernel.namesNoDouble = source::namesNoDouble(unit, definitions);
  kernel.header = unit.text().files[file].path;
  kernel.cubin = std::move(output.cubin);
  kernel.ptx = std::move(output.ptx);
  std::string compiledAs(kMainFileName);
  if (file != 0) compiledAs = source::flatName(file);
  if (isPtx) compiledAs.clear();
  kernel.module = ptx::parse(kernel.ptx, compiledAs);
  kernel.entryIndex = selectEntry(kernel.module, program, output.loweredName);
  kernel.entryName = kernel.entry().name;
  if (!isPtx) relocateHoistedLoads(kernel.module.functions[kernel.entryIndex], unit.text().files[file].text);
  noteMachineAccesses(kernel.module, kernel.entryName, kernel.cubin, architecture);
  kernel.name = kernelName(kernel.entry());
  kernel.parameters = describeParameters(kernel.entry(), unit);
  kernel.arrays = declaredArrays(kernel.entry(), unit);
  const auto reached = kernel.module.reachableFrom(kernel.entryName);
  for (const ptx::Variable& variable : kernel.module.variables) {
    if (variable.space == ptx::StateSpace::Shared || variable.name.starts_with('$') || variable.name.starts_with("__"))
      continue;
    kernel.symbols.push_back({.ptxName = variable.name,
                              .layout = describeSymbol(variable, unit),
                              .isConstant = variable.space == ptx::StateSpace::Const,
                              .isUnset = variable.initial.empty() && reached.contains(variable.name)});
  }
  kernel.syncsGrid = reached.contains("%envreg1") || reached.contains("%envreg2");
  kernel.needsNvcc = output.log.starts_with(kByNvcc);
  kernel.resources = parseResources(output.log, kernel.entryName);
  return kernel;
}

}  // namespace warpdial
