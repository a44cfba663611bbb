#include "app/target.h"

#include <cstdio>

#include "engine/base/error.h"
#include "engine/propose/open_file.h"
#include "kernels/catalogue.h"

namespace warpdial::app {
namespace {

namespace fs = std::filesystem;

void setFlags(const Options& options, Program& program) {
  std::vector<std::string> words;
  for (const std::string& directory : options.includeDirectories) words.insert(words.end(), {"-I", directory});
  for (const std::string& define : options.defines) words.insert(words.end(), {"-D", define});
  if (options.standard) words.push_back("-std=" + *options.standard);
  if (options.architecture) words.push_back("-arch=" + *options.architecture);
  if (options.fastMath) words.emplace_back("--use_fast_math");
  if (options.maxRegisters != 0) words.push_back(fmt::format("-maxrregcount={}", options.maxRegisters));
  setCompilerOptions(program, words, true);
}

/// "48KiB" is a number, and "4 * block.x" an expression.
std::string bytesExpression(const std::string& text, std::string_view option) {
  const bool plain =
      text.find_first_not_of("0123456789.- KMGTiBkb") == std::string::npos && (text.empty() || text[0] <= '9');
  return plain ? std::to_string(parseBytes(text, option)) : text;
}

Device deviceFor(const Options& options, Session::Gpu gpu, bool isFile) {
  DeviceRequest request = deviceRequest(options);
  if (gpu == Session::Gpu::Untouched) return {describeDevice(request), nullptr, {}};
  request.onlyOwnCode = isFile || options.command == Command::Validate;
  Device device = openDevice(request);
  if (!device.whyNoGpu.empty())
    fmt::print(stderr, "warpdial: {}; using {} of the {}\n", device.whyNoGpu,
               isFile ? "the profile" : "recordings and the profile", device.profile.name);
  return device;
}

}  // namespace

std::optional<FileRequest> fileRequest(const Options& options) {
  if (options.target.empty() || findKernel(builtInCatalogue(), options.target)) {
    const bool flagged = options.standard || options.architecture || options.fastMath || options.maxRegisters != 0 ||
                         options.usefulBytes;
    if (flagged || !options.kernel.empty() || !options.arguments.empty() || !options.defines.empty() ||
        !options.includeDirectories.empty())
      fail("--kernel, --arg, -D, -I and the compiler's options are for files; change {} with --set (see warpdial list)",
           options.target);
    if (options.target.empty() && options.command != Command::Window) fail("the target is empty");
    return std::nullopt;
  }
  const fs::path path = options.target;
  std::error_code ignored;
  if (!path.has_extension() && !path.has_parent_path() && !fs::exists(path, ignored)) {
    std::vector<std::string> ids;
    for (const auto& manifest : builtInCatalogue()) ids.push_back(manifest->id);
    fail("'{}' is not a command, a file or a catalogue kernel ({}). See warpdial --help", options.target,
         join(ids, ", "));
  }
  if (path.extension() == ".warpdial") fail("{}: this version does not open saved experiments", options.target);
  FileRequest request = requestFor(options.target);
  request.program.kernel = options.kernel;
  setFlags(options, request.program);
  for (const std::string& assignment : options.arguments) {
    const auto [name, value] = splitAssignment(assignment, "--arg");
    request.set(parseArgument(name, value));
  }
  if (options.block) request.block = parseExtents(*options.block, "--block");
  if (options.grid && *options.grid != "fit") request.grid = parseExtents(*options.grid, "--grid");
  if (options.sharedBytes) request.sharedBytes = bytesExpression(*options.sharedBytes, "--smem");
  request.usefulBytes = options.usefulBytes;
  return request;
}

Settings settingsFor(const Options& options, const Manifest& manifest) {
  Settings settings = initialSettings(manifest);
  if (!manifest.file) {
    if (options.block) settings.block = parseExtent(*options.block, "--block");
    if (options.grid && *options.grid != "fit") settings.grid = parseExtent(*options.grid, "--grid");
    if (options.sharedBytes) settings.sharedBytes = parseBytes(*options.sharedBytes, "--smem");
  }
  for (const std::string& assignment : options.knobs) setKnob(manifest, assignment, settings);
  for (const std::string& id : idleKnobs(manifest, settings)) {
    if (settings.knobs.contains(id)) fmt::print(stderr, "warpdial: {} has no effect at these settings\n", id);
  }
  return settings;
}

DeviceRequest deviceRequest(const Options& options) {
  DeviceRequest request{options.device, std::nullopt};
  if (options.memoryCap) request.memoryCapBytes = parseBytes(*options.memoryCap, "--memory-cap");
  if (options.runner)
    request.remote = connectTo(*options.runner, options.runnerPatienceSeconds,
                               [](std::string_view news) { fmt::print(stderr, "{}\n", news); });
  return request;
}

Session::Session(const Options& options, Gpu gpu)
    : file(fileRequest(options)), meter(deviceFor(options, gpu, file.has_value()), compiler) {
  const Profile& profile = meter.device().profile;
  if (const auto& wanted = options.architecture;
      wanted && *wanted != "native" &&
      wanted->substr(wanted->find('_') + 1, 2) != std::to_string(profile.architecture).substr(0, 2))
    fail("--arch is {}, but the {} is sm_{}; choose the GPU with --device", *wanted, profile.name,
         profile.architecture);
  target.manifest = file ? openFile(*file, profile, compiler) : findKernel(builtInCatalogue(), options.target);
  target.settings = settingsFor(options, *target.manifest);
  if (const auto& opened = target.manifest->file) {
    for (const std::string& note : opened->notes) fmt::print(stderr, "warpdial: {}\n", note);
  }
}

MeterOptions meterOptions(const Options& options, const MeasureOptions& measure) {
  MeterOptions result{measure, std::nullopt, Urgency::Now};
  if (options.timeLimitSeconds) result.timeLimitMicroseconds = *options.timeLimitSeconds * 1e6;
  return result;
}

std::pair<Settings, Timing> measurePin(const Options& options, const Plan& plan, Meter& meter) {
  Settings settings = plan.settings;
  for (const std::string& assignment : options.pins) setKnob(*plan.manifest, assignment, settings);
  const Measurement measurement =
      meter.measureOrEstimate(plan.manifest, settings, meterOptions(options, {Coverage::Sample}));
  if (!measurement.timing) fail("the pinned run has no timing: {}", measurement.message);
  return {resolve(*plan.manifest, measurement.shrunkTo.value_or(settings), plan.profile), *measurement.timing};
}

Axis parseSweptAxis(const Manifest& manifest, std::string_view text) {
  if (text.find('=') == std::string_view::npos) return findAxis(manifest, text);
  const auto [id, list] = splitAssignment(text, "--over");
  Axis axis = findAxis(manifest, id);
  std::vector<int64_t> values;
  for (const std::string_view value : split(list, ',')) values.push_back(axis.knob.parse(value));
  axis.knob.stops = values;
  return axis;
}

}  // namespace warpdial::app
