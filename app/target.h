// Turns the options into the engine's values.
#pragma once

#include "app/options.h"
#include "engine/explore/meter.h"

namespace warpdial::app {

struct Target {
  std::shared_ptr<const Manifest> manifest;
  Settings settings;
};

Target loadTarget(const Options& options);
DeviceRequest deviceRequest(const Options& options);

/// Opens the device, and says on standard error where a recording stands in for a GPU.
Device openDeviceAloud(const Options& options);
MeterOptions meterOptions(const Options& options, const MeasureOptions& measure);

/// The plan's settings with the changes of --pin, and their timing. Fails where they have none.
std::pair<Settings, Timing> measurePin(const Options& options, const Plan& plan, Meter& meter);

/// Reads "KNOB" or "KNOB=A,B,C". The values become the stops of the axis, in the order given.
Axis parseSweptAxis(const Manifest& manifest, std::string_view text);

}  // namespace warpdial::app
