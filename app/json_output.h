// The engine's values as the JSON that scripts rely on. Fields may be added, but never renamed or removed.
#pragma once

#include "engine/estimate/estimate.h"
#include "engine/experiment/json.h"
#include "engine/study/studies.h"

namespace warpdial::app {

/// An object that holds the format's version.
Json newDocument();
void print(const Json& json);

/// The value, or JSON's null if it is absent.
template <typename T>
Json valueOrNull(const std::optional<T>& value) {
  if (!value) return nullptr;
  return *value;
}

/// The text, or JSON's null if it is empty.
Json textOrNull(const std::string& text);

Json knobValueJson(const Knob& knob, int64_t value);
Json manifestJson(const Manifest& manifest, const Profile& profile);
void addStudies(Json& json, const Studies& studies);
void addResult(Json& json, const Result& result);
Json timingJson(const Timing& timing);
Json estimateJson(const Estimate& estimate, const std::optional<Timing>& measured, const Profile& profile);
void addMeasurement(Json& json, const Manifest& manifest, const Measurement& measurement);

}  // namespace warpdial::app
