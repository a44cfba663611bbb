#include "engine/code/architecture_choice.h"

#include <fmt/core.h>

#include "engine/base/text.h"

namespace warpdial {

std::string Architecture::option(std::string_view kind) const {
  return fmt::format("-arch={}_{}{}", kind, number, isSpecific ? "a" : "");
}

std::string Architecture::objectOption(std::string_view kind) const {
  if (!isSpecific) return option(kind);
  if (kind == "compute") return fmt::format("-gencode=arch=compute_{0}a,code=compute_{0}a", number);
  return fmt::format("-gencode=arch=compute_{0}a,code=[sm_{0}a,compute_{0}a]", number);
}

Architecture chooseArchitecture(const NvccArguments& arguments, int gpu, std::string_view nvccVersion) {
  Architecture chosen;
  for (const char* option : {"arch", "gencode"}) {
    for (const std::string& item : arguments.items(option)) {
      // The items of -gencode are such as "arch=compute_80" and "code=sm_86".
      if (item.starts_with("code=")) continue;
      const std::string digits = item.substr(item.find('_') + 1);
      const int64_t number = parseInteger(digits.substr(0, digits.find_first_not_of("0123456789"))).value_or(0);
      if (number > gpu) continue;
      chosen.number = std::max(chosen.number, static_cast<int>(number));
      if (number == gpu && item.ends_with('a')) chosen.isSpecific = true;
    }
  }
  if (chosen.number == 0) chosen.number = gpu;
  chosen.number = std::max(chosen.number, nvccVersion.starts_with("12.") ? 50 : 75);
  return chosen;
}

}  // namespace warpdial
