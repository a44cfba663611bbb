#include "engine/source/headers.h"

#include "engine/base/error.h"
#include "engine/base/files.h"
#include "engine/platform/system.h"
#include "engine/source/reduction.h"

namespace warpdial::source {
namespace {

namespace fs = std::filesystem;

constexpr uint64_t kMaxHeaderBytes = 32 << 20;
constexpr size_t kMostEntriesSearched = 30'000;
constexpr int kLevelsUp = 6;

bool isFile(const fs::path& path) {
  std::error_code ignored;
  return fs::is_regular_file(path, ignored);
}

/// The folder and those above it, up to the top of its project; just the folder, if it is in none.
std::vector<fs::path> projectFolders(fs::path folder) {
  std::error_code ignored;
  std::vector<fs::path> folders;
  size_t inProject = 1;
  for (int level = 0; level <= kLevelsUp && folder.has_relative_path(); ++level, folder = folder.parent_path()) {
    if (level > 0 && (folder == environmentVariable("HOME").value_or("") || folder == fs::temp_directory_path(ignored)))
      break;
    folders.push_back(folder);
    if (fs::exists(folder / ".git", ignored)) return folders;
    for (const char* mark : {"README.md", "README", "LICENSE", "CMakeLists.txt", "Makefile"})
      inProject = isFile(folder / mark) ? folders.size() : inProject;
  }
  folders.resize(std::min(inProject, folders.size()));
  return folders;
}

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

struct Inclusion {
  fs::path includer;
  std::string before;
};

/// The text up to `end`, with its open conditions closed.
std::string textBefore(std::string_view text, size_t end) {
  std::string before(text.substr(0, end));
  const std::vector<Token> all = tokenise(text.substr(0, end));
  const Tokens tokens = all;
  int open = 0;
  for (size_t at = 0; at < tokens.size(); ++at) {
    if (tokens[at].startsLine && tokens[at] == "#")
      open += tokens[at + 1].isOneOf({"if", "ifdef", "ifndef"}) ? 1 : (tokens[at + 1] == "endif" ? -1 : 0);
  }
  for (; open > 0; --open) before += "\n#endif";
  return before + '\n';
}

std::vector<fs::path> sourcesIn(const fs::path& folder) {
  constexpr size_t kMostFiles = 400;
  const std::set<fs::path> extensions{".cu", ".cuh", ".c", ".cc", ".cpp", ".h", ".hpp"};
  std::vector<fs::path> paths;
  std::error_code error;
  for (fs::directory_iterator entry(folder, error); !error && entry != fs::end(entry) && paths.size() < kMostFiles;
       entry.increment(error)) {
    if (extensions.contains(entry->path().extension()) && isFile(entry->path())) paths.push_back(entry->path());
  }
  // A .cu file is what gets compiled; a header that lists the same includes may be out of use.
  std::ranges::sort(paths, {}, [](const fs::path& path) { return std::pair(path.extension() != ".cu", path); });
  return paths;
}

/// The nearest file, beside it or above it, that includes it.
std::optional<Inclusion> findInclusion(const fs::path& file) {
  for (const fs::path& folder : projectFolders(file.parent_path())) {
    for (const fs::path& other : sourcesIn(folder)) {
      std::error_code error;
      if (other == file || fs::file_size(other, error) > kMaxSourceBytes) continue;
      std::string text;
      try {
        text = decodeText(readFile(other, kMaxSourceBytes));
      } catch (const Error&) {
        continue;  // A neighbour that cannot be read is no reason to fail.
      }
      if (text.find(file.filename().string()) == std::string::npos) continue;
      for (const Include& include : includesIn(tokenise(text))) {
        if ((folder / include.name).lexically_normal() == file) return Inclusion{other, textBefore(text, include.from)};
      }
    }
  }
  return std::nullopt;
}

}  // namespace

std::optional<std::string> adoptIncluder(Program& program, const std::string& path) {
  const auto nearest = findInclusion(path);
  std::string text;
  std::set<fs::path> seen{path};
  for (auto inclusion = nearest; inclusion && seen.insert(inclusion->includer).second;
       inclusion = findInclusion(inclusion->includer)) {
    text.insert(0, inclusion->before);
    program.includeDirectories.push_back(inclusion->includer.parent_path().string());
  }
  if (!nearest) return std::nullopt;
  program.context = nearest->includer.string();
  program.headers[program.context] = text;
  return program.context;
}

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
    for (const Include& include :
         includesIn(tokenise(includer.empty() ? program.source : program.headers.at(includer)))) {
      auto paths = includeCandidates(program, includer, include);
      std::erase_if(paths, [&](const std::string& path) {
        return !program.headers.contains(path) && (path[0] != '/' || !isFile(path));
      });
      const auto folder =
          paths.empty() && !isSystemHeader(include.name) ? project.folderOf(include.name) : std::nullopt;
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
