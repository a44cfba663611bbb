// The tracer's own instruction set. PTX is decoded into it once; every operand is then a register of 32 lanes.
#pragma once

#include <array>
#include <string>
#include <vector>

#include "engine/ptx/module.h"
#include "engine/trace/memory.h"

namespace warpdial::trace {

/// Narrow values are kept extended to 64 bits, and predicates as 0 or 1.
using Register = std::array<uint64_t, kWarpSize>;
using Slot = uint32_t;
constexpr Slot kNoSlot = ~Slot{0};

/// What an op can see of the warp that runs it.
struct Warp {
  std::vector<Register> registers;
  unsigned index = 0;
  LaneMask live = 0;  ///< Lanes that exist and have not exited.
  Memory* memory = nullptr;
  TraceObserver* observer = nullptr;

  Register& operator[](Slot slot) { return registers[slot]; }
  unsigned thread(unsigned lane) const { return index * kWarpSize + lane; }

  LaneMask lanesWhere(Slot predicate) const {
    LaneMask mask = 0;
    for (unsigned lane = 0; lane < kWarpSize; ++lane)
      mask |= static_cast<LaneMask>(registers[predicate][lane] & 1) << lane;
    return mask;
  }
};

struct Op;
using Handler = void (*)(const Op& op, Warp& warp, LaneMask lanes);

enum class Flow : uint8_t {
  Next,
  Branch,  ///< To `target`.
  Exit,
  Trap,
  Collective,  ///< Waits for the lanes in the mask `in[0]`, then runs.
  Barrier,     ///< Number `in[0]`, for `in[1]` threads (0: all); `variant` is a Reduction of `in[2]`.
  Arrive,      ///< As Barrier, without waiting.
  Unknown,     ///< `target` indexes Code::unknown.
};

enum class Reduction : uint8_t { None, Count, All, Any };

struct Op {
  Handler run = nullptr;
  Flow flow = Flow::Next;
  bool guardNegated = false;
  uint8_t variant = 0;  ///< Its meaning belongs to the handler.
  uint8_t count = 1;    ///< Elements of a vector.
  ptx::Type type = ptx::Type::B32;
  std::optional<Space> space;  ///< Absent for a generic address.
  Slot guard = kNoSlot;
  std::array<Slot, 8> out{};
  std::array<Slot, 9> in{};
  uint32_t target = 0;
  int line = 0;
  uint64_t offset = 0;
  const ptx::Instruction* starts = nullptr;  ///< Set on the first op of each instruction.
};

/// Registers whose values come from the launch. They are the first slots, in this order.
enum class Special : uint8_t { TidX, TidY, TidZ, CtaidX, CtaidY, CtaidZ, LaneId, WarpId, Clock, Count };
constexpr Slot slotOf(Special special, unsigned axis = 0) { return static_cast<Slot>(special) + axis; }

struct Code {
  std::vector<Op> ops;
  Slot slots = slotOf(Special::Count);
  std::vector<std::pair<Slot, Register>> constants;
  std::vector<std::string> unknown;  ///< The message for each instruction that could not be decoded.
};

}  // namespace warpdial::trace
