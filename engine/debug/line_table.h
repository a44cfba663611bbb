// Which line of the source each instruction of a function belongs to, as someone who steps through it would say.
#pragma once

#include "engine/ptx/module.h"

namespace warpdial::debug {

struct InstructionLine {
  int line = 0;        ///< 0 in a function of another file, which is stepped over as a part of its caller's line.
  uint32_t scope = 0;  ///< Tells apart the copies of functions that the compiler has inlined.
  uint8_t depth = 0;   ///< How many of those it is in.
  /// The compiler added it between two lines: a prologue, a jump, or a move where branches meet. No thread stops at it.
  bool isGlue = false;
  /// A thread that stops here is about to run the line anew. Elsewhere it only goes on with it, as after a call.
  bool startsVisit = false;
  /// It is in the last part of a `for`, which makes one visit together with the test that follows it.
  bool isIncrement = false;
};

/// One for each instruction.
std::vector<InstructionLine> linesOf(const ptx::Function& function, bool isDebugBuild);

}  // namespace warpdial::debug
