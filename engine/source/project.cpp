#include "engine/source/project.h"

#include <fmt/core.h>

#include "engine/base/encoding.h"
#include "engine/base/error.h"
#include "engine/platform/files.h"
#include "engine/platform/system.h"
#include "engine/source/headers.h"
#include "engine/source/launches.h"

namespace warpdial::source {
namespace {

namespace fs = std::filesystem;

constexpr int kLevelsUp = 6;
constexpr int kLevelsUpToGit = 12;
constexpr std::string_view kWordLetters = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_.";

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
    if (!tokens[at].startsLine || tokens[at] != "#") continue;
    if (tokens[at + 1].isOneOf({"if", "ifdef", "ifndef"})) ++open;
    if (tokens[at + 1] == "endif") --open;
  }
  for (; open > 0; --open) before += "\n#endif";
  return before + '\n';
}

bool isSource(const fs::path& path) {
  return std::ranges::count(split(".cu .cuh .c .cc .cpp .h .hpp", ' '), path.extension().string()) > 0;
}

bool isBuildFile(const fs::path& path) {
  const std::string name = path.filename().string();
  return name.starts_with("Makefile") || name == "makefile" || name == "CMakeLists.txt" ||
         std::ranges::count(split(".mk .cmake .sh .py", ' '), path.extension().string()) > 0;
}

/// The project's folders above a file and then, where they are few, the others that the nearest of those hold.
std::vector<fs::path> foldersAround(const fs::path& file) {
  constexpr size_t kMostFolders = 24;
  std::vector<fs::path> folders = projectFolders(file.parent_path());
  for (size_t level = 0, levels = std::min<size_t>(folders.size(), 3); level < levels; ++level) {
    std::set<fs::path> inside;
    std::error_code error;
    for (fs::directory_iterator entry(folders[level], error);
         !error && entry != fs::end(entry) && inside.size() <= kMostFolders; entry.increment(error)) {
      std::error_code ignored;
      if (entry->is_directory(ignored) && !entry->path().filename().string().starts_with('.') &&
          std::ranges::count(folders, entry->path()) == 0)
        inside.insert(entry->path());
    }
    if (level > 0 && inside.size() <= kMostFolders) folders.insert(folders.end(), inside.begin(), inside.end());
  }
  return folders;
}

/// Calls `visit` with the other files of those folders that mention `word`, until it returns true.
void searchNeighbours(const fs::path& file, const std::vector<fs::path>& folders, bool (*isWanted)(const fs::path&),
                      std::string_view word, const std::function<bool(const fs::path&, const std::string&)>& visit) {
  constexpr size_t kMostFiles = 400;
  for (const fs::path& folder : folders) {
    std::vector<fs::path> paths;
    std::error_code error;
    for (fs::directory_iterator entry(folder, error); !error && entry != fs::end(entry) && paths.size() < kMostFiles;
         entry.increment(error)) {
      if (isWanted(entry->path()) && entry->path() != file && isFile(entry->path())) paths.push_back(entry->path());
    }
    // A .cu file is what gets compiled; a header that lists the same includes may be out of use.
    std::ranges::sort(paths, {}, [](const fs::path& path) { return std::pair(path.extension() != ".cu", path); });
    for (const fs::path& other : paths) {
      try {
        const std::string text = decodeText(readFile(other, kMaxSourceBytes));
        if (text.find(word) != std::string::npos && visit(other, text)) return;
      } catch (const Error&) {
        continue;  // A neighbour that cannot be read is no reason to fail.
      }
    }
  }
}

std::optional<Inclusion> findInclusion(const fs::path& file) {
  std::optional<Inclusion> found;
  searchNeighbours(file, projectFolders(file.parent_path()), isSource, file.filename().string(),
                   [&](const fs::path& other, const std::string& text) {
                     for (const Include& include : includesIn(tokenise(text))) {
                       if (!found && (other.parent_path() / include.name).lexically_normal() == file)
                         found = {.includer = other, .before = textBefore(text, include.from)};
                     }
                     return found.has_value();
                   });
  return found;
}

std::string_view leadingWord(std::string_view text) { return text.substr(0, text.find_first_not_of(kWordLetters)); }

