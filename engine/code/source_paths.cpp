#include "engine/code/source_paths.h"

#include "engine/platform/cuda_folders.h"

namespace warpdial {
namespace {

namespace fs = std::filesystem;

std::vector<std::string> systemFolders() {
  std::vector<std::string> folders{"/usr/include/", "/usr/lib/", "/usr/lib64/", "/lib/", "/lib64/"};
  for (const NvrtcInstall& install : findNvrtcInstalls()) {
    for (const fs::path& folder : install.includes) folders.push_back(folder.string() + '/');
  }
  return folders;
}

}  // namespace

std::string wholePath(const fs::path& path) { return (fs::current_path() / path).lexically_normal().string(); }

std::string pathAsTyped(const fs::path& path) {
  std::string whole = wholePath(path);
  const std::string here = (fs::current_path() / "").string();
  if (here.size() > 1 && whole.starts_with(here)) whole.erase(0, here.size());
  return whole;
}

bool isSystemPath(const fs::path& path) {
  static const std::vector<std::string> kFolders = systemFolders();
  // The program may have been built with a toolkit that is not installed here.
  constexpr std::array kMarks{"-linux/include/", "/nvidia/cu13/include/", "/include/cccl/", "/include/c++/"};
  std::error_code ignored;
  const std::string real = fs::weakly_canonical(path, ignored).string() + '/';
  return std::ranges::any_of(kFolders, [&](const std::string& folder) { return real.starts_with(folder); }) ||
         std::ranges::any_of(kMarks, [&](const char* mark) { return real.find(mark) != std::string::npos; });
}

}  // namespace warpdial
