#include "engine/experiment/settings.h"

#include "engine/base/error.h"

namespace warpdial {
namespace {

void defineExtent(Scope& scope, const std::string& name, Dim3 extent) {
  for (unsigned axis = 0; axis < 3; ++axis) scope.define(name + '.' + kAxisNames[axis], extent[axis]);
}

void defineSettings(Scope& scope, const Manifest& manifest, const Settings& settings) {
  for (const Knob& knob : manifest.knobs) {
    const auto set = settings.knobs.find(knob.id);
    const int64_t value = set == settings.knobs.end() ? knob.initial : set->second;
    scope.define(knob.id, static_cast<double>(value));
    for (int64_t choice = 0; choice < std::ssize(knob.choices); ++choice) {
      scope.define(knob.id + '.' + knob.choices[choice], choice == value ? 1 : 0);
    }
  }
  defineExtent(scope, "block", settings.block);
  scope.define("block.threads", static_cast<double>(settings.block.count()));
}

/// Catalogue kernels loop over a grid too small for the data, so a fitted grid may stop at the GPU's limit.
Dim3 fitGrid(const Manifest& manifest, Scope& scope, const Profile& profile) {
  Dim3 grid;
  for (unsigned axis = 0; axis < 3; ++axis) {
    const uint64_t wanted = scope.count(manifest.fittedGrid[axis], "the grid");
    grid[axis] = static_cast<uint32_t>(std::clamp<uint64_t>(wanted, 1, profile.maxGrid[axis]));
  }
  return grid;
}

Program programIn(const Manifest& manifest, Scope& scope) {
  Program program = manifest.program;
  for (const auto& [name, expression] : manifest.defines) {
    program.defines[name] = std::to_string(scope.count(expression, name));
  }
  return program;
}

struct Footprint {
  uint64_t totalBytes = 0;
  uint64_t largestBytes = 0;
  uint64_t textureElements = 0;  ///< As if every texture were in use, so that the default suits each memory space.
};

Footprint footprint(const Manifest& manifest, Scope& scope) {
  Footprint result;
  for (const ArgumentSpec& argument : manifest.arguments) {
    const auto* buffer = std::get_if<BufferSpec>(&argument.value);
    if (buffer == nullptr) continue;
    const uint64_t count = scope.count(buffer->count, argument.name);
    result.totalBytes += count * elementBytes(buffer->type);
    result.largestBytes = std::max(result.largestBytes, count * elementBytes(buffer->type));
    for (const ArgumentSpec& other : manifest.arguments) {
      const auto* texture = std::get_if<TextureSpec>(&other.value);
      if (texture != nullptr && texture->buffer == argument.name) {
        result.textureElements = std::max(result.textureElements, count);
      }
    }
  }
  return result;
}

}  // namespace

Settings initialSettings(const Manifest& manifest) {
  Settings settings;
  settings.block = manifest.block;
  return settings;
}

std::vector<std::string> idleKnobs(const Manifest& manifest, const Settings& settings) {
  std::vector<std::string> idle;
  std::optional<Scope> scope;
  for (const Knob& knob : manifest.knobs) {
    if (knob.when.empty()) continue;
    if (!scope) defineSettings(scope.emplace(), manifest, settings);
    if (scope->evaluate(knob.when) == 0) idle.push_back(knob.id);
  }
  return idle;
}

Settings resolve(const Manifest& manifest, Settings settings, const Profile& profile) {
  for (const std::string& id : idleKnobs(manifest, settings)) settings.knobs.erase(id);
  for (const Knob& knob : manifest.knobs) {
    if (!settings.knobs.contains(knob.id)) {
      settings.knobs[knob.id] = knob.isSize ? defaultSize(manifest, profile) : knob.initial;
    }
  }
  return settings;
}

int64_t defaultSize(const Manifest& manifest, const Profile& profile) {
  constexpr uint64_t kTimesL2 = 16;
  constexpr uint64_t kLeastBytes = 64 << 20;  // Less would time the launch as much as the memory.
  const uint64_t wantedBytes = std::max(kTimesL2 * profile.l2Bytes, kLeastBytes);
  const Knob& knob = *manifest.sizeKnob();
  Scope scope;
  defineSettings(scope, manifest, initialSettings(manifest));
  int64_t chosen = knob.stops.front();
  for (const int64_t size : knob.stops) {
    scope.define(knob.id, static_cast<double>(size));
    const Footprint needs = footprint(manifest, scope);
    const uint64_t keptBytes = needs.totalBytes + profile.l2Bytes;  // Evicting the L2 takes a buffer too.
    if (keptBytes > profile.freeBytes / 2 || needs.textureElements > profile.maxTextureElements) break;
    chosen = size;
    if (needs.largestBytes >= wantedBytes) break;
  }
  return chosen;
}

Program programAt(const Manifest& manifest, const Settings& settings) {
  Scope scope;
  defineSettings(scope, manifest, settings);
  return programIn(manifest, scope);
}

Experiment instantiate(const Manifest& manifest, const Settings& settings, const Profile& profile) {
  Scope scope;
  defineSettings(scope, manifest, settings);
  Experiment experiment;
  experiment.program = programIn(manifest, scope);
  experiment.launch.block = settings.block;
  experiment.launch.grid = settings.grid ? *settings.grid : fitGrid(manifest, scope, profile);
  defineExtent(scope, "grid", experiment.launch.grid);
  // Less than the kernel's own need would make it write out of bounds.
  const uint64_t neededBytes = scope.count(manifest.sharedBytes, "shared memory");
  experiment.launch.sharedBytes = settings.sharedBytes.value_or(neededBytes);
  if (experiment.launch.sharedBytes < neededBytes) {
    fail("{} needs {} of dynamic shared memory at these settings, but was given {}", manifest.id,
         counted(neededBytes, "byte"), grouped(experiment.launch.sharedBytes));
  }
  evaluateArguments(manifest.arguments, scope, experiment);
  experiment.usefulBytes = scope.count(manifest.usefulBytes, "the useful bytes");
  return experiment;
}

std::string describeKnobs(const Manifest& manifest, const Settings& settings, std::string_view except) {
  const auto idle = idleKnobs(manifest, settings);
  std::vector<std::string> parts;
  for (const Knob& knob : manifest.knobs) {
    if (knob.id == except || std::ranges::count(idle, knob.id) > 0) continue;
    const int64_t value = settings.knobs.at(knob.id);
    parts.push_back(fmt::format("{} = {}", knob.id, knob.isSize ? grouped(value) : knob.format(value)));
  }
  return join(parts, ", ");
}

}  // namespace warpdial
