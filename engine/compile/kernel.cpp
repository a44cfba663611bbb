#include "engine/compile/kernel.h"

#include <regex>

#include "engine/base/error.h"
#include "engine/base/files.h"
#include "engine/compile/disk_cache.h"
#include "engine/compile/hoisted_loads.h"
#include "engine/compile/stand_ins.h"

namespace warpdial {
namespace {

size_t selectEntry(const ptx::Module& module, const Program& program, const std::string& loweredName) {
  std::vector<std::string> names;
  std::vector<size_t> matches;
  for (size_t i = 0; i < module.functions.size(); ++i) {
    const ptx::Function& function = module.functions[i];
    if (!function.isEntry) continue;
    if (function.name == loweredName || function.name == program.kernel) return i;
    const std::string& name = names.emplace_back(kernelName(function));
    const std::string& wanted = program.kernel;
    if (wanted.empty() || name == wanted || name.ends_with("::" + wanted) || name.starts_with(wanted + '<')) {
      matches.push_back(i);
    }
  }
  if (matches.size() == 1) return matches[0];
  constexpr std::string_view kTemplateHint = "name a template with its arguments, as in --kernel 'tiled<16>'";
  if (names.empty()) fail("{} has no kernel (a __global__ function); {}", program.fileName, kTemplateHint);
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
  return {static_cast<int>(numberBefore(report, " registers")), static_cast<int>(numberBefore(report, " barriers")),
          numberBefore(report, " bytes smem"), numberBefore(report, " bytes stack frame"),
          numberBefore(report, " bytes spill stores")};
}

}  // namespace

std::string programKey(const Program& program, int architecture) {
  std::vector<std::string> parts{std::to_string(architecture), program.kernel, program.textHash(),
                                 std::to_string(program.maxRegisters)};
  for (const std::string& directory : program.includeDirectories) parts.push_back("-I" + directory);
  for (const auto& [name, value] : program.defines) parts.push_back(fmt::format("-D{}={}", name, value));
  return contentHash(join(parts, std::string_view("\0", 1)));
}

CompiledKernel compileKernel(const Program& program, int architecture) {
  CompiledKernel kernel;
  kernel.key = programKey(program, architecture);

  // An included file can change while the key stays the same.
  const bool cacheable = program.includeDirectories.empty() ||
                         !std::regex_search(program.source, std::regex(R"(#[ \t]*include|__has_include)"));
  const std::string cacheKey = contentHash(kernel.key + nvrtcInfo().version() + standInHeaders().front().text);
  auto output = cacheable ? loadCached(cacheKey) : std::nullopt;
  if (!output) {
    output = runNvrtc(program, architecture);
    if (cacheable) storeCached(cacheKey, *output);
  }

  kernel.cubin = std::move(output->cubin);
  kernel.module = ptx::parse(output->ptx, kMainFileName);
  kernel.entryIndex = selectEntry(kernel.module, program, output->loweredName);
  relocateHoistedLoads(kernel.module.functions[kernel.entryIndex], program.source);
  kernel.name = kernelName(kernel.entry());
  kernel.parameters = describeParameters(kernel.entry(), program.source);
  kernel.resources = parseResources(output->log, kernel.entry().name);
  return kernel;
}

}  // namespace warpdial
