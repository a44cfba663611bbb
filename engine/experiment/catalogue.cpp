#include "engine/experiment/catalogue.h"

#include "engine/base/error.h"
#include "engine/base/resources.h"
#include "engine/experiment/kernel_files.h"
#include "engine/experiment/lesson.h"
#include "engine/platform/files.h"
#include "engine/platform/system.h"

namespace warpdial {
namespace {

namespace fs = std::filesystem;

constexpr uint64_t kMostFolderBytes = 256 << 20;
constexpr size_t kMostFiles = 2000;
constexpr const char* kCommonHeader = "grid.cuh";

std::vector<fs::path> sortedEntries(const fs::path& folder) {
  std::vector<fs::path> paths;
  std::error_code error;
  for (fs::directory_iterator entry(folder, error); !error && entry != fs::end(entry); entry.increment(error)) {
    if (!entry->path().filename().string().starts_with('.')) paths.push_back(entry->path());
  }
  if (error) fail("cannot read the folder {}: {}", folder.string(), error.message());
  std::ranges::sort(paths);
  return paths;
}

bool isHeader(const fs::path& path) {
  return path.extension() == ".cuh" || path.extension() == ".h" || path.extension() == ".hpp";
}

class FolderReader {
 public:
  /// The headers beside the kernel's folder are shared by all kernels there.
  KernelFiles run(const fs::path& folder, const std::vector<fs::path>& neighbours) {
    readFolder(folder, "", 0);
    for (const fs::path& path : neighbours) {
      if (isHeader(path)) read(path, path.filename().string());
    }
    files_.try_emplace(kCommonHeader, resource("kernels/grid.cuh"));
    return std::move(files_);
  }

 private:
  void read(const fs::path& path, const std::string& name) {
    bytes_ += files_.try_emplace(name, readFile(path, kMostFolderBytes)).first->second.size();
    if (bytes_ > kMostFolderBytes || files_.size() > kMostFiles)
      fail("{} is over the limit of {} or {} files", path.parent_path().string(), formatBytes(kMostFolderBytes),
           grouped(kMostFiles));
  }

  void readFolder(const fs::path& folder, const std::string& prefix, int depth) {
    for (const fs::path& path : sortedEntries(folder)) {
      const std::string name = prefix + path.filename().string();
      const fs::path type = path.extension();
      std::error_code ignored;
      if (fs::is_directory(path, ignored) && depth < 3) readFolder(path, name + '/', depth + 1);
      if (fs::is_regular_file(path, ignored) &&
          (isHeader(path) || type == ".cu" || type == ".json" || type == ".md" || namesArrayFile(name)))
        read(path, name);
    }
  }

  KernelFiles files_;
  uint64_t bytes_ = 0;
};

bool holdsKernel(const fs::path& folder) {
  std::error_code ignored;
  return fs::exists(folder / kManifestName, ignored);
}

void addKernel(Catalogue& catalogue, const fs::path& folder, const std::vector<fs::path>& neighbours) {
  const auto manifest = std::make_shared<const Manifest>(
      manifestOf(FolderReader().run(folder, neighbours), folder.filename().string(), folder.string()));
  if (!manifest->steps.empty() || !manifest->places.empty())
    fail("{}: only a built-in kernel can have 'steps' or 'places'", folder.string());
  try {
    lessonLinks(*manifest);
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
    KernelFiles files{{kCommonHeader, std::string(resource("kernels/grid.cuh"))}};
    for (const Resource& file : allResources()) {
      if (file.path.starts_with(folder + '/')) files.emplace(file.path.substr(folder.size() + 1), file.contents);
    }
    Manifest manifest = manifestOf(std::move(files), std::string(kernel.id), folder);
    manifest.program.builtIn = true;
    manifest.program.isolated = false;
    manifest.origin = BuiltInKernel{.files = manifest.folderFiles(), .reference = *kernel.reference};
    catalogue.push_back(std::make_shared<const Manifest>(std::move(manifest)));
  }
  return catalogue;
}

std::vector<std::string> addKernelFolder(Catalogue& catalogue, const fs::path& folder) {
  fs::path whole = fs::absolute(folder).lexically_normal();
  if (!whole.has_filename()) whole = whole.parent_path();
  const std::vector<fs::path> entries = sortedEntries(whole);
  std::vector<fs::path> kernels{whole};
  if (!holdsKernel(whole)) kernels = entries;
  std::erase_if(kernels, std::not_fn(holdsKernel));
  if (kernels.empty())
    fail("{} holds no kernel: each needs a folder of its own, with a {}", folder.string(), kManifestName);
  std::vector<std::string> problems;
  for (const fs::path& kernel : kernels) {
    try {
      addKernel(catalogue, kernel, entries);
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
