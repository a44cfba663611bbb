// Which matrix instructions and which tiles the views of tensor cores show for a scene.
#pragma once

#include "engine/analysis/shared_tile.h"
#include "ui/model/scene.h"

namespace warpdial::ui {

bool hasMatrixInstruction(const TraceReport& trace);
bool hasSharedTile(const TraceReport& trace);

/// An mma or a wgmma, or the wmma that multiplies.
bool isMatrixProduct(const ptx::Instruction& instruction);

/// One of each form on a line, with the products first. The line is the chosen one if that has any, and else that of
/// the product that runs most.
std::vector<const ptx::Instruction*> matrixInstructionsFor(const Scene& scene);

/// Those of the chosen line if that has any, or else of the costliest ldmatrix, or else of the first copy or wgmma.
std::vector<SharedTile> sharedTilesFor(const Scene& scene);

}  // namespace warpdial::ui
