#include "engine/experiment/catalogue.h"

#include "engine/base/error.h"

#include "engine/base/resources.h"

namespace warpdial {

Catalogue loadCatalogue(std::span<const BuiltInKernel> kernels) {
  Catalogue catalogue;
  for (const BuiltInKernel& kernel : kernels) {
    const std::string path = fmt::format("kernels/{}/manifest.json", kernel.id);
    Manifest manifest = parseManifest(resource(path), path);
    manifest.program.fileName = fmt::format("{}.cu", kernel.id);
    manifest.program.builtIn = true;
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

}  // namespace warpdial
