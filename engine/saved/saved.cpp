#include "engine/saved/saved.h"

#include "engine/base/error.h"
#include "engine/experiment/kernel_files.h"
#include "engine/source/unit.h"

namespace warpdial {
namespace {

namespace fs = std::filesystem;

/// The studies measure these beside any kernel.
constexpr std::array kHelperKernels{"copy", "intensity", "transfer"};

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

/// A saved GPU may be older or newer than any that this machine's compiler knows.
void fitToCompiler(Profile& profile) {
  std::vector<int> known{defaultProfile().architecture};
  if (hasNvrtc()) known = nvrtcInfo().architectures;
  if (std::ranges::count(known, profile.compiledFor()) == 0)
    profile.standIn = std::ranges::min(known, {}, [&](int other) { return std::abs(other - profile.architecture); });
}

}  // namespace

std::string SavedExperiment::identity() const {
  if (file) return file->identity(file->program.textHash());
  return identityOf(*kernel);
}

FileRequest isolatedCopy(FileRequest request, const Program& withHeaders) {
  Program& program = request.program;
  std::tie(program.headers, program.includeDirectories, program.context) =
      std::tie(withHeaders.headers, withHeaders.includeDirectories, withHeaders.context);
  if (program.headers.empty()) program.includeDirectories.clear();
  // An include that spells out a whole path, or climbs out of the project, needs the paths as they are.
  if (!program.isolated && !program.headers.empty()) {
    if (Program elsewhere = moved(program); foundIncludes(elsewhere) == foundIncludes(program))
      program = std::move(elsewhere);
  }
  program.isolated = true;
  request.path.clear();
  for (ArgumentSpec& argument : request.arguments) {
    if (namesArrayFile(argument.text)) argument.text = fs::path(argument.text).filename().string();
  }
  return request;
}

SavedExperiment capture(const std::shared_ptr<const Manifest>& kernel, const Settings& settings, const Profile& profile,
                        MeasurementStore& store, const Catalogue& catalogue) {
  const Manifest& manifest = *kernel;
  SavedExperiment saved{.kernel = manifest.isFile() ? nullptr : kernel,
                        .settings = settings,
                        .profile = profile,
                        .measurements = store.recordingsOf(manifest)};
  // A live GPU's number means nothing on another machine.
  const auto stored = std::ranges::find(storedProfiles(), profile.name, &Profile::name);
  if (parseInteger(profile.id)) {
    saved.profile.id = "saved";
    if (stored != storedProfiles().end()) saved.profile.id = stored->id;
  }
  // The default size follows the GPU, and any default may change from one version to the next.
  for (const Knob& knob : manifest.knobs) {
    int64_t value = knob.initial;
    if (knob.isSize) value = defaultSize(manifest, profile);
    saved.settings.knobs.try_emplace(knob.id, value);
  }
  if (manifest.isFile()) {
    const OpenedFile& file = manifest.file();
    FileRequest& request = saved.file.emplace(isolatedCopy(file.request, manifest.program));
    if (request.settled.empty()) request.settled = file.proposals;
    std::erase_if(request.settled, [](const Proposal& proposal) { return proposal.basis == Proposal::Basis::Given; });
    for (Recording& recording : saved.measurements)
      std::tie(recording.kernel, recording.sourceHash) =
          std::pair(request.program.fileName, request.program.textHash());
  }
  for (const char* id : kHelperKernels) {
    if (const auto helper = findKernel(catalogue, id); helper && manifest.id != id)
      std::ranges::move(store.recordingsOf(*helper), std::back_inserter(saved.measurements));
  }
  return saved;
}

void adopt(SavedExperiment& saved, const Catalogue& catalogue, MeasurementStore& store) {
  if (saved.kernel && !saved.kernel->isRecordedRun()) {
    const auto own = std::ranges::find_if(
        catalogue, [&](const auto& other) { return other->folderFiles() && behaveAlike(*other, *saved.kernel); });
    if (own != catalogue.end()) saved.kernel = *own;
  }
  const Program& program = saved.file ? saved.file->program : saved.kernel->program;
  const std::string& id = saved.kernelId();
  // Measurements of another text than the file now holds are left out.
  for (const Recording& recording : saved.measurements) {
    const auto helper = findKernel(catalogue, recording.kernel);
    if (recording.kernel == id && recording.sourceHash == program.textHash()) {
      store.add(saved.identity(), recording);
    } else if (recording.kernel != id && helper && helper->folderFiles() &&
               recording.sourceHash == helper->program.textHash()) {
      store.add(identityOf(*helper), recording);
    }
  }
  if (saved.pin && !saved.pin->identity.empty()) saved.pin->identity = saved.identity();

  fitToCompiler(saved.profile);
}

Pin pinToSave(Pin pin, const Manifest& manifest) {
  if (pin.identity != identityOf(manifest)) pin.identity.clear();
  return pin;
}

bool isSavedExperiment(const fs::path& path) {
  const auto lower = [](unsigned char letter) { return std::tolower(letter); };
  return std::ranges::equal(path.extension().string(), kSavedExtension, {}, lower);
}

}  // namespace warpdial
