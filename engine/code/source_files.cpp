#include "engine/code/source_files.h"

#include "engine/base/encoding.h"
#include "engine/base/error.h"
#include "engine/code/source_paths.h"
#include "engine/platform/files.h"
#include "engine/source/headers.h"
#include "engine/source/preprocessor.h"

namespace warpdial {
namespace {

namespace fs = std::filesystem;

/// nvcc puts a path in double quotes for the shell, and splits a list of folders at commas.
constexpr std::string_view kShellLetters = "\"$`\\\n";

bool isSafe(std::string_view path) { return path.find_first_of(kShellLetters) == std::string_view::npos; }

fs::path copyOf(std::string path, const fs::path& folder) {
  std::ranges::replace_if(
      path, [](char letter) { return letter == ',' || kShellLetters.find(letter) != std::string_view::npos; }, '_');
  return folder / "copies" / fs::path(path).relative_path();
}

void writeCopy(const fs::path& copy, const std::string& name, std::string_view text) {
  const std::string escaped = replaceAll(replaceAll(replaceAll(name, "\\", "\\\\"), "\"", "\\\""), "\n", "\\n");
  fs::create_directories(copy.parent_path());
  writeFile(copy, fmt::format("#line 1 \"{}\"\n{}\n", escaped, text), Flush::No);
}

void readFlags(const NvccArguments& arguments, Program& program) {
  for (const std::string& macro : arguments.items("D")) {
    const size_t equals = macro.find('=');
    program.defines[macro.substr(0, equals)] = equals == std::string::npos ? "1" : macro.substr(equals + 1);
  }
  for (const std::string& name : arguments.items("U")) program.defines.erase(name);
  for (const int year : {11, 14, 17, 20}) {
    if (arguments.value("std") == fmt::format("c++{}", year)) program.flags.standard = year;
  }
  program.flags.fastMath = arguments.has({"use_fast_math"});
  const int64_t registers = parseInteger(arguments.value("maxrregcount").value_or("")).value_or(0);
  if (registers > 0) program.maxRegisters = static_cast<int>(std::clamp<int64_t>(registers, 16, 255));
}

}  // namespace

SourceFiles::SourceFiles(std::string path, const NvccArguments& arguments,
                         const std::map<std::string, std::string>& edited)
    : path_(std::move(path)), givenFolders_(arguments.items("I")) {
  for (const auto& [name, text] : edited) edited_[wholePath(name)] = text;
  program_.fileName = normaliseText(fs::path(path_).filename().string());
  program_.source = load(path_);
  program_.includeDirectories = {fs::path(wholePath(path_)).parent_path().string()};
  for (const std::string& folder : givenFolders_) {
    if (!isSystemPath(wholePath(folder))) program_.includeDirectories.push_back(wholePath(folder));
  }
  readFlags(arguments, program_);
  loadHeaders();
}

std::string SourceFiles::load(const std::string& path) {
  constexpr uint64_t kMostBytes = 256 << 20;
  if (const auto text = edited_.find(wholePath(path)); text != edited_.end()) {
    needsCopies_ = true;
    return normaliseText(text->second);
  }
  const std::string bytes = readFile(path, kMostBytes);
  std::string text = source::asSource(bytes, path);
  needsCopies_ = needsCopies_ || bytes.find('\0') != std::string::npos || !isSafe(wholePath(path));
  copiesDiffer_ = copiesDiffer_ || trim(text) != trim(replaceAll(bytes, "\r\n", "\n"));
  return text;
}

void SourceFiles::loadHeaders() {
  for (std::vector<std::string> pending{""}; !pending.empty() && program_.headers.size() < source::kMaxHeaders;) {
    const std::string includer = std::move(pending.back());
    pending.pop_back();
    const std::string& text = includer.empty() ? program_.source : program_.headers.at(includer);
    for (const source::Include& include : source::includesIn(source::tokenise(text))) {
      const auto paths = source::includeCandidates(program_, includer, include);
      const auto found = std::ranges::find_if(paths, [](const std::string& path) {
        std::error_code ignored;
        return path.starts_with('/') && fs::is_regular_file(path, ignored);
      });
      // A program that was built in the folder may be called `random` or `vector`.
      const bool isStandard = !include.quoted && !fs::path(include.name).has_extension();
      if (found == paths.end() || isStandard || program_.headers.contains(*found) || isSystemPath(*found)) continue;
      try {
        program_.headers.emplace(*found, load(*found));
        pending.push_back(*found);
      } catch (const Error&) {
        continue;  // If the compiler wants it too, then it says what is wrong.
      }
    }
  }
}

SourceFiles::Copies SourceFiles::writeCopies(const fs::path& folder) const {
  for (const auto& [path, text] : program_.headers) writeCopy(copyOf(path, folder), pathAsTyped(path), text);
  Copies copies{.source = copyOf(wholePath(path_), folder).string()};
  writeCopy(copies.source, path_, program_.source);
  std::vector<std::string> folders = givenFolders_;
  // The source's own folder serves a header whose name comes from a macro.
  folders.push_back(program_.includeDirectories.front());
  for (const std::string& given : givenFolders_) {
    const fs::path copy = copyOf(wholePath(given), folder);
    fs::create_directories(copy);
    copies.includeOptions.push_back("-I" + copy.string());
  }
  for (const std::string& given : folders) {
    if (isSafe(given)) copies.includeOptions.push_back(fmt::format("-I\"{}\"", given));
  }
  return copies;
}

}  // namespace warpdial
