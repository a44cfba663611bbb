// The picture on each of the course's cards: a diagram of the kernel's idea, with no figure in it.
#pragma once

#include "engine/experiment/manifest.h"
#include "ui/start/sketch.h"

namespace warpdial::ui {

/// A kernel that has no diagram of its own, such as a teacher's, gets the warps of its block.
void drawDiagram(const Manifest& kernel, Sketch& sketch);

}  // namespace warpdial::ui
