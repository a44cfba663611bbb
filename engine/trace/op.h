// The tracer's own instruction set. PTX is decoded into it once; every operand is then a register of 32 lanes.
#pragma once

#include <array>
#include <string>
#include <vector>

#ifdef __SSE2__
#include <emmintrin.h>
#endif

#include "engine/ptx/module.h"
#include "engine/trace/memory.h"

namespace warpdial::trace {

/// Narrow values are kept extended to 64 bits, and predicates as 0 or 1.
using Register = std::array<uint64_t, kWarpSize>;
using Slot = uint32_t;
constexpr Slot kNoSlot = ~Slot{0};

struct Op;
struct Code;

/// Which of 16 aligned bytes a warp has had since its last barrier.
struct Window {
  static constexpr size_t kCount = 2048;

  uint64_t start = 0;
  uint32_t phase = 0;
  uint16_t held = 0;
};

/// What a widened access last moved, and how much of that the program has asked for.
struct Stride {
  static constexpr size_t kCount = 251;

  uint64_t start = 0;
  uint32_t instruction = 0;
  uint32_t phase = 0;
  LaneMask lanes = 0;
  uint16_t used = 0;
};

/// One lane's state in a function that has called itself.
struct SavedFrame {
  uint64_t call = 0;
  std::vector<uint64_t> registers;
  std::vector<std::byte> locals;
};

/// What an op can see of the warp that runs it.
struct Warp {
  struct alignas(32) Aligned {
    Register lanes;
  };

  std::vector<Aligned> registers;
  unsigned index = 0;
  LaneMask live = 0;  ///< Lanes that exist and have not exited.
  const Code* code = nullptr;
  Memory* memory = nullptr;
  TraceObserver* observer = nullptr;
  uint32_t phase = 0;      ///< Changes at each barrier.
  uint64_t extraWork = 0;  ///< In ops: what a matrix instruction or a fault costs beyond its own.
  bool yields = false;     ///< It waits for others, which should run first.
  bool detailed = true;    ///< The observer wants every request in full: see TraceObserver::takesRuns.
  std::vector<Window> windows;
  std::vector<Stride> strides;
  std::array<const Op*, kWarpSize> lastStores{};
  std::vector<std::vector<SavedFrame>> stacks;

