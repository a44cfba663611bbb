// The picture on each of the course's cards: a diagram of the kernel's idea, with no figure in it.
#pragma once

#include "engine/experiment/manifest.h"
#include "ui/start/sketch.h"

namespace warpdial::ui {

/// A teacher's kernel may borrow a built-in one's, by its manifest's `picture`. With none it gets the warps of its
/// block.
void drawDiagram(const Manifest& kernel, Sketch& sketch);

}  // namespace warpdial::ui
