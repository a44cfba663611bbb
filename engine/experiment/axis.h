// Anything that a slider moves and a sweep runs over: a knob, or one dimension of the block or the grid.
#pragma once

#include <string>
#include <vector>

#include "engine/experiment/settings.h"

namespace warpdial {

struct Axis {
  enum class Kind : uint8_t { Knob, Block, Grid };

  Kind kind = Kind::Knob;
  unsigned dimension = 0;  ///< Of the block or the grid.
  Knob knob;               ///< Its id, label and values, whatever the kind.

  /// `launch` supplies the grid where the settings leave it to fit the data.
  int64_t valueIn(const Settings& settings, const Launch& launch) const;
  Settings with(Settings settings, const Launch& launch, int64_t value) const;
};

/// Block x, y, z, grid x, y, z, then the knobs.
std::vector<Axis> axesOf(const Manifest& manifest);

/// The axis with this id, such as "block.x" or "padding". If there is none, the error lists the valid ids.
Axis findAxis(const Manifest& manifest, std::string_view id);

/// An axis other than `id`: `preferred` if the manifest has it, and otherwise the first one.
Axis otherAxis(const Manifest& manifest, std::string_view id, std::string_view preferred = {});

/// Applies "KNOB=VALUE" to the settings.
void setKnob(const Manifest& manifest, std::string_view assignment, Settings& settings);

}  // namespace warpdial
