#include "engine/experiment/settings_scope.h"

#include "engine/base/error.h"

namespace warpdial {

void defineExtent(Scope& scope, const std::string& name, Dim3 extent) {
  for (unsigned axis = 0; axis < 3; ++axis) scope.define(name + '.' + kAxisNames[axis], extent[axis]);
}

void defineSettings(Scope& scope, const Manifest& manifest, const Settings& settings) {
  for (const Knob& knob : manifest.knobs) {
    int64_t value = knob.initial;
    if (const auto set = settings.knobs.find(knob.id); set != settings.knobs.end()) value = set->second;
    scope.define(knob.id, static_cast<double>(value));
    for (int64_t choice = 0; choice < std::ssize(knob.choices); ++choice) {
      scope.define(knob.id + '.' + knob.choices[choice], static_cast<double>(choice == value));
    }
  }
  defineExtent(scope, "block", settings.block);
  scope.define("block.threads", static_cast<double>(settings.block.count()));
  if (manifest.isFile()) defineScalars(manifest.arguments, scope);
}

Dim3 extentIn(Scope& scope, const Extents& expressions, const std::string& what) {
  Dim3 extent;
  for (unsigned axis = 0; axis < 3; ++axis) {
    const std::string name = fmt::format("{} {}", what, kAxisNames[axis]);
    const uint64_t value = scope.count(expressions[axis], name);
    if (value == 0) fail("{} must be 1 or more, but '{}' is 0", name, expressions[axis]);
    if (value > UINT32_MAX) fail("{} is {}, over the limit of {}", name, grouped(value), grouped(UINT32_MAX));
    extent[axis] = static_cast<uint32_t>(value);
  }
  return extent;
}

Dim3 fitGrid(const Extents& expressions, Scope& scope, const Profile& profile) {
  Dim3 grid;
  for (unsigned axis = 0; axis < 3; ++axis) {
    const uint64_t wanted = scope.count(expressions[axis], "the grid");
    grid[axis] = static_cast<uint32_t>(std::clamp<uint64_t>(wanted, 1, profile.maxGrid[axis]));
  }
  return grid;
}

}  // namespace warpdial
