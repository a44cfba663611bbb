// Fits a program's recorded arguments and variables to its kernel, which may have been compiled again.
#pragma once

#include "engine/compile/kernel.h"

namespace warpdial {

/// The named arguments of the experiment's one launch become bytes: the recorded ones, with the named ones laid over
/// them. Fails for a name that the kernel has no use for.
void bindRecordedArguments(Experiment& experiment, const Experiment& recorded, const CompiledKernel& kernel);

/// Another build may spell a variable's name otherwise, or leave out one that the kernel does not use.
void matchVariables(std::vector<Buffer>& buffers, const CompiledKernel& kernel);

/// Copies a parameter's bytes, with the pointers among them. The two must be of one size.
void copyArgument(const ArgumentBytes& from, const Parameter& source, ArgumentBytes& to, const Parameter& target);

/// "add(float const* a, int n)"
std::string describeSignature(const CompiledKernel& kernel);

}  // namespace warpdial
