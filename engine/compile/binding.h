// Turns a launch's arguments into the bytes that its compiled kernel takes.
#pragma once

#include "engine/compile/kernel.h"

namespace warpdial {

struct Binding {
  /// The first value of a `__constant__` or `__device__` variable that an argument names.
  struct Variable {
    std::string name;  ///< In the PTX.
    ArgumentBytes value;
  };

  ArgumentBytes parameters;
  std::vector<Variable> variables;
};

/// Fails, naming the argument, where one is missing, left over or of the wrong kind. Recorded bytes are only checked
/// for their length.
Binding bindLaunch(const Experiment& experiment, const LaunchStep& step, const CompiledKernel& kernel);

}  // namespace warpdial
