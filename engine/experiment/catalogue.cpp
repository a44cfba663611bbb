#include "engine/experiment/catalogue.h"

#include "engine/base/error.h"
#include "engine/base/files.h"
#include "engine/base/resources.h"

namespace warpdial {

Catalogue loadCatalogue(std::span<const BuiltInKernel> kernels) {
  Catalogue catalogue;
  for (const BuiltInKernel& kernel : kernels) {
    const std::string path = fmt::format("kernels/{}/manifest.json", kernel.id);
    Manifest manifest = parseManifest(resource(path), path);
    manifest.program.fileName = fmt::format("{}.cu", kernel.id);
    manifest.program.source = resource(fmt::format("kernels/{0}/{0}.cu", kernel.id));
    if (manifest.program.source.find("grid.cuh") != std::string::npos)
      manifest.program.headers["grid.cuh"] = resource("kernels/grid.cuh");
    manifest.lesson = resource(fmt::format("kernels/{}/lesson.md", kernel.id));
    manifest.reference = *kernel.reference;
    catalogue.push_back(std::make_shared<const Manifest>(std::move(manifest)));
  }
  return catalogue;
}

std::shared_ptr<const Manifest> findKernel(const Catalogue& catalogue, std::string_view id) {
  for (const auto& manifest : catalogue) {
    if (manifest->id == id) return manifest;
  }
  return nullptr;
}

Manifest manifestOfFile(const std::filesystem::path& path) {
  Manifest manifest;
  manifest.program.source = decodeText(readFile(path, kMaxSourceBytes));
  if (manifest.program.source.find('\0') != std::string::npos) fail("{} is not a text file", path.string());
  manifest.id = decodeText(path.filename().string());
  manifest.title = manifest.id;
  manifest.program.fileName = manifest.id;
  manifest.program.includeDirectories = {std::filesystem::absolute(path).parent_path().string()};
  manifest.opensOn = "block.x";
  return manifest;
}

}  // namespace warpdial
