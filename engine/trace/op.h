// The tracer's own instruction set. PTX is decoded into it once; every operand is then a register of 32 lanes.
#pragma once

#include <array>
#include <string>
#include <vector>

#include "engine/ptx/module.h"
#include "engine/trace/memory.h"
#include "engine/trace/observer.h"
#include "engine/trace/vectors.h"

namespace warpdial::trace {

/// One PTX register, with a value for each lane. Narrow values are kept extended to 64 bits, and predicates as 0 or 1.
using Register = std::array<uint64_t, kWarpSize>;
/// The index of a register in Warp::registers. Constants and temporaries have slots too.
using Slot = uint32_t;
constexpr Slot kNoSlot = ~Slot{0};

struct Op;
struct Code;

/// ptxas merges loads of neighbouring words into one wide load. To tell that a later load is served by an earlier one,
/// a warp remembers which bytes of each aligned run of 16 it has accessed since its last barrier.
struct AccessedRun {
  static constexpr size_t kRemembered = 2048;

  uint64_t start = 0;  ///< The address of the run, divided by 16.
  uint32_t phase = 0;  ///< Warp::phase when it was accessed. The entry is void once that has changed.
  uint16_t held = 0;   ///< A bit for each of the 16 bytes, set once it has been accessed.
};

/// The last request of an access that ptxas has widened. Where a loop reads a[i], a[i + 1], … and ptxas has unrolled it
/// into one 16-byte load, only every fourth pass makes a request.
struct WidenedRequest {
  static constexpr size_t kRemembered = 251;

  uint64_t start = 0;
  uint32_t instruction = 0;
  uint32_t phase = 0;
  LaneMask lanes = 0;
  uint16_t used = 0;  ///< A bit for each byte of the request that the program has asked for so far.
};

/// One lane's state in a function that has called itself.
struct SavedFrame {
  uint64_t call = 0;
  std::vector<uint64_t> registers;
  std::vector<std::byte> locals;
};

/// Which lanes of a warp's registers hold what a shuffle read from a lane that took no part: see undefined_values.h.
struct UndefinedLanes {
  std::vector<LaneMask> ofSlot;  ///< Empty until there is such a value.
  UndefinedOrigin origin;
};

/// Which of a warp's registers belong to a wgmma that it has not waited for: see products_in_flight.h.
struct ProductsInFlight {
  struct Hold {
    uint32_t group = 0;          ///< That of the wgmma, counted from 1. It is 0 where no wgmma has held the register.
    uint32_t product = 0;        ///< The position of the wgmma.
    uint32_t overwrittenAt = 0;  ///< The position of the last op that has written the register since.
    uint32_t digest = 0;         ///< Of what a register of A held.
    bool isResult = false;       ///< It is an accumulator, and not a part of A.
  };
  std::vector<Hold> ofSlot;  ///< Empty until the first wgmma.
  uint32_t committedGroups = 0;
  uint32_t finishedGroups = 0;
};

/// What an op can see of the warp that runs it.
struct Warp {
  struct alignas(64) Aligned {
    Register lanes;
  };

  std::vector<Aligned> registers;
  unsigned index = 0;
  LaneMask live = 0;  ///< Lanes that exist and have not exited.
  const Code* code = nullptr;
  Memory* memory = nullptr;
  TraceObserver* observer = nullptr;
  uint32_t phase = 0;  ///< A number that changes at each barrier.
  /// Work to charge to the block's budget on top of one unit for each op. Matrix instructions and faults add to it.
  uint64_t extraWork = 0;
  bool yields = false;         ///< The warp has just found that it must wait for another, which should run first.
  bool detailed = true;        ///< The observer wants every request in full: see TraceObserver::takesRuns.
  bool reports = true;         ///< The observer wants to hear of accesses at all: see TraceObserver::wantsAccesses.
  bool changedMemory = false;  ///< One of its atomics has, since this was last cleared.
  uint64_t arrivedAt = 0;      ///< The address of its latest atomic or volatile write, but for those that wait.
  /// The space of a barrier of the kernel's own making that it has just looked at: see Access::noteMeeting.
  std::optional<Space> meetsIn;
  UndefinedLanes undefined;
  ProductsInFlight products;
  std::vector<AccessedRun> accessedRuns;
  std::vector<WidenedRequest> widenedRequests;
  /// The position of each lane's latest store, plus 1. It shows whether a lane that has exited skipped a barrier.
  alignas(64) std::array<uint32_t, kWarpSize> lastStores{};
  std::vector<std::vector<SavedFrame>> stacks;  ///< The call stack of each lane, used only for recursion.

