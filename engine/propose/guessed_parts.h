// Tells which parts of a proposed launch neither the user nor the file gave.
#pragma once

#include "engine/compile/kernel.h"
#include "engine/experiment/manifest.h"
#include "engine/source/unit.h"

namespace warpdial::propose {

/// Completes the file's `guessed` from its proposals. `cleared` are the buffers that the host code sets to zero.
void addGuessedParts(Manifest& manifest, const CompiledKernel& kernel, const source::Unit& host,
                     const std::set<std::string>& cleared);

/// A saved launch is proposed again as if the user had given it, but what was a guess when it was saved still is one.
void addSettledGuesses(OpenedFile& file);

}  // namespace warpdial::propose
