// `calibrate`.
#include "app/commands.h"
#include "app/json_output.h"
#include "app/session.h"
#include "engine/base/table.h"
#include "engine/measure/calibration.h"
#include "engine/measure/kept_calibrations.h"
#include "engine/platform/files.h"
#include "kernels/catalogue.h"

namespace warpdial::app {
namespace {

/// The file that was asked for is still written where the data folder cannot be.
std::optional<std::string> tryToKeep(const Profile& profile) {
  try {
    return keepCalibration(profile).string();
  } catch (const Error& error) {
    fmt::print(stderr, "warpdial: the calibration will not be picked up by itself: {}\n", error.what());
    return std::nullopt;
  }
}

}  // namespace

int calibrateCommand(const Options& options) {
  Compiler compiler;
  Benchmarker benchmarker(openDevice(deviceRequest(options)), compiler);
  const Profile profile = calibrate(benchmarker, builtInCatalogue(), [](int done, std::string_view next) {
    fmt::print(stderr, "{:2} of {}: {}\n", done + 1, kCalibrationSteps, next);
  });
  const auto kept = tryToKeep(profile);
  std::string path = options.output;
  if (path.empty()) path = profile.id + ".json";
  writeFile(path, serialise(profile));
  if (options.json) {
    Json json = newDocument();
    json.update({{"file", path}, {"calibration_file", valueOrNull(kept)}, {"profile", toJson(profile)}});
    print(json);
  } else {
    Table table;
    const auto addRow = [&](const char* key, double rate) { table.push_back({key, fmt::format("{}", rate)}); };
    forEachRate(profile.rates.value(), addRow);
    forEachOptionalRate(profile.rates.value(), [&](const char* key, double rate) {
      if (rate > 0) addRow(key, rate);
    });
    fmt::print("{}\n{}Saved {}. Give that file to --device, on any machine.\n", profile.name, alignColumns(table, "  "),
               path);
    if (kept) fmt::print("Kept {}, which is used from now on for this GPU, and as --device {}.\n", *kept, profile.id);
  }
  return kDone;
}

}  // namespace warpdial::app
