#include "engine/program/script_run.h"

#include <bit>

#include "engine/base/resources.h"
#include "engine/code/program_build.h"
#include "engine/experiment/json.h"
#include "engine/platform/files.h"
#include "engine/platform/process.h"
#include "engine/platform/system.h"

namespace warpdial {
namespace {

namespace fs = std::filesystem;

constexpr uint64_t kLongestScript = 64 << 20;

std::string findPython(const std::string& asked) {
  const std::string name = asked.empty() ? "python3" : asked;
  if (name.find('/') == std::string::npos) {
    const auto found = findOnPath(name);
    if (!found) fail("there is no {} on the PATH. Name the Python that has Triton with --python", name);
    return fs::absolute(*found);
  }
  if (fs::is_directory(name)) fail("--python {} is a folder. Name the program, such as its bin/python", name);
  if (!fs::exists(name)) fail("--python {}: there is no such file", name);
  // A virtual environment's Python is a link, and must not be followed.
  return fs::absolute(name);
}

void checkOptionKnobs(const KnobValues& knobs) {
  for (const auto& [name, value] : knobs) {
    if (name == "num_warps" && (value > 32 || value < 1 || !std::has_single_bit(static_cast<uint64_t>(value))))
      fail("num_warps must be 1, 2, 4, 8, 16 or 32, not {}", value);
    if (name == "num_stages" && value < 1) fail("num_stages must be at least 1, not {}", value);
  }
}

/// Python runs a module named sitecustomize before any script. So the script itself starts just as it would without
/// Warpdial, and so do the Pythons that it starts.
void writePackage(const fs::path& folder) {
  constexpr std::string_view kRoot = "app/python/";
  for (const Resource& file : allResources()) {
    if (!file.path.starts_with("app/python/warpdial/script/")) continue;
    const fs::path path = folder / file.path.substr(kRoot.size());
    fs::create_directories(path.parent_path());
    writeFile(path, file.contents, Flush::No);
  }
  // The notebooks' module is left out, so that a script starts with no more imported than it must.
  writeFile(folder / "warpdial/__init__.py", "", Flush::No);
  writeFile(folder / "sitecustomize.py", "from warpdial.script.startup import install\n\ninstall()\n", Flush::No);
}

}  // namespace

ProgramCommand prepareScript(const ProgramRequest& request, const fs::path& folder) {
  checkOptionKnobs(request.knobs);
  fs::path script = request.files.at(0);
  if (!request.folder.empty() || script.string().starts_with('-')) script = fs::absolute(script);
  std::vector<std::string> searched{fs::absolute(folder / "python")};
  writePackage(searched[0]);

  // Triton reads a kernel's text from its file, so unsaved edits need one.
  if (const auto edited = request.edited.find(request.files[0]); edited != request.edited.end()) {
    searched.push_back(fs::absolute(script).parent_path());
    script = fs::absolute(folder / "edited" / script.filename());
    fs::create_directories(script.parent_path());
    writeFile(script, edited->second, Flush::No);
  }
  readFile(script, kLongestScript);  // Fails, and says why, for a file that Python could not read either.

  ProgramCommand command;
  command.arguments = {findPython(request.python), script};
  command.arguments.insert(command.arguments.end(), request.arguments.begin(), request.arguments.end());
  if (const auto own = environmentVariable("PYTHONPATH")) searched.push_back(*own);
  command.environment["PYTHONPATH"] = join(searched, ":");

  if (!request.gpu) {
    command.environment["WARPDIAL_SCRIPT_RUNTIME"] = programLibrary("libwarpdial-runtime.so");
    command.environment["CUDA_VISIBLE_DEVICES"] = "-1";
  }
  const Json settings{{"profile", toJson(request.profile)},
                      {"architecture", request.profile.compiledFor()},
                      {"knobs", request.knobs},
                      {"keeps_launches", request.keepsLaunches}};
  command.environment["WARPDIAL_SCRIPT"] = settings.dump(-1, ' ', true, Json::error_handler_t::replace);
  return command;
}

}  // namespace warpdial
