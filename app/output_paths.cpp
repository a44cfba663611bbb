#include "app/output_paths.h"

#include <cctype>

#include "app/kernel_options.h"
#include "engine/base/error.h"
#include "engine/experiment/kernel_files.h"
#include "engine/source/headers.h"

namespace warpdial::app {
namespace {

namespace fs = std::filesystem;

void addHeaderPaths(const Program& program, std::vector<std::string>& paths) {
  if (program.isolated || program.builtIn) return;
  for (const auto& [path, text] : program.headers) paths.push_back(path);
}

/// All but the target. Some may be no paths at all, as a stored profile's name is.
std::vector<std::string> inputPaths(const Session& session) {
  const Options& options = session.options;
  std::vector<std::string> paths{options.baseline.value_or(""), options.device};
  addHeaderPaths(session.manifest->program, paths);
  for (const std::string& argument : options.arguments)
    paths.push_back(arrayPathIn(splitAssignment(argument, "--arg").second).value_or(""));
  for (const std::string& expected : options.expectations)
    paths.push_back(splitAssignment(expected, "--expect").second);
  if (!session.target.file) return paths;

  std::vector<std::string> kernels;
  if (options.counterpart) kernels.push_back(*options.counterpart);
  for (const auto* texts : {&options.over, &options.pins}) {
    for (const std::string& text : *texts) std::ranges::move(kernelsListedIn(text), std::back_inserter(kernels));
  }
  for (const std::string& kernel : kernels) {
    FileRequest other = counterpartRequest(kernel, *session.target.file);
    if (other.path == session.target.file->path) continue;
    paths.push_back(other.path);
    if (other.program.language == Language::Cuda) source::loadHeaders(other.program);
    addHeaderPaths(other.program, paths);
  }
  return paths;
}

/// Whether the file is one of those in the folder of a teacher's kernel. `file` is canonical.
bool belongsToKernel(const Manifest& manifest, const fs::path& file) {
  const auto files = manifest.folderFiles();
  if (!files || manifest.isBuiltIn()) return false;
  std::error_code ignored;
  for (fs::path folder = file.parent_path(); folder.has_relative_path(); folder = folder.parent_path()) {
    if (fs::exists(folder / kManifestName, ignored)) return files->contains(file.lexically_relative(folder).string());
  }
  return false;
}

/// A kernel's launch, macros and functions may have been read from any such file in its project.
bool isSourceFile(const fs::path& file) {
  std::string extension = file.extension().string();
  for (char& letter : extension) letter = static_cast<char>(std::tolower(static_cast<unsigned char>(letter)));
  const auto sources = split(".cu .cuh .ptx .c .cc .cpp .cxx .h .hh .hpp .hxx .inl .inc .cmake .mk", ' ');
  return std::ranges::count(sources, extension) > 0 || file.filename() == "Makefile" ||
         file.filename() == "CMakeLists.txt";
}

/// The canonical path of the file that writing there would replace, if there is one.
std::optional<fs::path> existingFileAt(const fs::path& path) {
  // A folder on the way may not be there yet, as in "new/../k.cu".
  std::error_code ignored;
  fs::path file = fs::weakly_canonical(fs::absolute(path, ignored), ignored);
  if (!fs::is_regular_file(file, ignored)) return std::nullopt;
  return file;
}

void checkDump(const Session& session, const std::string& dump) {
  if (dump.find('=') != std::string::npos) {
    checkOutputPath(session, "--dump", splitAssignment(dump, "--dump").second);
    return;
  }
  const Plan plan = session.plan();
  for (const Buffer& buffer : plan.experiment.buffers)
    checkOutputPath(session, "--dump", fs::path(dump) / (buffer.name + ".npy"));
}

}  // namespace

void checkOutputPath(const std::vector<std::string>& inputs, std::string_view option, const fs::path& path) {
  const std::optional<fs::path> file = existingFileAt(path);
  if (!file) return;
  std::error_code ignored;
  if (std::ranges::any_of(inputs, [&](const std::string& input) { return fs::equivalent(*file, input, ignored); }))
    fail("{} would overwrite {}, which is an input of this command. Give it another name", option, path.string());
  if (isSourceFile(*file)) fail("{} would overwrite the source file {}. Give it another name", option, path.string());
}

void checkOutputPath(const Session& session, std::string_view option, const fs::path& path) {
  const std::optional<fs::path> file = existingFileAt(path);
  if (!file) return;
  std::vector<std::string> inputs = inputPaths(session);
  const bool updatesExperiment = option == "--save" && session.target.saved;
  if ((session.target.file || session.target.saved) && !updatesExperiment) inputs.push_back(session.options.target);
  if (belongsToKernel(*session.manifest, *file)) inputs.push_back(file->string());
  checkOutputPath(inputs, option, path);
}

void checkOutputPaths(const Session& session) {
  const Options& options = session.options;
  if (!options.csv.empty()) checkOutputPath(session, "--csv", options.csv);
  if (!options.output.empty()) checkOutputPath(session, "-o", options.output);
  for (const std::string& dump : options.dumps) checkDump(session, dump);
  if (options.save.empty()) return;
  std::string save = options.save;
  if (!isSavedExperiment(save)) save += kSavedExtension;
  checkOutputPath(session, "--save", save);
}

}  // namespace warpdial::app
