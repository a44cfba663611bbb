#include "engine/code/nvcc_driver.h"

#include <atomic>
#include <thread>

#include "engine/code/build_errors.h"
#include "engine/code/carried_code.h"
#include "engine/code/program_build.h"
#include "engine/code/source_files.h"
#include "engine/code/source_paths.h"
#include "engine/compile/diagnostics.h"
#include "engine/compile/nvcc.h"
#include "engine/compile/tools.h"
#include "engine/platform/files.h"
#include "engine/platform/process.h"
#include "engine/platform/system.h"

#include "engine/code/architecture_choice.h"
#include "engine/compile/assembler_errors.h"
#include "engine/platform/cuda_folders.h"
#include "engine/platform/cuda_versions.h"
#include "engine/platform/driver_folder.h"

namespace warpdial {
namespace {

namespace fs = std::filesystem;
using Words = std::vector<std::string>;

constexpr Seconds kStepLimit{3600};
constexpr uint64_t kMostObjectBytes = uint64_t{1} << 30;

void append(Words& words, const Words& more) { words.insert(words.end(), more.begin(), more.end()); }

Nvcc nvccForPrograms() {
  try {
    return findNvcc();
  } catch (const NoNvcc& error) {
    if (error.cause() != NoNvcc::Cause::NotFound) throw;
    throw NoNvcc(error.cause(),
                 "building a program needs nvcc, and none was found; `warpdial doctor --install` gets it");
  }
}

/// Links the driver that is installed. -lcuda would need a libcuda.so, which the wheels and many containers lack.
Words driverOptions() {
  const auto folder = findDriverFolder();
  if (!folder) return {};
  return {"-L" + *folder, fmt::format("-l:{}", kDriverLibrary)};
}

/// ptxas names these only when it makes machine code.
void checkSelfContained(const std::string& path, std::string_view ptx) {
  for (const std::string_view line : linesOf(ptx)) {
    if (!line.starts_with(".extern .func")) continue;
    const std::string name(split(trim(line), ' ').back());
    const bool isTheDrivers = name == "vprintf" || name == "malloc" || name == "free" || name.starts_with("__");
    if (isTheDrivers || name.starts_with("cuda")) continue;
    const std::string message = fmt::format(
        "{} calls the device function {}, and does not define it. If another file does, name that too, and compile "
        "both with -rdc=true.",
        path, demangle(name));
    throw CompileError(message, {{.kind = Diagnostic::Kind::UnresolvedFunction, .name = name, .message = message}});
  }
}

class Driver {
 public:
  Driver(const NvccJob& job, std::stop_token stop)
      : job_(job), given_(job.arguments), stop_(std::move(stop)), common_(job.arguments) {
    // Warpdial needs line tables, which -G would replace with code that nobody ships, and PTX, which -dlto would not
    // keep.
    common_.remove({"arch", "code",        "gencode", "G",        "dopt",       "lineinfo", "dlto",
                    "lto",  "gen-opt-lto", "keep",    "keep-dir", "save-temps", "o",        "odir",
                    "l",    "MD",          "MMD",     "MF",       "MT",         "MP"});
    if (job.simulated) common_.remove({"cudart", "cudadevrt"});
  }

  void run() const {
    if (given_.files.empty()) fail("there is no file to compile or link");
    if (const auto version = parseCudaVersion(nvcc_.version)) requireNewEnough("nvcc", *version, architecture_.number);
    const bool onlyCompiles = given_.has({"c", "dc", "dw"});
    Words inputs = given_.files;
    std::vector<size_t> sources;
    for (size_t index = 0; index < inputs.size(); ++index) {
      if (!given_.isSource(inputs[index])) continue;
      sources.push_back(index);
      const std::string object = fs::path(inputs[index]).stem().string() + ".o";
      inputs[index] = onlyCompiles ? outputPath(object) : scratch_ / fmt::format("{}.o", index);
    }
    if (onlyCompiles && sources.empty()) fail("{} is not a source file", given_.files.front());
    if (onlyCompiles && sources.size() > 1 && given_.has({"o"})) fail("-o cannot name the objects of several files");
    compileAll(sources, inputs);
    if (!onlyCompiles) link(inputs);
  }

 private:
  std::string outputPath(const std::string& usual) const {
    return (fs::path(given_.value("odir").value_or("")) / given_.value("o").value_or(usual)).string();
  }

  ToolRun runNvcc(const NvccArguments& options, const Words& more) const {
    // The messages are read here, so they must be in English.
    Words command{"env", "LC_ALL=C", nvcc_.path.string()};
    // A Makefile's link by g++ becomes ours, with its options.
    command.emplace_back("--forward-unknown-to-host-compiler");
    append(command, options.words());
    append(command, more);
    // Where nothing else can stop nvcc, it must hear the terminal's Ctrl+C.
    const ProcessGroup group = stop_.stop_possible() ? ProcessGroup::Own : ProcessGroup::Parents;
    ToolRun run = runTool(command, kStepLimit, stop_, group);
    if (run.timedOut) fail("nvcc did not finish within {:g} s", kStepLimit.count());
    if (run.succeeded && job_.showWarnings) job_.showWarnings(run.messages);
    return run;
  }

