#include "engine/experiment/axis.h"

#include <limits>

#include "engine/base/error.h"

namespace warpdial {
namespace {

Axis launchAxis(Axis::Kind kind, unsigned dimension) {
  const bool isBlock = kind == Axis::Kind::Block;
  const char letter = kAxisNames[dimension];
  Axis axis{.kind = kind, .dimension = dimension};
  Knob& knob = axis.knob;
  if (isBlock) {
    knob.id = fmt::format("block.{}", letter);
    knob.label = fmt::format("Block {}", letter);
    knob.help = fmt::format("Threads in a block along {}", letter);
  } else {
    knob.id = fmt::format("grid.{}", letter);
    knob.label = fmt::format("Grid {}", letter);
    knob.help = fmt::format("Blocks in the grid along {}", letter);
  }
  knob.minimum = 1;
  knob.initial = 1;
  // The GPU's limits are checked with the whole launch, where the message can name them.
  knob.maximum = std::numeric_limits<uint32_t>::max();
  constexpr Dim3 kLastBlock{1024, 1024, 64};
  constexpr Dim3 kLastGrid{1U << 22, 1U << 12, 1U << 6};
  const int64_t last = (isBlock ? kLastBlock : kLastGrid)[dimension];
  for (int64_t value = 1; value <= last; value *= 2) {
    knob.stops.push_back(value);
    if (isBlock && dimension == 0 && value >= kWarpSize && value < last) knob.stops.push_back(value + value / 2);
  }
  return axis;
}

std::string listIds(const std::vector<Axis>& axes) {
  std::vector<std::string> ids;
  ids.reserve(axes.size());
  for (const Axis& axis : axes) ids.push_back(axis.knob.id);
  return join(ids, ", ");
}

}  // namespace

int64_t Axis::valueIn(const Settings& settings, const Launch& launch) const {
  if (kind == Kind::Knob) return settings.knobs.at(knob.id);
  if (kind != Kind::Block) return settings.grid.value_or(launch.grid)[dimension];
  if (settings.blockFollows) return launch.block[dimension];
  return settings.block[dimension];
}

Settings Axis::with(Settings settings, const Launch& launch, int64_t value) const {
  if (kind == Kind::Knob) {
    settings.knobs[knob.id] = value;
  } else if (kind == Kind::Block) {
    if (settings.blockFollows && launch.block != Dim3()) settings.block = launch.block;
    settings.block[dimension] = static_cast<uint32_t>(value);
    settings.blockFollows = false;
  } else {
    Dim3 grid = settings.grid.value_or(launch.grid);
    grid[dimension] = static_cast<uint32_t>(value);
    settings.grid = grid;
  }
  return settings;
}

std::vector<Axis> axesOf(const Manifest& manifest) {
  std::vector<Axis> axes;
  for (const auto kind : {Axis::Kind::Block, Axis::Kind::Grid}) {
    for (unsigned dimension = 0; dimension < 3 && manifest.launchesKernel(); ++dimension)
      axes.push_back(launchAxis(kind, dimension));
  }
  for (const Knob& knob : manifest.knobs) axes.push_back({.kind = Axis::Kind::Knob, .knob = knob});
  return axes;
}

Axis findAxis(const Manifest& manifest, std::string_view id) {
  if (const Knob* knob = manifest.findKnob(id)) return {.kind = Axis::Kind::Knob, .knob = *knob};
  const auto axes = axesOf(manifest);
  for (const Axis& axis : axes) {
    if (axis.knob.id == id) return axis;
  }
  fail("{} has no knob '{}'; it has {}", manifest.id, id, listIds(axes));
}

Axis otherAxis(const Manifest& manifest, std::string_view id, std::string_view preferred) {
  const auto axes = axesOf(manifest);
  return *std::ranges::max_element(
      axes, {}, [&](const Axis& axis) { return std::pair(axis.knob.id != id, axis.knob.id == preferred); });
}

void setKnob(const Manifest& manifest, std::string_view assignment, Settings& settings) {
  const auto [id, text] = splitAssignment(assignment, "--set");
  const Axis axis = findAxis(manifest, id);
  settings = axis.with(settings, Launch(), axis.knob.parse(text));
}

}  // namespace warpdial
