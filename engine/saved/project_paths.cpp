#include "engine/saved/project_paths.h"

#include <filesystem>

#include "engine/compile/nvrtc.h"
#include "engine/experiment/profile.h"
#include "engine/source/unit.h"

namespace warpdial {
namespace {

namespace fs = std::filesystem;

size_t foundIncludes(const Program& program) {
  const source::Unit unit(program, targetFor(defaultProfile().architecture));
  return std::ranges::count_if(unit.text().includes,
                               [](const source::Include& include) { return include.target.has_value(); });
}

/// With the folder that holds all of its files called "/project".
Program moved(Program program) {
  std::optional<fs::path> common;
  const auto cover = [&](const fs::path& folder) {
    fs::path shared;
    const fs::path& known = common.value_or(folder);
    for (auto x = known.begin(), y = folder.begin(); x != known.end() && y != folder.end() && *x == *y; ++x, ++y)
      shared /= *x;
    common = shared;
  };
  for (std::string& folder : program.includeDirectories)
    cover(folder = (fs::path(folder) / "x").lexically_normal().parent_path().string());
  for (const auto& [path, text] : program.headers) cover(fs::path(path).parent_path());
  const auto move = [&](const std::string& path) {
    if (!path.starts_with('/')) return path;
    return ("/project" / fs::path(path).lexically_relative(common.value())).lexically_normal().string();
  };
  std::map<std::string, std::string> headers;
  for (auto& [path, text] : program.headers) headers[move(path)] = std::move(text);
  program.headers = std::move(headers);
  program.context = move(program.context);
  std::ranges::transform(program.includeDirectories, program.includeDirectories.begin(), move);
  return program;
}

}  // namespace

Program withoutUsersPaths(Program program) {
  if (program.headers.empty()) {
    program.includeDirectories.clear();
    return program;
  }
  Program elsewhere = moved(program);
  if (elsewhere.headers == program.headers) return elsewhere;
  // An include that spells out a whole path, or climbs out of the project, needs the paths as they are.
  if (foundIncludes(elsewhere) != foundIncludes(program)) return program;
  const std::string before = program.textHash();
  const std::string after = elsewhere.textHash();
  for (SavedPtx& ptx : elsewhere.savedPtx) {
    if (ptx.sourceHash == before) ptx.sourceHash = after;
  }
  return elsewhere;
}

}  // namespace warpdial
