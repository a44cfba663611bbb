#include "app/target.h"

#include <cstdio>

#include "engine/base/error.h"
#include "kernels/catalogue.h"

namespace warpdial::app {
namespace {

namespace fs = std::filesystem;

Manifest loadFile(const Options& options) {
  const fs::path path = options.target;
  std::error_code ignored;
  if (!path.has_extension() && !path.has_parent_path() && !fs::exists(path, ignored)) {
    std::vector<std::string> ids;
    for (const auto& manifest : builtInCatalogue()) ids.push_back(manifest->id);
    fail("'{}' is not a command, a file or a catalogue kernel ({}). See warpdial --help", options.target,
         join(ids, ", "));
  }
  if (path.extension() == ".ptx" || path.extension() == ".warpdial") {
    fail("{}: this version opens CUDA source, not {} files", options.target, path.extension().string());
  }
  Manifest manifest = manifestOfFile(path);
  manifest.program.kernel = options.kernel;
  for (const std::string& directory : options.includeDirectories)
    manifest.program.includeDirectories.push_back(directory);
  for (const std::string& define : options.defines) {
    const size_t equals = define.find('=');
    manifest.program.defines[define.substr(0, equals)] = equals == std::string::npos ? "1" : define.substr(equals + 1);
  }
  for (const std::string& assignment : options.arguments) {
    const auto [name, value] = splitAssignment(assignment, "--arg");
    const ArgumentSpec spec = parseArgument(name, value);
    std::erase_if(manifest.arguments, [&](const ArgumentSpec& earlier) { return earlier.name == spec.name; });
    manifest.arguments.push_back(spec);
  }
  manifest.block = options.block ? parseExtent(*options.block, "--block") : Dim3{kWarpSize};
  const Dim3 grid = options.grid ? parseExtent(*options.grid, "--grid") : Dim3();
  for (unsigned axis = 0; axis < 3; ++axis) manifest.fittedGrid[axis] = std::to_string(grid[axis]);
  if (options.sharedBytes) manifest.sharedBytes = std::to_string(parseBytes(*options.sharedBytes, "--smem"));
  if (!options.block) fmt::print(stderr, "warpdial: no --block was given, so a block is one warp\n");
  if (!options.grid) fmt::print(stderr, "warpdial: no --grid was given, so the grid is one block\n");
  return manifest;
}

}  // namespace

Target loadTarget(const Options& options) {
  Target target;
  target.manifest = findKernel(
      builtInCatalogue(), options.target.empty() && options.command == Command::Window ? "transpose" : options.target);
  if (!target.manifest) {
    target.manifest = std::make_shared<const Manifest>(loadFile(options));
  } else if (!options.kernel.empty() || !options.arguments.empty() || !options.defines.empty() ||
             !options.includeDirectories.empty()) {
    fail("--kernel, --arg, -D and -I are for files; change {} with --set (see warpdial list)", target.manifest->id);
  }
  target.settings = initialSettings(*target.manifest);
  if (options.block) target.settings.block = parseExtent(*options.block, "--block");
  if (options.grid && *options.grid != "fit") target.settings.grid = parseExtent(*options.grid, "--grid");
  if (options.sharedBytes) target.settings.sharedBytes = parseBytes(*options.sharedBytes, "--smem");
  for (const std::string& assignment : options.knobs) setKnob(*target.manifest, assignment, target.settings);
  for (const std::string& id : idleKnobs(*target.manifest, target.settings)) {
    if (target.settings.knobs.contains(id)) fmt::print(stderr, "warpdial: {} has no effect at these settings\n", id);
  }
  return target;
}

DeviceRequest deviceRequest(const Options& options) {
  DeviceRequest request{options.device, std::nullopt};
  if (options.memoryCap) request.memoryCapBytes = parseBytes(*options.memoryCap, "--memory-cap");
  return request;
}

Device openDeviceAloud(const Options& options) {
  Device device = openDevice(deviceRequest(options));
  if (!device.whyNoGpu.empty())
    fmt::print(stderr, "warpdial: {}; using recordings of the {}\n", device.whyNoGpu, device.profile.name);
  return device;
}

MeterOptions meterOptions(const Options& options, const MeasureOptions& measure) {
  MeterOptions result{measure, std::nullopt, Urgency::Now};
  if (options.timeLimitSeconds) result.timeLimitMicroseconds = *options.timeLimitSeconds * 1e6;
  return result;
}

std::pair<Settings, Timing> measurePin(const Options& options, const Plan& plan, Meter& meter) {
  Settings settings = plan.settings;
  for (const std::string& assignment : options.pins) setKnob(*plan.manifest, assignment, settings);
  const Measurement measurement = meter.measure(plan.manifest, settings, meterOptions(options, {Coverage::Sample}));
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
