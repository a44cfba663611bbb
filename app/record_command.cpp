// `record`.
#include "app/commands.h"
#include "app/json_output.h"
#include "app/session.h"
#include "engine/experiment/kernel_files.h"
#include "engine/platform/files.h"
#include "engine/study/recorder.h"

namespace warpdial::app {
namespace {

namespace fs = std::filesystem;

/// The path of a recording. If `folder` holds the kernel's own folder, the recording goes there and is named after the
/// GPU. Otherwise it is KERNEL.json in `folder`.
fs::path placeFor(const fs::path& folder, const Manifest& manifest, const Profile& profile) {
  std::error_code ignored;
  if (!fs::exists(folder / manifest.id / kManifestName, ignored)) return folder / (manifest.id + ".json");
  const auto stored = std::ranges::find(storedProfiles(), profile.name, &Profile::name);
  std::string name = profile.name;
  if (stored != storedProfiles().end()) name = stored->id;
  std::ranges::replace_if(
      name, [](unsigned char letter) { return std::isalnum(letter) == 0; }, '-');
  fs::create_directories(folder / manifest.id / kRecordingsFolder, ignored);
  return folder / manifest.id / kRecordingsFolder / (name + ".json");
}

}  // namespace

int recordCommand(const Options& options) {
  const Catalogue catalogue = catalogueFor(options);
  Catalogue kernels;
  for (const std::string& id : options.recordedKernels) {
    if (!kernels.emplace_back(findKernel(catalogue, id))) fail("there is no catalogue kernel '{}'", id);
  }
  if (kernels.empty())
    std::ranges::copy_if(catalogue, std::back_inserter(kernels),
                         [&](const auto& kernel) { return kernel->program.builtIn == options.kernelFolders.empty(); });
  std::error_code ignored;
  if (!fs::is_directory(options.output, ignored)) fail("{} is not a folder", options.output);
  Compiler compiler;
  Benchmarker benchmarker(openDevice(deviceRequest(options)), compiler);
  Json json = newDocument();
  for (const auto& manifest : kernels) {
    const Recording recording = record(manifest, benchmarker, [&](size_t done, size_t total) {
      if (done % 100 == 0 || done == total) fmt::print(stderr, "{}: {} of {} points\n", manifest->id, done, total);
    });
    const fs::path path = placeFor(options.output, *manifest, benchmarker.device().profile);
    writeFile(path, serialise(recording));
    json["recordings"].push_back(
        {{"kernel", manifest->id}, {"points", recording.points.size()}, {"file", path.string()}});
  }
  if (options.json) print(json);
  return kDone;
}

}  // namespace warpdial::app
