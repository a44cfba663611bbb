// The knobs of a program's launch: the source's constants, the template's numbers and the whole numbers that were
// passed.
#pragma once

#include "engine/compile/kernel.h"
#include "engine/experiment/manifest.h"
#include "engine/source/unit.h"

namespace warpdial::propose {

/// It has no block, grid or shared memory yet. Its arguments are only those that may differ from the recorded ones.
/// `kernel` must take as many bytes as were recorded.
Manifest manifestWithKnobs(const FileRequest& request, Program program, const source::Unit& unit,
                           const CompiledKernel& kernel);

/// The number that was passed, as for --arg. Absent for a pointer, a texture or a struct.
std::optional<std::string> recordedNumber(const ArgumentBytes& arguments, const Parameter& leaf);

}  // namespace warpdial::propose
