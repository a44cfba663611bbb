#include "engine/experiment/course_folder.h"

#include "engine/base/error.h"
#include "engine/base/resources.h"
#include "engine/experiment/kernel_files.h"
#include "engine/platform/files.h"

namespace warpdial {
namespace {

namespace fs = std::filesystem;

constexpr uint64_t kMostFolderBytes = 256 << 20;
constexpr size_t kMostFiles = 2000;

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

bool holdsFile(const fs::path& folder, std::string_view name) {
  std::error_code ignored;
  return fs::exists(folder / name, ignored);
}

class FolderReader {
 public:
  KernelFiles run(const fs::path& folder, const std::vector<fs::path>& headers) {
    readFolder(folder, "", 0);
    for (const fs::path& path : headers) read(path, path.filename().string());
    files_.try_emplace(std::string(kCommonHeader), resource("kernels/grid.cuh"));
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
      // A kernel's files go into its saved experiments, and an exercise's solution must not go with them.
      if (fs::is_directory(path, ignored) && depth < 3 && !holdsFile(path, kExerciseName))
        readFolder(path, name + '/', depth + 1);
      if (fs::is_regular_file(path, ignored) &&
          (isHeader(path) || type == ".cu" || type == ".json" || type == ".md" || namesArrayFile(name)))
        read(path, name);
    }
  }

  KernelFiles files_;
  uint64_t bytes_ = 0;
};

}  // namespace

CourseFolder listCourseFolder(const fs::path& folder) {
  fs::path whole = fs::absolute(folder).lexically_normal();
  if (!whole.has_filename()) whole = whole.parent_path();
  const bool isKernel = holdsFile(whole, kManifestName);
  CourseFolder course;
  if (isKernel) course.kernels.push_back(whole);
  if (holdsFile(whole, kExerciseName)) course.exercises.push_back(whole);
  for (const fs::path& entry : sortedEntries(whole)) {
    std::error_code ignored;
    if (isHeader(entry)) course.headers.push_back(entry);
    if (!isKernel && holdsFile(entry, kManifestName)) course.kernels.push_back(entry);
    if (holdsFile(entry, kExerciseName)) course.exercises.push_back(entry);
    if (entry.filename() != "exercises" || !fs::is_directory(entry, ignored)) continue;
    std::ranges::copy_if(sortedEntries(entry), std::back_inserter(course.exercises),
                         [](const fs::path& inner) { return holdsFile(inner, kExerciseName); });
  }
  return course;
}

KernelFiles readCourseFolder(const fs::path& folder, const std::vector<fs::path>& headers) {
  return FolderReader().run(folder, headers);
}

}  // namespace warpdial
