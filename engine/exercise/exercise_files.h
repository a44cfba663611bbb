// Makes an exercise of the files of its folder, wherever those come from.
#pragma once

#include "engine/exercise/exercise.h"

namespace warpdial {

/// `id` serves where `exercise.json` has none, and `folder` names it in errors. It evaluates every expression, but
/// compiles nothing.
Exercise exerciseOf(const KernelFiles& files, const std::string& id, const std::string& folder);

}  // namespace warpdial
