// Turns the options into the engine's values.
#pragma once

#include "app/options.h"
#include "engine/explore/meter.h"

namespace warpdial::app {

struct Target {
  std::shared_ptr<const Manifest> manifest;
  Settings settings;
};

/// Absent for a catalogue kernel.
std::optional<FileRequest> fileRequest(const Options& options);

/// Applies --set and, for a catalogue kernel, the launch.
Settings settingsFor(const Options& options, const Manifest& manifest);

DeviceRequest deviceRequest(const Options& options);

/// A device, and the target as it stands on that device.
struct Session {
  enum class Gpu : uint8_t { Untouched, Opened };
  Session(const Options& options, Gpu gpu);

  Plan plan() const { return meter.plan(target.manifest, target.settings); }

  std::optional<FileRequest> file;
  Compiler compiler;
  Meter meter;
  Target target;
};
MeterOptions meterOptions(const Options& options, const MeasureOptions& measure);

/// The plan's settings with the changes of --pin, and their timing. Fails where they have none.
std::pair<Settings, Timing> measurePin(const Options& options, const Plan& plan, Meter& meter);

/// Reads "KNOB" or "KNOB=A,B,C". The values become the stops of the axis, in the order given.
Axis parseSweptAxis(const Manifest& manifest, std::string_view text);

}  // namespace warpdial::app
