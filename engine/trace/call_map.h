// Where each op of a decoded kernel comes from. Only the debugger asks for this.
#pragma once

#include "engine/trace/op.h"

namespace warpdial::trace {

/// A function as it was inlined at one call site. The kernel itself is the first.
struct InlinedCall {
  const ptx::Function* function = nullptr;
  uint32_t caller = 0;
  uint32_t callInstruction = 0;  ///< In the caller.
  std::map<std::string, Slot> registers{};
  std::map<std::string, uint64_t> locals{};  ///< The local addresses of its variables and parameters.
};

struct OpOrigin {
  static constexpr uint32_t kNoInstruction = ~uint32_t{0};

  uint32_t call = 0;
  uint32_t instruction = kNoInstruction;  ///< It has none if the decoder added the op, as for a loop's last jump.
};

/// With a CallMap, every instruction and every call gets an op, even one that does nothing. None is hoisted.
struct CallMap {
  std::vector<InlinedCall> calls;  ///< Each comes after its caller.
  std::vector<OpOrigin> origins;   ///< For each op.
};

}  // namespace warpdial::trace
