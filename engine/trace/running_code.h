// Turns a decoded kernel into the form that warps run.
#pragma once

#include <memory>

#include "engine/trace/op.h"

namespace warpdial::trace {

/// The same ops at the same positions, with Code::steps and Code::stretches. Its registers are renumbered, so values
/// cannot be followed through it.
std::shared_ptr<const Code> forRunning(const Code& decoded);

}  // namespace warpdial::trace
