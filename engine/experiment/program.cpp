#include "engine/experiment/program.h"

#include <fmt/format.h>

namespace warpdial {

std::string Program::textHash() const {
  if (cubin) return cubin->hash;
  std::string text = source;
  for (const auto& [name, header] : headers) text.append(1, '\0').append(name).append(1, '\0').append(header);
  return contentHash(text);
}

std::string Program::buildHash() const {
  std::vector<std::string> parts{kernel, textHash(), context,
                                 fmt::format("{} {} {} {} {} {}", maxRegisters, flags.standard, flags.fastMath,
                                             flags.archSpecific, isolated, keepsAllKernels)};
  for (const auto& [name, value] : constants) parts.push_back(fmt::format("{}={}", name, value));
  for (const std::string& directory : includeDirectories) parts.push_back("-I" + directory);
  for (const auto& [name, value] : defines) parts.push_back(fmt::format("-D{}={}", name, value));
  return contentHash(join(parts, std::string_view("\0", 1)));
}

}  // namespace warpdial
