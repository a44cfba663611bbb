#include "engine/experiment/program.h"

#include <fmt/format.h>

namespace warpdial {

std::string Program::textHash() const {
  if (cubin) return cubin->hash;
  std::string text = source;
  for (const auto& [name, header] : headers) text.append(1, '\0').append(name).append(1, '\0').append(header);
  return contentHash(text);
}

std::string Program::optionsHash() const {
  std::vector<std::string> parts{kernel, fmt::format("{} {} {} {} {}", maxRegisters, flags.standard, flags.fastMath,
                                                     flags.archSpecific, keepsAllKernels)};
  if (hasDebugInfo) parts.emplace_back("-G");
  for (const auto& [name, value] : constants) parts.push_back(fmt::format("{}={}", name, value));
  for (const auto& [name, value] : defines) parts.push_back(fmt::format("-D{}={}", name, value));
  return contentHash(join(parts, std::string_view("\0", 1)));
}

std::string Program::buildHash() const {
  const std::string options = optionsHash();
  std::vector<std::string> parts{options, textHash(), context,
                                 fmt::format("{} {}", isolated, kCompilerNames[compiler])};
  for (const std::string& directory : includeDirectories) parts.push_back("-I" + directory);
  for (const SavedPtx& ptx : savedPtx) {
    if (ptx.optionsHash == options)
      parts.insert(parts.end(),
                   {ptx.compiler, std::to_string(ptx.architecture), ptx.sourceHash, ptx.entry, ptx.text->hash});
  }
  return contentHash(join(parts, std::string_view("\0", 1)));
}

const SavedPtx* Program::findSavedPtx(CompilerKind kind, int architecture) const {
  if (savedPtx.empty() || language != Language::Cuda) return nullptr;
  const std::string options = optionsHash();
  for (const SavedPtx& ptx : savedPtx) {
    if (ptx.kind() == kind && ptx.architecture == architecture && ptx.optionsHash == options &&
        ptx.sourceHash == textHash())
      return &ptx;
  }
  return nullptr;
}

}  // namespace warpdial
