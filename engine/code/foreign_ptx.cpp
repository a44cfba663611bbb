#include "engine/code/foreign_ptx.h"

#include "engine/base/error.h"
#include "engine/code/source_files.h"
#include "engine/code/source_paths.h"
#include "engine/compile/diagnostics.h"
#include "engine/compile/nvcc.h"
#include "engine/compile/tools.h"
#include "engine/platform/files.h"

#include <set>

namespace warpdial {
namespace {

namespace fs = std::filesystem;

constexpr Seconds kLimit{120};

/// The kernel or the variable that a line of a compiler's PTX starts to define. Empty for any other line.
std::string_view definedBy(std::string_view line) {
  if (!line.starts_with('.') || line.starts_with(".extern")) return {};
  if (line.find(".entry ") != std::string_view::npos) {
    line = line.substr(0, line.find('('));
  } else if (line.find(".global ") != std::string_view::npos || line.find(".const ") != std::string_view::npos) {
    line = line.substr(0, line.find_first_of("[=;"));
  } else {
    return {};
  }
  return split(trim(line), ' ').back();
}

/// As "main.1.sm_90a.ptx" is.
bool isForOneChip(std::string_view file) { return file.ends_with("a.ptx"); }

}  // namespace

ForeignPtx::ForeignPtx(const fs::path& object, int architecture) {
  const auto cuobjdump = findTool("cuobjdump");
  if (!cuobjdump) {
    fail("{} was not built by Warpdial, so reading its PTX needs cuobjdump; `warpdial doctor --install` gets it",
         object.string());
  }
  // The list has lines such as "PTX file    1: main.1.sm_90.ptx".
  const ToolRun list = runTool({cuobjdump->string(), "--list-ptx", fs::absolute(object).string()}, kLimit);
  std::set<std::string> endings;
  for (const std::string_view line : split(list.messages, '\n')) {
    const size_t at = line.rfind(".sm_");
    if (at == std::string_view::npos || !line.ends_with(".ptx")) continue;
    const int target = ptx::targetOf(fmt::format(".target {}", line.substr(at + 1)));
    if (target == architecture || (target < architecture && !isForOneChip(line))) endings.emplace(line.substr(at));
  }
  for (const std::string& ending : endings) {
    const ToolRun run = runTool(
        {"env", "-C", folder_ / ".", cuobjdump->string(), "--extract-ptx", ending, fs::absolute(object).string()},
        kLimit);
    if (!run.succeeded) fail("cuobjdump cannot read {}: {}", object.string(), firstProblemIn(run.messages));
  }
  for (const fs::path& path : fs::directory_iterator(folder_ / ".")) {
    const std::string text = readFile(path, kMaxToolOutputBytes);
    const File file{.path = path, .architecture = ptx::targetOf(text)};
    for (const std::string_view line : linesOf(text)) {
      if (const std::string_view name = definedBy(line); !name.empty()) byName_.emplace(name, file);
    }
  }
}

std::vector<const ForeignPtx::Extracted*> ForeignPtx::modulesWith(const std::string& name) {
  // -arch=sm_90a leaves PTX for sm_90 too, which is not what the GPU runs.
  std::map<std::pair<int, bool>, std::set<fs::path>> byArchitecture;
  for (auto [entry, end] = byName_.equal_range(name); entry != end; ++entry)
    byArchitecture[{entry->second.architecture, isForOneChip(entry->second.path.native())}].insert(entry->second.path);
  std::vector<const Extracted*> modules;
  if (byArchitecture.empty()) return modules;
  for (const fs::path& path : byArchitecture.rbegin()->second) {
    if (!read_.contains(path)) {
      const std::string text = readFile(path, kMaxToolOutputBytes);
      ptx::Outline outline = ptx::outlineOf(text);
      read_[path] = {.outline = std::move(outline), .compiler = "nvcc " + nvccVersionIn(text)};
    }
    modules.push_back(&read_.at(path));
  }
  return modules;
}

CarriedCode sourceOnDisk(const std::string& path, const fs::path& object) {
  CarriedCode code;
  std::error_code ignored;
  if (!path.starts_with('/') || !fs::is_regular_file(path, ignored) || isSystemPath(path) ||
      fs::last_write_time(path, ignored) > fs::last_write_time(object, ignored))
    return code;
  try {
    code.program = SourceFiles(path, NvccArguments({}), {}).program();
    code.path = wholePath(path);
  } catch (const Error&) {
    return {};
  }
  return code;
}

}  // namespace warpdial