/// A word, or a variable that the same file sets to one: `$(TILE)` after `TILE ?= 16`, or `${TILE}` after `set(TILE
/// 16)`.
std::string_view valueAt(std::string_view text, size_t at) {
  const std::string_view rest = text.substr(at);
  if (!rest.starts_with('$')) return leadingWord(rest);
  const std::string_view variable = leadingWord(rest.substr(std::min(rest.find_first_not_of("$({"), rest.size())));
  for (std::string_view line : split(text, '\n')) {
    line = trim(line);
    if (line.starts_with("set(")) line.remove_prefix(4);
    if (variable.empty() || leadingWord(line) != variable) continue;
    return leadingWord(line.substr(std::min(line.find_first_not_of(" \t?:=", variable.size()), line.size())));
  }
  return {};
}

/// The largest number that a Python script assigns to a name, as in `HEAD = 64`. Smaller ones are often for debugging.
std::optional<int64_t> numberAssignedTo(std::string_view script, std::string_view name) {
  std::optional<int64_t> largest;
  for (std::string_view line : split(script, '\n')) {
    line = trim(line.substr(0, line.find('#')));
    const size_t equals = line.find('=');
    if (equals != std::string_view::npos && leadingWord(line) == name)
      largest = std::max(largest, parseInteger(trim(line.substr(equals + 1))));
  }
  return largest;
}

/// The value that `rest` starts with: `{HEAD}"`, `" + str(HEAD)`, `%d" % HEAD`, or `, "64")` in a list of macros.
std::optional<int64_t> valueInScript(std::string_view script, std::string_view rest) {
  rest = rest.substr(0, rest.find('\n'));
  while (!rest.empty()) {
    const std::string_view word = leadingWord(rest);
    rest.remove_prefix(std::max<size_t>(word.size(), 1));
    if (word.empty() || std::ranges::count(split("str int .format d s f", ' '), word) > 0) continue;
    if (const auto value = parseInteger(word)) return value;
    return numberAssignedTo(script, word);
  }
  return std::nullopt;
}

bool isCudaSwitch(std::string_view name) {
  return name == "GPU" || std::ranges::any_of(split("WITH_CUDA USE_CUDA HAVE_CUDA GOOGLE_CUDA", ' '),
                                              [&](std::string_view ending) { return name.ends_with(ending); });
}

}  // namespace

std::string& contextOf(Program& program, const fs::path& path) {
  if (program.context.empty()) program.context = (path.parent_path() / "warpdial-context.h").string();
  return program.headers[program.context];
}

std::optional<MacroSetting> findMacroSetting(const std::string& path, const std::string& name) {
  std::optional<MacroSetting> found;
  searchNeighbours(path, projectFolders(fs::path(path).parent_path()), isBuildFile, name,
                   [&](const fs::path& other, const std::string& text) {
                     for (const std::string& lead :
                          {"-D" + name + '=', "-D " + name + '=', "(\"" + name + "\",", "('" + name + "',"}) {
                       const size_t at = text.find(lead);
                       if (at == std::string::npos) continue;
                       found = {.file = other,
                                .value = valueInScript(text, std::string_view(text).substr(at + lead.size()))};
                     }
                     return found && found->value;
                   });
  return found;
}

std::set<std::string> adoptCudaSwitches(Program& program, const std::string& path) {
  std::vector<std::string_view> texts{program.source};
  for (const auto& [name, text] : program.headers) texts.emplace_back(text);
  std::set<std::string> tested;
  std::set<std::string> others;  // Defined, or used as more than a switch.
  for (const std::string_view text : texts) {
    if (text.find("_CUDA") == std::string_view::npos && text.find("GPU") == std::string_view::npos) continue;
    const std::vector<Token> all = tokenise(text);
    const Tokens tokens = all;
    bool isCondition = false;
    for (size_t at = 0; at < tokens.size(); ++at) {
      if (tokens[at].startsLine)
        isCondition = tokens[at] == "#" && tokens[at + 1].isOneOf({"if", "ifdef", "ifndef", "elif"});
      if (!tokens[at].isName() || !isCudaSwitch(tokens[at].text)) continue;
      (isCondition ? tested : others).emplace(tokens[at].text);
    }
  }
  std::erase_if(tested,
                [&](const std::string& name) { return others.contains(name) || program.defines.contains(name); });
  if (tested.empty() || path.empty() || Tokens(tokenise(program.source)).mentions({"main"})) return {};
  for (const std::string& name : tested) contextOf(program, path).insert(0, fmt::format("#define {} 1\n", name));
  return tested;
}

