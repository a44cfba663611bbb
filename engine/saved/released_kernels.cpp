#include "engine/saved/released_kernels.h"

#include "engine/base/resources.h"
#include "engine/experiment/json.h"
#include "engine/experiment/kernel_files.h"

namespace warpdial {
namespace {

Catalogue readReleasedKernels() {
  const std::string path = "resources/released_kernels.json";
  const Json json = parseJson(resource(path), path);
  const Field root(json, path);
  Catalogue all;
  for (const Field& kernel : root["kernels"].items()) {
    const std::string id = kernel["id"].text();
    KernelFiles files{{std::string(kManifestName), kernel["manifest"].json().dump()},
                      {id + ".cu", kernel["source"].text()},
                      {"grid.cuh", root["header"].text()}};
    all.push_back(std::make_shared<const Manifest>(manifestOf(std::move(files), id, path)));
  }
  return all;
}

/// Such a kernel is trusted as a built-in one is, so the texts are compared: a stranger could forge their hash.
bool isReleased(const Manifest& saved) {
  return std::ranges::any_of(releasedKernels(), [&](const auto& released) {
    return released->program.source == saved.program.source && released->program.headers == saved.program.headers &&
           behaveAlike(*released, saved);
  });
}

}  // namespace

const Catalogue& releasedKernels() {
  static const Catalogue kAll = readReleasedKernels();
  return kAll;
}

std::shared_ptr<const Manifest> recogniseKernel(std::shared_ptr<const Manifest> saved, const Catalogue& catalogue) {
  if (!saved->folderFiles()) return saved;
  const auto own = std::ranges::find_if(
      catalogue, [&](const auto& other) { return other->folderFiles() && behaveAlike(*other, *saved); });
  if (own != catalogue.end()) return *own;
  const auto present = findKernel(catalogue, saved->id);
  if (!present || !present->isBuiltIn() || !isReleased(*saved)) return saved;
  // It is compiled whole, as it was then. It stays isolated too, since a command can name it only by its saved file.
  const auto checked = std::make_shared<Manifest>(*saved);
  checked->program.builtIn = checked->program.keepsAllKernels = true;
  checked->origin = BuiltInKernel{.files = saved->folderFiles(), .reference = present->reference()};
  return checked;
}

}  // namespace warpdial
