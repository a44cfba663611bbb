// Where the controls stand, and the experiment that follows from that.
#pragma once

#include <optional>
#include <string>

#include "engine/experiment/manifest.h"
#include "engine/experiment/profile.h"

namespace warpdial {

struct Settings {
  KnobValues knobs{};  ///< A knob that is absent has its default.
  Dim3 block{};
  std::optional<Dim3> grid{};  ///< Absent: fit the data.
  std::optional<uint64_t> sharedBytes{};
  bool blockFollows = false;  ///< The block is as a file's expressions say, or a rung, until it is set.

  auto operator<=>(const Settings&) const = default;
};

Settings initialSettings(const Manifest& manifest);

/// For settings that were read from a file: fails for a value that its knob cannot take, and drops knobs that a user's
/// file no longer has.
Settings checkedSettings(const Manifest& manifest, Settings settings);

/// The ids of the knobs that have no effect at these settings.
std::vector<std::string> idleKnobs(const Manifest& manifest, const Settings& settings);

/// Whether an expression of the knobs and the block is not 0.
bool holds(const Manifest& manifest, const Settings& settings, const std::string& expression);

/// The rung of its default knobs. The manifest must have a ladder.
const Rung& openingRung(const Manifest& manifest);

/// Whether the kernel is meant to give a wrong result here.
bool meantToBeWrong(const Manifest& manifest, const Settings& settings);

/// Gives every knob a value, and idle ones their default: equal experiments then have equal settings.
Settings resolve(const Manifest& manifest, Settings settings, const Profile& profile);

/// The smallest size that is far larger than the L2, or else the largest that fits in half of the free memory.
int64_t defaultSize(const Manifest& manifest, const Profile& profile);

/// The source that the settings choose, with their macros and constants.
Program programAt(const Manifest& manifest, const Settings& settings, const Profile& profile);

/// `settings` must be resolved. Limits are not checked here.
Experiment instantiate(const Manifest& manifest, const Settings& settings, const Profile& profile);

/// "padding 0 → 1, block 32×8 → 16×16". Both are resolved.
std::string describeChanges(const Manifest& manifest, const Settings& from, const Settings& to);

/// "memory = shared, padding = 1": the knobs that have an effect, but for `except`.
std::string describeKnobs(const Manifest& manifest, const Settings& settings, std::string_view except = {});

}  // namespace warpdial
