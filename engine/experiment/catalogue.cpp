#include "engine/experiment/catalogue.h"

#include "engine/base/error.h"
#include "engine/base/resources.h"
#include "engine/experiment/course_folder.h"
#include "engine/experiment/kernel_files.h"
#include "engine/experiment/lesson.h"
#include "engine/experiment/predictions.h"
#include "engine/platform/system.h"

namespace warpdial {
namespace {

namespace fs = std::filesystem;

/// Adds the headers beside the built-in kernels' folders that these files include, directly or not.
void addSharedHeaders(KernelFiles& files) {
  for (const Resource& header : allResources()) {
    const std::string_view name = header.path.substr(header.path.find('/') + 1);
    if (!header.path.starts_with("kernels/") || name.find('/') != std::string_view::npos || files.contains(name))
      continue;
    if (std::ranges::none_of(files, [&](const auto& file) { return file.second.find(name) != std::string::npos; }))
      continue;
    files.emplace(name, header.contents);
    addSharedHeaders(files);
  }
}

void addKernel(Catalogue& catalogue, const fs::path& folder, const std::vector<fs::path>& headers) {
  const auto manifest = std::make_shared<const Manifest>(
      manifestOf(readCourseFolder(folder, headers), folder.filename().string(), folder.string()));
  try {
    lessonLinks(*manifest);
    checkPredictions(*manifest);
  } catch (const Error& error) {
    fail("{}: {}", (folder / "lesson.md").string(), error.what());
  }
  const auto known = findKernel(catalogue, manifest->id);
  if (known && !behaveAlike(*known, *manifest))
    fail("{}: the catalogue already has a kernel '{}'. Give this one another id", folder.string(), manifest->id);
  if (!known) catalogue.push_back(manifest);
}

}  // namespace

Catalogue loadCatalogue(std::span<const LinkedKernel> kernels) {
  Catalogue catalogue;
  for (const LinkedKernel& kernel : kernels) {
    const std::string folder = fmt::format("kernels/{}", kernel.id);
    KernelFiles files{{std::string(kCommonHeader), std::string(resource("kernels/grid.cuh"))}};
    for (const Resource& file : allResources()) {
      if (file.path.starts_with(folder + '/')) files.emplace(file.path.substr(folder.size() + 1), file.contents);
    }
    addSharedHeaders(files);
    Manifest manifest = manifestOf(std::move(files), std::string(kernel.id), folder);
    manifest.program.builtIn = true;
    manifest.program.isolated = false;
    manifest.origin = BuiltInKernel{.files = manifest.folderFiles(), .reference = *kernel.reference};
    catalogue.push_back(std::make_shared<const Manifest>(std::move(manifest)));
  }
  return catalogue;
}

std::vector<std::string> addKernelFolder(Catalogue& catalogue, const fs::path& folder) {
  const CourseFolder course = listCourseFolder(folder);
  if (course.kernels.empty() && course.exercises.empty())
    fail("{} holds no kernel and no exercise: each needs a folder of its own, with a {} or an {}", folder.string(),
         kManifestName, kExerciseName);
  std::vector<std::string> problems;
  for (const fs::path& kernel : course.kernels) {
    try {
      addKernel(catalogue, kernel, course.headers);
    } catch (const Error& error) {
      problems.emplace_back(error.what());
    }
  }
  return problems;
}

std::vector<fs::path> standingKernelFolders() {
  std::vector<fs::path> folders = foldersIn("WARPDIAL_KERNELS");
  std::error_code error;
  if (const auto data = dataDirectory(); data && !fs::is_empty(*data / "kernels", error) && !error)
    folders.push_back(*data / "kernels");
  return folders;
}

std::shared_ptr<const Manifest> findKernel(const Catalogue& catalogue, std::string_view id) {
  for (const auto& manifest : catalogue) {
    if (manifest->id == id) return manifest;
  }
  return nullptr;
}

}  // namespace warpdial
