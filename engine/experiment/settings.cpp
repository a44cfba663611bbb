#include "engine/experiment/settings.h"

#include "engine/base/error.h"
#include "engine/experiment/recorded_data.h"
#include "engine/experiment/settings_scope.h"

namespace warpdial {
namespace {

/// Whether the block can follow the knobs.
bool hasBlockRule(const Manifest& manifest) {
  const auto* run = std::get_if<RecordedRun>(&manifest.origin);
  return manifest.isFile() || (run != nullptr && !run->variants.empty()) ||
         std::ranges::any_of(manifest.ladder, [](const Rung& rung) { return rung.block.has_value(); });
}

struct Needs {
  uint64_t totalBytes = 0;
  uint64_t largestBytes = 0;
  uint64_t textureElements = 0;  ///< As if every texture were in use, so that the default suits each memory space.
};

Needs needsOf(const std::vector<ArgumentSpec>& arguments, Scope& scope) {
  Experiment experiment;
  const NamedArguments values = evaluateArguments(arguments, scope, experiment);
  Needs result{.totalBytes = experiment.bufferBytes()};
  for (const Buffer& buffer : experiment.buffers) result.largestBytes = std::max(result.largestBytes, buffer.bytes());
  for (const Argument& argument : values) {
    const auto* texture = std::get_if<TextureValue>(&argument.value);
    if (texture != nullptr && texture->width == 0 && !texture->isSurface()) {
      result.textureElements =
          std::max<uint64_t>(result.textureElements, experiment.buffers[texture->buffer].rule.count);
    }
  }
  return result;
}

}  // namespace

Settings initialSettings(const Manifest& manifest) {
  Settings settings;
  settings.block = manifest.block;
  settings.blockFollows = hasBlockRule(manifest);
  return settings;
}

Settings checkedSettings(const Manifest& manifest, Settings settings) {
  std::erase_if(settings.knobs, [&](const auto& entry) {
    const auto knob = std::ranges::find(manifest.knobs, entry.first, &Knob::id);
    if (knob == manifest.knobs.end() && !manifest.isFile()) fail("{} has no knob '{:.40}'", manifest.id, entry.first);
    if (knob != manifest.knobs.end() && entry.second != knob->initial) knob->parse(std::to_string(entry.second));
    return knob == manifest.knobs.end();
  });
  settings.blockFollows = settings.blockFollows && hasBlockRule(manifest);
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

bool holds(const Manifest& manifest, const Settings& settings, const std::string& expression) {
  Scope scope;
  defineSettings(scope, manifest, settings);
  return scope.evaluate(expression) != 0;
}

const Rung& openingRung(const Manifest& manifest) {
  Scope scope;
  defineSettings(scope, manifest, initialSettings(manifest));
  return manifest.ladder[chooseRung(manifest.ladder, scope)];
}

bool meantToBeWrong(const Manifest& manifest, const Settings& settings) {
  return holds(manifest, settings, manifest.wrongWhen);
}

Settings resolve(const Manifest& manifest, Settings settings, const Profile& profile) {
  for (const std::string& id : idleKnobs(manifest, settings)) settings.knobs.erase(id);
  for (const Knob& knob : manifest.knobs) {
    if (settings.knobs.contains(knob.id)) continue;
    int64_t value = knob.initial;
    if (knob.isSize) value = defaultSize(manifest, profile);
    settings.knobs[knob.id] = value;
  }
  if (settings.blockFollows && manifest.isFile()) {
    Scope scope;
    defineSettings(scope, manifest, settings);
    settings.block = extentIn(scope, manifest.file().block, "block");
  }
  if (settings.blockFollows && !manifest.isFile() && !manifest.ladder.empty()) {
    settings.block = manifest.block;
    Scope scope;
    defineSettings(scope, manifest, settings);
    scope.define("sms", profile.multiprocessors);
    settings.block = manifest.ladder[chooseRung(manifest.ladder, scope)].block.value_or(manifest.block);
  }
  if (settings.blockFollows && manifest.isRecordedRun()) {
    if (const auto variant = variantAt(std::get<RecordedRun>(manifest.origin), settings.knobs))
      settings.block = variant->shown().launch.block;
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
  scope.define("sms", profile.multiprocessors);
  std::vector<ArgumentSpec> arguments = manifest.arguments;
  if (!manifest.ladder.empty()) arguments = manifest.ladder[chooseRung(manifest.ladder, scope)].arguments;
  for (ArgumentSpec& argument : arguments) argument.when.clear();
  int64_t chosen = knob.stops.front();
  uint64_t lastBytes = 0;
  for (const int64_t size : knob.stops) {
    scope.define(knob.id, static_cast<double>(size));
    const Needs needs = needsOf(arguments, scope);
    const uint64_t keptBytes = needs.totalBytes + profile.l2Bytes;  // Evicting the L2 takes a buffer too.
    // Where the size is not what fills the memory, a smaller one is no help.
    const bool grew = needs.totalBytes > std::exchange(lastBytes, needs.totalBytes);
    if (grew && size != chosen &&
        (keptBytes > profile.freeBytes / 2 || needs.textureElements > profile.maxTextureElements))
      break;
    chosen = size;
    if (knob.initial != 0 && size >= knob.initial) break;
    if (knob.initial == 0 && needs.largestBytes >= wantedBytes) break;
  }
  return chosen;
}

std::string describeChanges(const Manifest& manifest, const Settings& from, const Settings& to) {
  std::vector<std::string> parts;
  const auto add = [&](std::string_view name, const std::string& before, const std::string& after) {
    if (before != after) parts.push_back(fmt::format("{} {} → {}", name, before, after));
  };
  for (const Knob& knob : manifest.knobs) {
    // The knob is missing from `from` if a later edit of the source added it.
    if (from.knobs.contains(knob.id))
      add(knob.id, knob.format(from.knobs.at(knob.id)), knob.format(to.knobs.at(knob.id)));
  }
  add("block", formatExtent(from.block), formatExtent(to.block));
  const auto gridOf = [](const Settings& settings) -> std::string {
    if (!settings.grid) return "fitted";
    return formatExtent(*settings.grid);
  };
  add("grid", gridOf(from), gridOf(to));
  return join(parts, ", ");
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
