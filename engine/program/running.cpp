#include "engine/program/running.h"

#include "engine/base/error.h"
#include "engine/code/program_build.h"
#include "engine/platform/process.h"
#include "engine/platform/system.h"
#include "engine/program/gpu_run.h"
#include "engine/program/script_run.h"
#include "engine/program/simulated_gpu.h"

namespace warpdial {
namespace {

namespace fs = std::filesystem;

enum class ProgramKind : uint8_t { Sources, Script, Executable };

bool isForNvcc(const fs::path& path) {
  static const std::set<std::string> kExtensions{".cu", ".cpp", ".cc", ".cxx", ".c", ".o", ".a"};
  return kExtensions.contains(path.extension().string());
}

ProgramKind kindOf(const ProgramRequest& request) {
  if (request.files.empty()) fail("no program was named");
  const fs::path first = request.files.front();
  if (isForNvcc(first)) return ProgramKind::Sources;
  if (request.files.size() > 1)
    fail("{} is run alone, so '{}' is one file too many. The program's own arguments come after --", first.string(),
         request.files[1]);
  if (first.extension() == ".py") return ProgramKind::Script;
  static const std::set<std::string> kNoPrograms{".ptx", ".cuh", ".h", ".warpdial", ".md"};
  if (kNoPrograms.contains(first.extension().string()))
    fail("{} is not a program. Give a .cu file with a main, a Python script or an executable, or use 'warpdial trace'",
         first.string());
  return ProgramKind::Executable;
}

/// A bare name is a file here, or else a program on the PATH.
fs::path findExecutable(const fs::path& given) {
  std::error_code ignored;
  if (fs::is_regular_file(given, ignored)) return fs::absolute(given);
  if (fs::is_directory(given, ignored)) fail("{} is a folder. Name the program's files", given.string());
  if (const auto found = findOnPath(given.string()); found && !given.has_parent_path()) return *found;
  fail("there is no file {}", given.string());
}

/// A program may load the driver by its name, and must then get the stand-in, which has the driver's calls too.
void standInForDriver(const fs::path& folder, ProgramCommand& command) {
  fs::create_directories(folder);
  for (const char* name : {"libcuda.so", "libcuda.so.1"})
    fs::create_symlink(programLibrary(kRuntimeLibrary), folder / name);
  std::string& searched = command.environment["LD_LIBRARY_PATH"] = fs::absolute(folder);
  if (const auto own = environmentVariable("LD_LIBRARY_PATH"); own && !own->empty()) searched += ':' + *own;
}

}  // namespace

ProgramRun runProgram(const ProgramRequest& request, Compiler& compiler, const ProgressListener& listener,
                      const std::stop_token& stop) {
  ProgramRequest settled = request;
  const ProgramKind kind = kindOf(settled);
  if (kind != ProgramKind::Script && !settled.knobs.empty())
    fail("--set is for the knobs of a Triton script. Give a macro with -D, or the program's own arguments after --");
  if (kind != ProgramKind::Sources && !settled.nvccOptions.empty())
    fail("{} is not built by Warpdial, so it takes none of nvcc's options, such as {}", settled.files.front(),
         settled.nvccOptions.front());
  const ScratchFolder folder;
  std::vector<std::string> notes;
  ProgramCommand command;
  if (kind == ProgramKind::Script) {
    command = prepareScript(settled, folder / "");
  } else {
    fs::path executable;
    if (kind == ProgramKind::Sources) {
      if (listener) listener({.building = true});
      executable = buildProgram({.files = settled.files,
                                 .options = settled.nvccOptions,
                                 .edited = settled.edited,
                                 .architecture = settled.profile.compiledFor(),
                                 .simulated = !settled.gpu,
                                 .addNote = [&](std::string note) { notes.push_back(std::move(note)); }},
                                folder / "", stop);
    } else {
      executable = findExecutable(settled.files.front());
      if (settled.gpu && usesStandInRuntime(executable)) {
        settled.gpu.reset();
        notes.emplace_back(
            "The program was built by 'warpdial nvcc', so it was simulated. Build it with nvcc to run it on the GPU.");
      }
      if (!settled.gpu) checkSimulable(executable);
    }
    if (!settled.gpu && (kind == ProgramKind::Sources || usesStandInRuntime(executable)))
      standInForDriver(folder / "stand-in.libraries", command);
    command.arguments = settled.arguments;
    command.arguments.insert(command.arguments.begin(), executable.string());
  }

  ProgramRun run;
  if (settled.gpu) {
    settled.mostIdleSeconds.reset();
    run = runOnGpu(command, settled, compiler, listener, stop);
  } else {
    RunLog log(settled);
    const Service service = [&](const Channel& channel) { serveSimulatedGpu(channel, settled, compiler, log); };
    run = supervise(command, settled, service, log, listener, stop);
  }
  run.notes.insert(run.notes.begin(), notes.begin(), notes.end());
  return run;
}

}  // namespace warpdial