  /// On all cores. Of several files' errors, those of the first file are thrown.
  void compileAll(const std::vector<size_t>& sources, const Words& objects) const {
    std::vector<std::exception_ptr> errors(sources.size());
    std::atomic<size_t> next = 0;
    const auto work = [&] {
      for (size_t at = next++; at < sources.size(); at = next++) {
        try {
          compile(given_.files[sources[at]], objects[sources[at]], scratch_ / std::to_string(at));
        } catch (...) {
          errors[at] = std::current_exception();
          next = sources.size();
        }
      }
    };
    {
      std::vector<std::jthread> helpers;
      while (helpers.size() + 1 < std::min<size_t>(sources.size(), std::thread::hardware_concurrency()))
        helpers.emplace_back(work);
      work();
    }
    for (const std::exception_ptr& error : errors) {
      if (error) std::rethrow_exception(error);
    }
  }

  void compile(const std::string& path, const std::string& object, const fs::path& folder) const {
    fs::create_directories(folder);
    const SourceFiles files(path, given_, job_.edited);
    const ToolRun run = compileOnce(path, files, files.needsCopies(), object, folder);
    if (!run.succeeded) {
      const bool mayTryCopies = !files.needsCopies() && files.copiesDiffer();
      if (!mayTryCopies) failToCompileFile(path, run.messages, job_.simulated);
      const ToolRun again = compileOnce(path, files, true, object, folder);
      if (!again.succeeded) failToCompileFile(path, again.messages, job_.simulated);
    }
    if (given_.has({"MD", "MMD"})) writeDependencies(path, object);
  }

  ToolRun compileOnce(const std::string& path, const SourceFiles& files, bool usesCopies, const std::string& object,
                      const fs::path& folder) const {
    NvccArguments options = common_;
    options.remove({"c", "dc", "dw", "rdc", "link", "lib", "dlink", "run", "r"});
    std::string input = path;
    Words more{"-c", "-o", object};
    if (usesCopies) {
      const SourceFiles::Copies copies = files.writeCopies(folder);
      options.remove({"I"});
      append(more, copies.includeOptions);
      input = copies.source;
    }
    // A call that became a jump would leave no trace of its line.
    append(more, {input, "-Xcompiler=-fno-optimize-sibling-calls"});
    if (!given_.has({"g"})) more.emplace_back("-Xcompiler=-g1");
    if (!given_.isCuda(path)) return runNvcc(options, more);

    CarriedCode code{.compiler = "nvcc " + nvcc_.version};
    code.path = wholePath(path);
    code.program = files.program();
    code.program.flags.archSpecific = architecture_.isSpecific;
    code.architecture = architecture_.number;
    code.relocatable = given_.isRelocatable();
    const fs::path ptx = folder / (fs::path(input).stem().string() + ".ptx");
    // Only nvlink, and a real GPU, need machine code.
    append(more, {architecture_.objectOption(job_.simulated && !code.relocatable ? "compute" : "sm"),
                  fmt::format("-rdc={}", code.relocatable), "-lineinfo", "-Xcompiler=-fno-lto", "--keep", "--keep-dir",
                  folder.string(), "-include", writeCarrier(code, ptx, folder).string()});
    ToolRun run = runNvcc(options, more);
    if (!run.succeeded && fs::exists(ptx))
      run.messages = withSourceLines(run.messages, readFile(ptx, kMaxToolOutputBytes), path);
    if (fs::exists(ptx) && !code.relocatable) checkCalls(path, ptx, object);
    return run;
  }

  static void checkCalls(const std::string& path, const fs::path& ptx, const std::string& object) {
    try {
      checkSelfContained(path, readFile(ptx, kMaxToolOutputBytes));
    } catch (const CompileError&) {
      // make would take the object to be up to date.
      if (fs::is_regular_file(object)) fs::remove(object);
      throw;
    }
  }

  /// In a step of its own, as those of the compile itself include a temporary header.
  void writeDependencies(const std::string& path, const std::string& object) const {
    NvccArguments options = common_;
    options.remove({"c", "dc", "dw", "link", "lib", "dlink", "run", "r"});
    std::string target = outputPath(fs::path(path).stem().string() + ".o");
    if (given_.has({"c", "dc", "dw"})) target = object;
    Words more{given_.has({"MD"}) ? "-M" : "-MM", architecture_.objectOption("compute"), path};
    append(more, {"-MT", given_.value("MT").value_or(target), "-MF",
                  given_.value("MF").value_or(fs::path(target).replace_extension(".d").string())});
    if (given_.has({"MP"})) more.emplace_back("-MP");
    const ToolRun run = runNvcc(options, more);
    if (!run.succeeded) failToCompileFile(path, run.messages, job_.simulated);
  }

