// How the block, the grid and the shared memory of a program's launch follow the sliders.
#pragma once

#include "engine/compile/kernel.h"
#include "engine/experiment/settings.h"
#include "engine/source/unit.h"

namespace warpdial::propose {

/// Expressions, which give the recorded numbers until a slider moves.
struct RecordedShape {
  Extents block{};
  Extents grid{};
  std::string sharedBytes{};
};

/// Each part is the file's own expression, such as TILE, where that gives what was recorded and has a meaning in
/// `edited`. Any other is the recorded number. Where the file's grid does not follow the block, it keeps its threads.
/// `original`, `unit` and `kernel` are of the code that ran.
RecordedShape shapeOfLaunch(const Manifest& original, const Manifest& edited, const source::Unit& unit,
                            const CompiledKernel& kernel, const Profile& profile);

}  // namespace warpdial::propose
