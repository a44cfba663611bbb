// Turns a decoded kernel into the form that warps run.
#pragma once

#include <memory>

#include "engine/trace/op.h"

namespace warpdial::trace {

/// Code that watches writes needs a WriteWatcher as its observer.
enum class Watching : uint8_t { Nothing, Writes };

/// The same ops at the same positions, with Code::steps and Code::stretches. Its registers are renumbered, so values
/// cannot be followed through it.
std::shared_ptr<const Code> forRunning(const Code& decoded, Watching watching = Watching::Nothing);

/// The same for the debugger. It watches writes, makes each access as the PTX has it, and leaves the registers in
/// `kept` their values. They are set to their new slots.
std::shared_ptr<const Code> forStepping(Code decoded, std::span<Slot> kept);

}  // namespace warpdial::trace