  /// That of the relocatable device code, if there is any. A Makefile may state it only where it compiles the objects.
  std::optional<Architecture> architectureToLink(Words files) const {
    for (const std::string& folder : given_.items("L")) {
      for (const std::string& name : given_.items("l")) {
        if (!isGpuLibrary(name)) files.push_back(fmt::format("{}/lib{}.a", folder, name));
      }
    }
    std::optional<int> highest;
    for (const std::string& file : files) {
      if (std::error_code ignored; file.ends_with(".so") || !fs::is_regular_file(file, ignored)) continue;
      highest = std::max(highest, relocatableArchitectureIn(readFile(file, kMostObjectBytes)));
    }
    if (!highest) return std::nullopt;
    if (*highest != architecture_.number) return Architecture{.number = *highest};
    return architecture_;
  }

  Words usersLibraries() const {
    Words words;
    for (const std::string& name : given_.items("l")) {
      // nvcc adds the runtime itself, and the wheels have no libcudart.so.
      if (name != "cudart" && name != "cuda" && (!job_.simulated || !isGpuLibrary(name))) words.push_back("-l" + name);
    }
    return words;
  }

  Words runtimeOptions() const {
    if (given_.has({"lib"})) return {};
    // The wheels have their libraries where nvcc does not look.
    if (!job_.simulated) {
      Words words = driverOptions();
      words.push_back("-L" + (fs::weakly_canonical(nvcc_.path).parent_path().parent_path() / "lib").string());
      return words;
    }
    if (given_.has({"dlink"})) return {"-cudadevrt=none"};
    if (given_.has({"r"})) return {"-cudart=none"};
    const fs::path runtime = programLibrary(kRuntimeLibrary);
    // NVIDIA's static runtime brings the last three with it, and Makefiles rely on that.
    return {"-cudart=none", runtime.string(), "-Xlinker", fmt::format("\"-rpath={}\"", runtime.parent_path().string()),
            "-lrt",         "-lpthread",      "-ldl"};
  }

  void runLinker(NvccArguments options, Words more) const {
    options.remove({"x"});
    append(more, usersLibraries());
    ToolRun run = runNvcc(options, more);
    if (run.succeeded) return;
    for (size_t index = 0; index < given_.files.size(); ++index)
      run.messages = replaceAll(run.messages, scratch_ / fmt::format("{}.o", index), given_.files[index]);
    std::string name = given_.files.front();
    if (!given_.isSource(name)) name = given_.value("o").value_or(name);
    failToLink(name, run.messages, job_.simulated);
  }

  void link(Words inputs) const {
    if (job_.simulated)
      std::erase_if(inputs, [](const fs::path& file) { return isGpuLibrary(':' + file.filename().string()); });
    const auto relocatable = architectureToLink(inputs);
    Words more = std::move(inputs);
    more.push_back(relocatable.value_or(architecture_).objectOption("sm"));
    // With `-cudart none`, nvcc leaves out the link of the device code.
    if (job_.simulated && relocatable && !given_.has({"dlink", "lib", "r", "nodlink"})) {
      NvccArguments options = common_;
      options.remove({"link", "shared", "run"});
      Words step = more;
      append(step, {"-dlink", "-cudadevrt=none", "-o", scratch_ / "device.o"});
      runLinker(options, step);
      more.push_back(scratch_ / "device.o");
    }
    append(more, runtimeOptions());
    for (const char* name : {"o", "odir"}) {
      if (const auto value = given_.value(name)) append(more, {std::string("-") + name, *value});
    }
    runLinker(common_, more);
  }

  const NvccJob& job_;
  const NvccArguments& given_;
  std::stop_token stop_;
  NvccArguments common_;  ///< What every step is given.
  Nvcc nvcc_ = nvccForPrograms();
  Architecture architecture_ = chooseArchitecture(given_, job_.architecture, nvcc_.version);
  ScratchFolder scratch_;
};

}  // namespace

std::optional<Words> plainNvccCommand(const NvccJob& job) {
  NvccArguments arguments = job.arguments;
  const bool onlyTells = arguments.has({"V", "h", "code-ls", "arch-ls"});
  if (!onlyTells &&
      !arguments.has({"E", "M", "MM", "ptx", "cubin", "fatbin", "cuda", "optix-ir", "ltoir", "dryrun", "clean"}))
    return std::nullopt;
  const Nvcc nvcc = nvccForPrograms();
  arguments.remove({"arch", "code", "gencode"});
  Words command{nvcc.path.string()};
  if (!onlyTells) command.push_back(chooseArchitecture(job.arguments, job.architecture, nvcc.version).option("sm"));
  append(command, arguments.words());
  append(command, arguments.files);
  return command;
}

void runNvccJob(const NvccJob& job, const std::stop_token& stop) { Driver(job, stop).run(); }

}  // namespace warpdial