  Register& operator[](Slot slot) { return registers[slot].lanes; }
  unsigned thread(unsigned lane) const { return index * kWarpSize + lane; }
  LaneMask lanesWhere(Slot predicate) const {
    const Register& values = registers[predicate].lanes;
    LaneMask mask = 0;
#ifdef __SSE2__
    const auto* pairs = reinterpret_cast<const __m128*>(values.data());
    const auto four = [&](size_t at) {
      return _mm_slli_epi32(_mm_castps_si128(_mm_shuffle_ps(pairs[at], pairs[at + 1], 0x88)), 31);
    };
    const auto sixteen = [&](size_t at) {
      return static_cast<LaneMask>(_mm_movemask_epi8(
          _mm_packs_epi16(_mm_packs_epi32(four(at), four(at + 2)), _mm_packs_epi32(four(at + 4), four(at + 6)))));
    };
    mask = sixteen(0) | sixteen(8) << 16;
#else
    for (unsigned lane = 0; lane < kWarpSize; ++lane) mask |= static_cast<LaneMask>(values[lane] & 1) << lane;
#endif
    return mask;
  }
  void noteStore(const Op& op, LaneMask lanes) {
    if (lanes == kAllLanes) {
      lastStores.fill(&op);
    } else {
      forEachLane(lanes, [&](unsigned lane) { lastStores[lane] = &op; });
    }
  }
};
using Handler = void (*)(const Op& op, Warp& warp, LaneMask lanes);

enum class Flow : uint8_t {
  Next,
  Branch,  ///< To `target`.
  Exit,
  Trap,
  Collective,  ///< Waits for the lanes in the mask `in[0]`, then runs. With a `count` of kOrdersWrites: __syncwarp.
  Barrier,     ///< Number `in[0]`, for `in[1]` threads (0: all); `variant` is a Reduction of `in[2]`.
  Arrive,      ///< As Barrier, without waiting.
  Unknown,     ///< `target` indexes Code::unknown.
};

enum class Reduction : uint8_t { None, Count, All, Any };

/// A Barrier's `count`, where all threads must be at the same instruction.
constexpr uint8_t kAligned = 2;
constexpr uint8_t kOrdersWrites = 2;

/// What ptxas made of a load or a store.
enum class Merging : uint8_t {
  None,
  Watched,   ///< It is as written, but may serve a load that is Absent.
  Resized,   ///< It moves `machineBytes`.
  Absent,    ///< A load with no instruction: it makes no request if an earlier access has its bytes.
  Absorbed,  ///< A store that a later one makes for it.
};

struct Op {
  Handler run = nullptr;
  Flow flow = Flow::Next;
  bool guardNegated = false;
  uint8_t variant = 0;  ///< Its meaning belongs to the handler.
  uint8_t count = 1;    ///< Elements of a vector.
  ptx::Type type = ptx::Type::B32;
  std::optional<Space> space{};  ///< Absent for a generic address.
  Merging merging = Merging::None;
  uint8_t machineBytes = 0;
  uint8_t onward = 1;  ///< How far it is to the next op that does anything.
  Slot guard = kNoSlot;
  std::array<Slot, 8> out{};
  std::array<Slot, 9> in{};
  uint32_t target = 0;  ///< For an access: Request::instruction.
  int line = 0;
  uint64_t offset = 0;
  int array = kNoRegion;                     ///< The shared array that the address is known to be derived from.
  uint64_t place = 0;                        ///< In the source, for a store that other threads could see.
  const ptx::Instruction* starts = nullptr;  ///< Set on the first op of each instruction.
};

/// Registers whose values come from the launch. They are the first slots, in this order.
/// The six from Exchange on hold the operands of a shuffle whose lanes are in different branches.
enum class Special : uint8_t { TidX, TidY, TidZ, CtaidX, CtaidY, CtaidZ, LaneId, WarpId, Clock, Exchange };
constexpr Slot slotOf(Special special, unsigned axis = 0) { return static_cast<Slot>(special) + axis; }

constexpr Slot kSpecialSlots = slotOf(Special::Exchange, 6);

/// A matrix that is spread over the registers of a warp.
struct Fragment {
  enum class Role : uint8_t { A, B, Accumulator };
  enum class Element : uint8_t { F16, BF16, TF32, F32, F64, S8, U8, S4, U4, S32 };
  Role role = Role::A;
  Element element = Element::F16;
  unsigned lines = 0;
  unsigned length = 0;
  std::vector<Slot> registers;
};

/// A call to a function that is already running.
struct Recursion {
  struct Copy {
    uint64_t from = 0;
    uint64_t to = 0;
    uint64_t bytes = 0;
  };
  std::vector<Copy> arguments;
  std::vector<Copy> results;
  // The function's registers and local memory.
  Slot firstSlot = 0;
  Slot endSlot = 0;
  uint64_t localStart = 0;
  uint64_t localEnd = 0;
};

struct Code {
  std::vector<Op> prologue;  ///< Each warp runs these once, before any block.
  std::vector<Op> ops;
  std::vector<Fragment> fragments;
  std::vector<Recursion> recursions;
  uint32_t accesses = 0;
  int firstReturnAfterWork = 0;  ///< See CompiledKernel.
  bool merges = false;
  bool readsClock = false;
  bool spins = false;  ///< It has an instruction with which a thread can wait for another.
  bool hasBarrier = false;
  bool hasFence = false;
  bool ordersBlocks = false;
  Slot slots = kSpecialSlots;
  std::vector<std::pair<Slot, Register>> constants;
  std::vector<std::string> unknown;  ///< The message for each instruction that could not be decoded.
};

}  // namespace warpdial::trace
