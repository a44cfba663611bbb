#include "engine/compile/built_ptx.h"

#include <fmt/core.h>

#include "engine/compile/nvrtc.h"
#include "engine/compile/signature.h"

namespace warpdial {
namespace {

constexpr std::string_view kHeaderPrefix = "warpdial-built-";

/// An experiment sets a program's kernel and `keepsAllKernels` for each step, so neither counts here.
std::string optionsHashOfWhole(const Program& program) {
  const Program whole{.defines = program.defines,
                      .maxRegisters = program.maxRegisters,
                      .constants = program.constants,
                      .flags = program.flags,
                      .keepsAllKernels = true};
  return whole.optionsHash();
}

}  // namespace

std::string builtFileName(const Program& program, const std::string& header) {
  if (header.empty()) return std::string(kMainFileName);
  return fmt::format("{}{}.h", kHeaderPrefix, std::distance(program.headers.begin(), program.headers.find(header)));
}

std::string headerNamedIn(std::string_view ptx, const Program& program) {
  const size_t at = ptx.rfind(kHeaderPrefix);
  if (at == std::string_view::npos) return {};
  const std::string_view rest = ptx.substr(at + kHeaderPrefix.size());
  const int64_t index = parseInteger(rest.substr(0, rest.find('.'))).value_or(-1);
  if (index < 0 || index >= std::ssize(program.headers)) return {};
  return std::next(program.headers.begin(), index)->first;
}

void addBuiltPtx(Program& program, SavedPtx ptx) {
  ptx.sourceHash = program.textHash();
  ptx.optionsHash = optionsHashOfWhole(program);
  program.savedPtx.push_back(std::move(ptx));
}

const SavedPtx* findBuiltPtx(const Program& program, int architecture) {
  if (program.savedPtx.empty() || program.hasDebugInfo) return nullptr;
  // Where NVRTC is asked for by name, nvcc's build is not what is wanted.
  const bool wantsNvcc = program.language == Language::Cuda && program.compiler == CompilerKind::Nvcc;
  if (!wantsNvcc && program.language != Language::Python) return nullptr;
  const std::string options = optionsHashOfWhole(program);
  for (const SavedPtx& ptx : program.savedPtx) {
    if (ptx.optionsHash != options || ptx.architecture > architecture) continue;
    ptx::Function entry;
    entry.name = ptx.entry;
    const bool isOfKernel = program.kernel == ptx.entry || program.kernel == kernelName(entry);
    if (isOfKernel && ptx.sourceHash == program.textHash()) return &ptx;
  }
  return nullptr;
}

}  // namespace warpdial
