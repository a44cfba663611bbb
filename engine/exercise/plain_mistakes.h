// Mistakes that nvcc would refuse, but that get past a build of the kernel alone.
#pragma once

#include "engine/exercise/answer_build.h"
#include "engine/source/unit.h"

namespace warpdial {

/// Host code is not compiled, so only its shape is looked at: stray marks, brackets that do not pair, a file cut short.
/// A function with no `__device__` is found by the lines that it left in `kernel`.
std::optional<AnswerFault> findPlainMistake(const source::Unit& unit, const CompiledKernel& kernel);

}  // namespace warpdial