  Register& operator[](Slot slot) { return registers[slot].lanes; }
  unsigned thread(unsigned lane) const { return index * kWarpSize + lane; }
  /// The lanes in which the predicate register is true.
  LaneMask lanesWhere(Slot predicate) const { return kOddLanes(registers[predicate].lanes); }
  /// Those of `lanes` that the op's guard lets through.
  LaneMask passingGuard(const Op& op, LaneMask lanes) const;
  void noteStore(const Op& op, LaneMask lanes);
};

/// Performs an op for the given lanes of a warp.
using Handler = void (*)(const Op& op, Warp& warp, LaneMask lanes);

/// What happens after an op.
enum class Flow : uint8_t {
  Next,
  Branch,  ///< The lanes go to the op `target`.
  Exit,
  Trap,  ///< With an `in[0]`, it ends a call through that pointer, which has matched no function.
  /// A shuffle, a vote or `__syncwarp`. The op waits for the lanes in the mask `in[0]`, and then runs. It is
  /// `__syncwarp` if its `count` is kOrdersWrites.
  Collective,
  /// The lanes wait at barrier number `in[0]` until `in[1]` threads have come, where 0 means the whole block. The
  /// `variant` says which Reduction of the predicate `in[2]` it returns.
  Barrier,
  Arrive,   ///< The lanes count as having come to that barrier, but do not wait.
  Unknown,  ///< The instruction could not be decoded. Its message is Code::unknown[target].
};

/// What a barrier computes from its threads' predicates: `__syncthreads_count`, `_and` or `_or`.
enum class Reduction : uint8_t { None, Count, All, Any };

/// The `count` of a Barrier at which all threads must wait at the same instruction, as for `__syncthreads`.
constexpr uint8_t kAligned = 2;
/// The `count` of a Barrier that is `barrier.cluster.wait`.
constexpr uint8_t kAcrossCluster = 3;
/// The `count` of a Collective that orders the lanes' writes to memory too.
constexpr uint8_t kOrdersWrites = 2;

/// What ptxas made of a load or a store of the PTX.
enum class Merging : uint8_t {
  None,
  Watched,   ///< The access is as written, but its bytes are remembered, as they may serve a load that is Absent.
  Resized,   ///< The machine code moves `machineBytes`, not what the PTX says.
  Absent,    ///< A load with no machine instruction. It makes no request if an earlier access has fetched its bytes.
  Absorbed,  ///< A store with no machine instruction, because a later, wider store writes its bytes.
};

/// What an access says about whether its block is waiting for another: see SpinDetector.
enum class Progress : uint8_t {
  None,
  Work,  ///< An ordinary load or store, or an atomic whose result is unused.
  Poll,  ///< It can see what another block writes: a volatile or acquiring load, or an atomic whose result is used.
};

/// What an op does with its operands, for the passes that follow values through the code.
enum class Role : uint8_t {
  Computes,
  Selects,  ///< in[0] or in[1], by the predicate in[2].
  // For each of these six, in[0] is an address.
  Loads,
  Stores,
  Updates,       ///< An atomic.
  Copies,        ///< Asynchronously, from the address in[1].
  TestsPhase,    ///< Of an mbarrier.
  ChangesPhase,  ///< It sets an mbarrier up, or arrives at it.
  // A call's arguments and results, which the tracer keeps in local memory.
  LoadsArgument,
  StoresArgument,
  Acts,          ///< In some other way on what lies outside the registers, as `printf` does.
  CopiesInBulk,  ///< By the copy engine: see ops/bulk_copy.h.
};

/// One step of the tracer. A PTX instruction becomes one op or several.
struct Op {
  Handler run = nullptr;  ///< Null for an op that only directs the flow, or that was hoisted.
  std::array<Slot, 9> in{};
  std::array<Slot, 8> out{};
  Flow flow = Flow::Next;
  bool guardNegated = false;  ///< The guard is `@!p`, not `@p`.
  uint8_t variant = 0;        ///< Which form of the instruction this is. Each handler numbers its own forms.
  uint8_t count = 1;          ///< The elements of a vector access.
  ptx::Type type = ptx::Type::B32;
  std::optional<Space> space{};  ///< Absent for a generic address.
  Merging merging = Merging::None;
  uint8_t machineBytes = 0;  ///< The bytes that each lane moves in the machine code: see Merging::Resized.
  Progress progress = Progress::None;
  uint8_t fragments = 0;  ///< How many of Code::fragments, from `offset` on, are its operands beside `in` and `out`.
  Slot guard = kNoSlot;   ///< The predicate register that chooses the lanes that run the op.
  uint32_t target = 0;    ///< For a branch, where it goes. For an access, its Request::instruction.
  int line = 0;
  uint64_t offset = 0;  ///< Added to the address, or an index into Code::fragments or Code::recursions.
  Role role = Role::Computes;
  MemoryOrder order{};
  bool swaps = false;     ///< A compare-and-swap.
  int array = kNoRegion;  ///< The shared or constant array that the address is known to be derived from.
  Bounds bounds{};        ///< Those of that array, or of one on the stack.
  uint32_t position = 0;  ///< In Code::ops.
  uint64_t place = 0;     ///< For a store that other threads could see: its line and column, as one number.
  const ptx::Instruction* starts = nullptr;  ///< The PTX instruction, if this is the first of its ops.
};

[[gnu::always_inline]] inline LaneMask Warp::passingGuard(const Op& op, LaneMask lanes) const {
  if (op.guard == kNoSlot) return lanes;
  const LaneMask set = lanesWhere(op.guard);
  if (op.guardNegated) return lanes & ~set;
  return lanes & set;
}

inline void Warp::noteStore(const Op& op, LaneMask lanes) {
  const uint32_t after = op.position + 1;
  acrossLanes([&](unsigned lane) {
    const uint32_t active = 0 - (lanes >> lane & 1);
    lastStores[lane] = (after & active) | (lastStores[lane] & ~active);
  });
}

/// Registers whose values come from the launch. They are the first slots, in this order.
/// Exchange is the first of six slots that hold the operands of a shuffle whose lanes are in different branches.
/// RankBits is the block's rank in its cluster, shifted to its place in a shared address.
enum class Special : uint8_t { TidX, TidY, TidZ, CtaidX, CtaidY, CtaidZ, LaneId, WarpId, Clock, RankBits, Exchange };
constexpr Slot slotOf(Special special, unsigned axis = 0) { return static_cast<Slot>(special) + axis; }

constexpr Slot kSpecialSlots = slotOf(Special::Exchange, 6);

/// A matrix that is spread over the registers of a warp.
struct Fragment {
  enum class Role : uint8_t { A, B, Accumulator };
  enum class Element : uint8_t { F16, BF16, TF32, F32, F64, S8, U8, S4, U4, S32, E4M3, E5M2, B1 };
  Role role = Role::A;
  Element element = Element::F16;
  unsigned lines = 0;   ///< The rows of A or of the accumulator, or the columns of B.
  unsigned length = 0;  ///< The elements in each line.
  std::vector<Slot> registers;
  bool isResult = false;  ///< Its op writes the registers.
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

/// The ops from `head` to `latch`, which is the branch back to `head`.
struct Loop {
  uint32_t head = 0;
  uint32_t latch = 0;
  /// The op whose value a waiting loop waits for. Such a loop can end only if another thread changes memory.
  std::optional<uint32_t> poll{};

