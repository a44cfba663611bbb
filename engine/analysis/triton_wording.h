// Findings are worded for CUDA C++. This gives those of a Triton kernel the remedies that Triton has.
#pragma once

#include "engine/analysis/finding.h"

namespace warpdial {

void wordForTriton(Finding& finding);

}  // namespace warpdial
