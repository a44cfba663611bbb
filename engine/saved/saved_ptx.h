// Puts the PTX of a user's file into a saved experiment, so that it opens with the same counts and needs no nvcc.
#pragma once

#include "engine/plan/compiler.h"
#include "engine/saved/saved.h"

namespace warpdial {

/// `saved` was captured from `manifest`. It gets the PTX at its settings and, as room allows, every other build of that
/// source by nvcc that is at hand, as those of a sweep are. Nothing is compiled.
void addPtx(SavedExperiment& saved, const Manifest& manifest, const std::vector<Compiler::Build>& builds);

}  // namespace warpdial