  bool holds(uint32_t position) const { return head <= position && position <= latch; }
};

/// An op that has work to do. Its handler sees to the op's guard too.
struct Step {
  Handler run = nullptr;
  const Op* op = nullptr;
};

/// The ops from one position up to the next that directs the flow.
struct Stretch {
  uint32_t firstStep = 0;
  uint32_t endStep = 0;
  uint32_t stop = 0;  ///< The position of that op.
};

/// How blocks on several cores can get what they would get one after another, from atomics whose results are not used.
enum class AtomicsOrder : uint8_t {
  Any,       ///< There are none, or they give the same in any order.
  Deferred,  ///< Nothing else touches what they update, so they can be made later, in the order of their blocks.
  OneCore,
};

/// A decoded kernel, with what the decoder learnt about it.
struct Code {
  std::vector<Op> prologue;  ///< Each warp runs these once, before any block.
  std::vector<Op> ops;
  std::vector<Step> steps;         ///< Only in the code that is run: see running_code.h.
  std::vector<Stretch> stretches;  ///< For each op, in that code too.
  std::vector<Fragment> fragments;
  std::vector<Recursion> recursions;
  std::vector<Loop> loops;                    ///< Each comes before those that hold it.
  std::vector<AccessTraits> accesses;         ///< By Request::instruction.
  std::vector<bool> writtenRegions;           ///< For each Region: whether the kernel may write it.
  std::vector<Slot> temporaries;              ///< The slots whose values last for one PTX instruction.
  std::map<Slot, uint64_t> parameterOffsets;  ///< For each constant that holds one of the kernel's arguments.
  bool hasStack = true;                       ///< False where ptxas keeps all local arrays in registers.
  bool allocates = false;                     ///< The kernel calls `malloc` or `free`.
  int firstReturnAfterWork = 0;               ///< See CompiledKernel.
  bool merges = false;                        ///< ptxas has changed at least one access.
  unsigned blockThreads = 0;
  unsigned threadRegisters = 0;  ///< As ptxas has allotted them. `setmaxnreg` starts from these.
  bool readsClock = false;
  bool spins = false;  ///< The kernel has an instruction with which one lane can wait for another of its warp.
  bool hasBarrier = false;
  bool hasClusterBarrier = false;
  bool waits = false;           ///< One of its accesses has AccessTraits::waits.
  bool hasWaitingLoop = false;  ///< One of its loops has a Loop::poll.
  bool polls = false;  ///< The kernel has a Progress::Poll, so a block can see what another did, and wait for it.

  AtomicsOrder atomicsOrder = AtomicsOrder::Any;
  Slot slots = kSpecialSlots;  ///< How many registers each warp needs.
  std::vector<std::pair<Slot, Register>> constants;
  std::vector<std::string> unknown;  ///< The message for each instruction that could not be decoded.
};

}  // namespace warpdial::trace
