// Judges a class's files, on all the cores.
#pragma once

#include "engine/exercise/judge.h"
#include "engine/exercise/limited_compiler.h"

namespace warpdial {

/// One judgement for each path, in their order. Whatever is wrong with a file fails that file alone. It throws an Error
/// only where no file can be judged: there is no compiler, or the exercise's own solution fails.
std::vector<Judgement> gradeFiles(const Exercise& exercise, const std::vector<std::string>& paths,
                                  CompileLimits limits = {});

}  // namespace warpdial
