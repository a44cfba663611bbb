// Advice on what the compiler made of a kernel: doubles that nobody asked for, and values kept in local memory.
#pragma once

#include "engine/analysis/report.h"

namespace warpdial {

/// At most one finding each on doubles, on spills and on arrays. Each names a line that a traced thread has run.
std::vector<Finding> adviseOnCode(const CompiledKernel& kernel, const TraceReport& report);

}  // namespace warpdial