bool isFile(const fs::path& path) {
  std::error_code ignored;
  return fs::is_regular_file(path, ignored);
}

std::vector<fs::path> projectFolders(fs::path folder) {
  std::error_code ignored;
  std::vector<fs::path> folders;
  size_t inProject = 1;
  for (int level = 0; level <= kLevelsUpToGit && folder.has_relative_path(); ++level, folder = folder.parent_path()) {
    if (level > 0 && (folder == environmentVariable("HOME").value_or("") || folder == fs::temp_directory_path(ignored)))
      break;
    folders.push_back(folder);
    if (fs::exists(folder / ".git", ignored)) return folders;
    for (const char* mark : {"README.md", "README", "LICENSE", "CMakeLists.txt", "Makefile"}) {
      if (level <= kLevelsUp && isFile(folder / mark)) inProject = folders.size();
    }
  }
  folders.resize(std::min(inProject, folders.size()));
  return folders;
}

std::shared_ptr<const Unit> findLauncher(const Program& program, const std::string& path, const Declaration& kernel,
                                         Target target) {
  constexpr int kMostRead = 4;
  std::shared_ptr<const Unit> found;
  int read = 0;
  searchNeighbours(path, foldersAround(path), isSource, kernel.name,
                   [&](const fs::path& other, const std::string& text) {
                     if (text.find("<<<") == std::string::npos && text.find("<< <") == std::string::npos) return false;
                     Program launcher{.fileName = other.string(),
                                      .source = text,
                                      .includeDirectories = {other.parent_path().string()},
                                      .defines = program.defines};
                     std::ranges::copy(program.includeDirectories, std::back_inserter(launcher.includeDirectories));
                     loadHeaders(launcher);
                     const auto unit = std::make_shared<const Unit>(std::move(launcher), target);
                     // Neighbours are often versions of one program, each with its own kernel of this name.
                     const auto definitions = unit->kernelsNamed(kernel.name);
                     bool same = other.parent_path() == fs::path(path).parent_path();
                     if (!definitions.empty()) same = unit->text().files[definitions[0]->tokens[0].file].path == path;
                     if (same && !findLaunches(*unit, kernel).empty()) found = unit;
                     return found || ++read == kMostRead;
                   });
  return found;
}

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
  return fmt::format("read it as part of {}, which includes it", program.context);
}

std::optional<std::string> adoptMacro(Program& program, const std::string& path, const std::string& name) {
  std::optional<std::string> note;
  const std::string option = fmt::format("-D{}=", name);
  searchNeighbours(
      path, projectFolders(fs::path(path).parent_path()), isBuildFile, option,
      [&](const fs::path& other, const std::string& text) {
        const std::string_view value = valueAt(text, text.find(option) + option.size());
        if (value.empty()) return false;
        contextOf(program, path).insert(0, fmt::format("#ifndef {0}\n#define {0} {1}\n#endif\n", name, value));
        note = fmt::format("took {}{} from {}", option, value, other.string());
        return true;
      });
  return note;
}

std::optional<std::string> adoptDefinition(Program& program, const std::string& path, const std::string& function) {
  std::optional<std::string> note;
  searchNeighbours(
      path, projectFolders(fs::path(path).parent_path()), isSource, function,
      [&](const fs::path& other, const std::string& text) {
        const Unit unit({.fileName = other.filename().string(), .source = text, .defines = program.defines}, Target());
        if (std::ranges::none_of(unit.named(function), [](const Declaration* one) { return one->body.has_value(); }))
          return false;
        const fs::path relative = other.lexically_relative(fs::path(path).parent_path());
        const std::string line = fmt::format("#include \"{}\"\n", relative.string());
        if (std::string& context = contextOf(program, path); context.find(line) == std::string::npos) context += line;
        note = fmt::format("took {} from {}", function, other.string());
        return true;
      });
  return note;
}

}  // namespace warpdial::source
