// Measurements as JSON, in recordings and in saved experiments alike. What was measured is read back as recorded.
#pragma once

#include "engine/experiment/json.h"
#include "engine/measure/recording.h"

namespace warpdial {

Json measurementJson(const Measurement& measurement);
Measurement readMeasurement(const Field& field, const std::string& device);

KnobValues readKnobValues(const Field& field);

Json recordingJson(const Recording& recording);
Recording readRecording(const Field& field);

}  // namespace warpdial
