#include "engine/source/headers.h"

#include "engine/base/encoding.h"
#include "engine/base/error.h"
#include "engine/platform/files.h"
#include "engine/source/kernel_extraction.h"
#include "engine/source/project.h"
#include "engine/source/torch_headers.h"

namespace warpdial::source {
namespace {

namespace fs = std::filesystem;

constexpr uint64_t kMaxHeaderBytes = 32 << 20;
constexpr size_t kMostEntriesSearched = 30'000;

/// The files of a project, by name. They are listed on first use.
class ProjectIndex {
 public:
  explicit ProjectIndex(const fs::path& folder) : folders_(projectFolders(folder)) {}

  /// The folder in which the include is found, nearest to the source first.
  std::optional<fs::path> folderOf(const std::string& name) {
    for (const fs::path& folder : folders_) {
      for (const char* below : {"", "include", "inc", "common", "Common", "src"}) {
        if (isFile(folder / below / name)) return folder / below;
      }
    }
    if (folders_.size() < 2) return std::nullopt;
    if (!std::exchange(listed_, true)) list();
    const auto [first, last] = files_.equal_range(fs::path(name).filename().string());
    for (const fs::path& folder : folders_) {
      for (auto entry = first; entry != last; ++entry) {
        const std::string& path = entry->second;
        if (path.starts_with(folder.string()) && path.ends_with('/' + name))
          return path.substr(0, path.size() - name.size());
      }
    }
    return std::nullopt;
  }

 private:
  void list() {
    std::error_code error;
    fs::recursive_directory_iterator entry(folders_.back(), fs::directory_options::skip_permission_denied, error);
    for (size_t seen = 0; !error && entry != fs::end(entry) && seen < kMostEntriesSearched;
         entry.increment(error), ++seen) {
      const std::string name = entry->path().filename().string();
      if (name.starts_with('.')) entry.disable_recursion_pending();
      files_.emplace(name, entry->path().string());
    }
  }

  std::vector<fs::path> folders_;
  std::multimap<std::string, std::string> files_;
  bool listed_ = false;
};

}  // namespace

std::string asSource(std::string_view bytes, const std::string& path) {
  std::string text = decodeText(bytes);
  if (text.find('\0') != std::string::npos) fail("{} is not a text file", path);
  return text;
}

std::vector<std::string> loadHeaders(Program& program) {
  std::vector<std::string> added;
  if (program.includeDirectories.empty()) return added;
  ProjectIndex project(program.includeDirectories.front());
  uint64_t bytes = 0;
  std::vector<std::string> pending{""};
  if (!program.context.empty()) pending.push_back(program.context);
  while (!pending.empty()) {
    const std::string includer = std::move(pending.back());
    pending.pop_back();
    std::string_view text = program.source;
    if (!includer.empty()) text = program.headers.at(includer);
    for (const Include& include : includesIn(tokenise(text))) {
      auto paths = includeCandidates(program, includer, include);
      std::erase_if(paths, [&](const std::string& path) {
        return !program.headers.contains(path) && (path[0] != '/' || !isFile(path));
      });
      std::optional<fs::path> folder;
      if (paths.empty() && !isSystemHeader(include.name)) folder = project.folderOf(include.name);
      // A PyTorch that is installed inside the project has thousands of headers, and most are host code.
      if (folder && torchStandIn(include.name) && folder->string().find("-packages/") != std::string::npos)
        folder.reset();
      if (folder) {
        added.push_back(program.includeDirectories.emplace_back(folder->lexically_normal().string()));
        paths.push_back((*folder / include.name).lexically_normal().string());
      }
      // A program that was built in the folder may be called `random` or `vector`.
      if (paths.empty() || program.headers.contains(paths[0]) ||
          (!include.quoted && !fs::path(include.name).has_extension()))
        continue;
      bytes += (program.headers[paths[0]] = asSource(readFile(paths[0], kMaxSourceBytes), paths[0])).size();
      if (program.headers.size() > kMaxHeaders || bytes > kMaxHeaderBytes)
        fail("the headers of {} are over the limit of {} files or {}", program.fileName, grouped(kMaxHeaders),
             formatBytes(kMaxHeaderBytes));
      pending.push_back(paths[0]);
    }
  }
  return added;
}

}  // namespace warpdial::source
