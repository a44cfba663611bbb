// The exercises that a command knows of.
#pragma once

#include "app/options.h"
#include "engine/exercise/exercise.h"

namespace warpdial::app {

/// The built-in ones, with those of --kernels and of the standing folders. Warns of any that is left out.
Exercises exercisesFor(const Options& options);

}  // namespace warpdial::app
