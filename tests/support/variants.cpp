// The settings at which each catalogue kernel is checked against its reference.
#include "engine/experiment/json.h"
#include "engine/platform/files.h"
#include "kernels/catalogue.h"
#include "tests/support/support.h"

namespace warpdial::testing {

Strings kernelIds() {
  Strings ids;
  for (const auto& manifest : builtInCatalogue()) ids.push_back(manifest->id);
  return ids;
}

std::vector<Strings> variantsOf(std::string_view id) {
  const std::string path = dataPath(fmt::format("kernels/{}.json", id));
  if (!std::filesystem::exists(path)) return {};
  return parseJson(readFile(path, 1 << 20), path).at("variants").get<std::vector<Strings>>();
}

std::vector<std::pair<std::string, Strings>> kernelVariants() {
  std::vector<std::pair<std::string, Strings>> variants;
  for (const std::string& id : kernelIds()) {
    for (Strings& knobs : variantsOf(id)) variants.emplace_back(id, std::move(knobs));
  }
  return variants;
}

}  // namespace warpdial::testing
