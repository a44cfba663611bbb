#include "engine/saved/saved.h"

#include "engine/base/error.h"
#include "engine/experiment/course_link.h"
#include "engine/experiment/kernel_files.h"
#include "engine/plan/builds.h"
#include "engine/saved/profile_json.h"
#include "engine/saved/program_launch.h"
#include "engine/saved/project_paths.h"
#include "engine/saved/released_kernels.h"

namespace warpdial {
namespace {

namespace fs = std::filesystem;

/// The studies measure these beside any kernel.
constexpr std::array kHelperKernels{"copy", "intensity", "transfer"};

/// Each is labelled with its compiler, and named as the saved program is.
std::vector<Recording> recordingsOfBothBuilds(const Manifest& manifest, const Program& saved, MeasurementStore& store) {
  std::vector<Recording> all;
  for (const CompilerKind compiler : {CompilerKind::Nvrtc, CompilerKind::Nvcc}) {
    for (Recording& recording : store.recordingsOf(*builtBy(manifest, compiler))) {
      recording.kernel = saved.fileName;
      recording.sourceHash = saved.textHash();
      if (compiler == CompilerKind::Nvcc) recording.compiler = kCompilerNames[compiler];
      all.push_back(std::move(recording));
    }
  }
  return all;
}

/// The key that the store has a recording of the experiment's own kernel under.
std::string identityOfBuild(const SavedExperiment& saved, const Recording& recording) {
  if (!saved.file) return saved.identity();
  const CompilerKind compiler = kCompilerNames.find(recording.compiler).value_or(CompilerKind::Nvrtc);
  return identityOf(*saved.file, recording.sourceHash, compiler);
}

/// Those of the present kernels, and of their earlier versions.
void addHelpersRecordings(SavedExperiment& saved, const Manifest& manifest, MeasurementStore& store,
                          const Catalogue& catalogue) {
  const std::string textHash = manifest.textHash();
  const auto isOwn = [&](const Recording& recording) {
    return recording.kernel == manifest.id && recording.sourceHash == textHash;
  };
  for (const char* id : kHelperKernels) {
    const auto helper = findKernel(catalogue, id);
    if (!helper) continue;
    for (const std::vector<Recording>& recordings : {store.recordingsOf(*helper), store.earlierRecordingsOf(id)})
      std::ranges::remove_copy_if(recordings, std::back_inserter(saved.measurements), isOwn);
  }
}

/// The experiment's own kernel may be one of the helpers too, in this version or an earlier one.
void enterMeasurements(const SavedExperiment& saved, const Catalogue& catalogue, MeasurementStore& store) {
  const std::string textHash = saved.file ? saved.file->program.textHash() : saved.kernel->textHash();
  for (const Recording& recording : saved.measurements) {
    // Those of another text than the file now holds are not the experiment's own.
    const bool isOwn = recording.kernel == saved.kernelId() && recording.sourceHash == textHash;
    if (isOwn) store.add(identityOfBuild(saved, recording), recording);
    const auto helper = findKernel(catalogue, recording.kernel);
    if (!helper || !helper->folderFiles() || (isOwn && (saved.file || !saved.kernel->isBuiltIn()))) continue;
    if (recording.sourceHash == helper->textHash()) {
      store.add(identityOf(*helper), recording);
    } else if (std::ranges::count(kHelperKernels, recording.kernel) > 0) {
      store.addEarlier(recording);
    }
  }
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
  if (file) return identityOf(*file, file->program.textHash(), file->program.compiler);
  return identityOf(*kernel);
}

FileRequest isolatedCopy(FileRequest request, const Program& withHeaders) {
  Program& program = request.program;
  std::tie(program.headers, program.includeDirectories, program.context) =
      std::tie(withHeaders.headers, withHeaders.includeDirectories, withHeaders.context);
  if (!program.isolated || program.headers.empty()) program = withoutUsersPaths(std::move(program));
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
                        .profile = portableProfile(profile),
                        .measurements = store.recordingsOf(manifest)};

  // The default size follows the GPU, and any default may change from one version to the next.
  for (const Knob& knob : manifest.knobs) {
    int64_t value = knob.initial;
    if (knob.isSize) value = defaultSize(manifest, profile);
    saved.settings.knobs.try_emplace(knob.id, value);
  }
  if (manifest.isFile()) {
    const OpenedFile& file = manifest.file();
    FileRequest& request = saved.file.emplace(isolatedCopy(file.request, manifest.program));
    if (request.settled.empty() && !request.recorded) request.settled = file.proposals;
    std::erase_if(request.settled, [](const Proposal& proposal) { return proposal.basis == Proposal::Basis::Given; });
    // What nvcc built stays the experiment's own, even while its knobs stand where only NVRTC can build.
    const Program& built = manifest.program;
    if (built.isolated && !built.whyNotNvcc.empty()) request.program.compiler = CompilerKind::Nvcc;
    saved.measurements = recordingsOfBothBuilds(manifest, request.program, store);
  }
  addHelpersRecordings(saved, manifest, store, catalogue);
  return saved;
}

void adopt(SavedExperiment& saved, const Catalogue& catalogue, MeasurementStore& store) {
  if (!hasExperiment(saved)) {
    const ProgramRun& run = *saved.program;
    if (run.launchCount == 0) fail("{} made no launch, so its run has none to show", run.name);
    fail(
        "the run of {} kept none of its launches with their data. To keep launch N, run the program again with "
        "'warpdial exec --launch N'",
        run.name);
  }
  if (saved.kernel) saved.kernel = recogniseKernel(saved.kernel, catalogue);
  if (saved.file && saved.file->courseLink && saved.file->courseLink->kernel) {
    const auto link = std::make_shared<CourseLink>(*saved.file->courseLink);
    link->kernel = recogniseKernel(link->kernel, catalogue);
    saved.file->courseLink = link;
  }
  enterMeasurements(saved, catalogue, store);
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
