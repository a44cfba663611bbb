// Loads and stores.
#include "engine/trace/access.h"

namespace warpdial::trace {
namespace {

using ptx::Type;

// Variants. A call's parameters live in local memory here, but in registers on a GPU.
constexpr uint8_t kReadOnly = 1;
constexpr uint8_t kCallParameter = 2;

template <typename T>
T valueAt(const std::byte* bytes) {
  T value;
  std::memcpy(&value, bytes, sizeof value);
  return value;
}

template <typename T>
void loadRun(const std::byte* __restrict run, size_t step, uint64_t* __restrict out) {
  if (step == sizeof(T)) {
    for (unsigned lane = 0; lane < kWarpSize; ++lane) out[lane] = toBits(valueAt<T>(run + lane * sizeof(T)));
  } else if (step == 0) {
    std::fill_n(out, kWarpSize, toBits(valueAt<T>(run)));
  } else {
    for (unsigned lane = 0; lane < kWarpSize; ++lane) out[lane] = toBits(valueAt<T>(run + lane * step));
  }
}

/// Returns the lanes that stored what was already there.
template <typename T>
LaneMask storeRun(std::byte* __restrict run, const uint64_t* __restrict in, bool compares) {
  LaneMask changed = 0;
  for (unsigned lane = 0; compares && lane < kWarpSize; ++lane)
    changed |= LaneMask{valueAt<T>(run + lane * sizeof(T)) != static_cast<T>(in[lane])} << lane;
  for (unsigned lane = 0; lane < kWarpSize; ++lane) {
    const auto value = static_cast<T>(in[lane]);
    std::memcpy(run + lane * sizeof(T), &value, sizeof value);
  }
  return ~changed;
}

template <typename T>
void runLoad(const Op& op, Warp& warp, LaneMask lanes) {
  Access access(op, warp, Operation::Load, sizeof(T) * op.count);
  access.site.readOnly = op.variant == kReadOnly;
  access.anyAlignment = op.variant == kCallParameter;
  access.forEachSpace(warp[op.in[0]], op.offset, op.space, lanes, [&] {
    if (const std::byte* run = access.locateRun()) {
      for (size_t i = 0; i < op.count; ++i)
        loadRun<T>(run + i * sizeof(T), access.request.step, warp[op.out[i]].data());
    } else {
      access.locate();
      for (size_t i = 0; i < op.count; ++i) {
        Register& out = warp[op.out[i]];
        forEachLane(access.request.lanes,
                    [&](unsigned lane) { out[lane] = toBits(valueAt<T>(access.at[lane] + i * sizeof(T))); });
      }
    }
    if (op.variant != kCallParameter) access.report();
    if (access.site.space == Space::Shared) access.touch();
  });
}

template <typename T>
void runStore(const Op& op, Warp& warp, LaneMask lanes) {
  Access access(op, warp, Operation::Store, sizeof(T) * op.count);
  access.anyAlignment = op.variant == kCallParameter;
  access.forEachSpace(warp[op.in[0]], op.offset, op.space, lanes, [&] {
    LaneMask silent = access.request.lanes;
    if (std::byte* run = op.count == 1 && access.request.step == sizeof(T) ? access.locateRun() : nullptr) {
      silent = storeRun<T>(run, warp[op.in[1]].data(), access.site.space == Space::Shared);
    } else {
      access.locate();
      for (size_t i = 0; i < op.count; ++i) {
        const Register& in = warp[op.in[i + 1]];
        forEachLane(access.request.lanes, [&](unsigned lane) {
          const auto value = static_cast<T>(in[lane]);
          std::byte* place = access.at[lane] + i * sizeof(T);
          silent &= ~(LaneMask{valueAt<T>(place) != value} << lane);
          std::memcpy(place, &value, sizeof value);
        });
      }
    }
    if (op.variant == kCallParameter) return;
    access.report();
    access.touch(silent);
    if (op.place != 0 && warp.code->hasBarrier) warp.noteStore(op, access.request.lanes);
  });
}

Handler loader(Type type) {
  switch (ptx::sizeOf(type)) {
    case 1: return ptx::isSigned(type) ? widest<runLoad<int8_t>>() : widest<runLoad<uint8_t>>();
    case 2: return ptx::isSigned(type) ? widest<runLoad<int16_t>>() : widest<runLoad<uint16_t>>();
    case 4: return ptx::isSigned(type) ? widest<runLoad<int32_t>>() : widest<runLoad<uint32_t>>();
    default: return widest<runLoad<uint64_t>>();
  }
}

Handler storer(Type type) {
  switch (ptx::sizeOf(type)) {
    case 1: return widest<runStore<uint8_t>>();
    case 2: return widest<runStore<uint16_t>>();
    case 4: return widest<runStore<uint32_t>>();
    default: return widest<runStore<uint64_t>>();
  }
}

bool isPlainAccess(const ptx::Instruction& instruction, std::string_view opcode, bool shared) {
  return instruction.opcode == opcode && instruction.machineBytes && instruction.has("shared") == shared;
}

unsigned bytesOf(const ptx::Instruction& instruction) {
  const unsigned count = instruction.has("v4") ? 4 : (instruction.has("v2") ? 2 : 1);
  return count * ptx::sizeOf(ptx::kTypeNames.find(instruction.modifiers.back()).value_or(Type::B32));
}

/// ptxas puts a merged store in the place of the last of its parts, so the earlier ones must be known in advance.
bool isMergedIntoLaterStore(const ptx::Instruction& store, const ptx::Function& function) {
  constexpr ptrdiff_t kReach = 400;
  const ptx::Operand& address = store.operands[0];
  const ptx::Instruction* end = std::to_address(function.instructions.end());
  for (const ptx::Instruction* later = &store + 1; later < end && later - &store < kReach; ++later) {
    if (later->opcode == "bra" || later->opcode.starts_with("bar")) break;
    if (!isPlainAccess(*later, "st", store.has("shared")) || later->operands.empty() ||
        later->operands[0].parts.empty())
      continue;
    const ptx::Operand& other = later->operands[0];
    const unsigned width = later->machineBytes.value_or(0);
    const auto distance = static_cast<uint64_t>(std::abs(static_cast<int64_t>(other.bits - address.bits)));
    if (other.parts[0].name == address.parts[0].name ? distance < width && (distance == 0 || width > bytesOf(*later))
                                                     : width > bytesOf(*later)) {
      return true;
    }
  }
  return false;
}

Merging mergingOf(Builder& b, unsigned bytes) {
  const ptx::Instruction& instruction = b.instruction();
  if (!instruction.machineBytes || bytes > 16) return Merging::None;
  if (*instruction.machineBytes == 0) {
    if (b.opcode() != "st") return Merging::Absent;
    return isMergedIntoLaterStore(instruction, *b.frame().function) ? Merging::Absorbed : Merging::None;
  }
  if (*instruction.machineBytes != bytes) return Merging::Resized;
  return b.frame().absentLoads[instruction.has("shared") ? 1 : 0] ? Merging::Watched : Merging::None;
}

/// Fills in what loads and stores share.
Op describeAccess(Builder& b, const ptx::Operand& address) {
  Op op;
  const bool polls = b.opcode() == "ld" && (b.instruction().has("volatile") || b.instruction().has("acquire") ||
                                            b.instruction().has("relaxed"));
  b.code().spins |= polls;
  b.code().ordersBlocks |= polls && !b.instruction().has("shared");
  op.space = takeAddressSpace(b, address);
  if (b.take("nc")) op.variant = kReadOnly;
  if (b.takeOneOf({"param", "param::entry", "param::func"})) {
    op.space = Space::Local;
    op.variant = kCallParameter;
  }
  if (const auto vector = b.takeOneOf({"v2", "v4", "v8"})) op.count = static_cast<uint8_t>(2 << *vector);
  op.type = b.takeType();
  op.offset = address.bits;
  op.array = b.arrayOf(address);
  op.merging = mergingOf(b, op.count * ptx::sizeOf(op.type));
  op.machineBytes = static_cast<uint8_t>(b.instruction().machineBytes.value_or(0));
  return op;
}

void load(Builder& b) {
  const ptx::Operand& address = b.operand(1);
  Op op = describeAccess(b, address);
  const auto elements = elementsOf(b.operand(0));
  if (elements.size() != op.count) throw Undecodable();
  for (size_t i = 0; i < op.count; ++i) op.out[i] = b.destination(elements[i]);

  // The kernel's own parameters are known by now.
  const auto parameter = b.frame().kernelParameters.find(address.parts[0].name);
  if (parameter == b.frame().kernelParameters.end()) {
    op.in[0] = b.source(address.parts[0], Type::U64);
    b.emitAccess(loader(op.type), op);
    return;
  }
  const auto bytes = b.memory().parameters().subspan(parameter->second);
  if (op.offset > bytes.size() || uint64_t{op.count} * ptx::sizeOf(op.type) > bytes.size() - op.offset)
    throw Undecodable();
  for (size_t i = 0; i < op.count; ++i) b.assignConstant(elements[i], elementAt(&bytes[op.offset], op.type, i));
}

void store(Builder& b) {
  Op op = describeAccess(b, b.operand(0));
  const auto elements = elementsOf(b.operand(1));
  if (elements.size() != op.count) throw Undecodable();
  for (size_t i = 0; i < op.count; ++i) op.in[i + 1] = b.source(elements[i], op.type);
  op.in[0] = b.source(b.operand(0).parts[0], Type::U64);
  if (op.variant != kCallParameter && op.space != Space::Local) op.place = b.instruction().place;
  b.emitAccess(storer(op.type), op);
}

void fence(Builder& b) {
  b.code().hasFence = true;
  b.takeAll();
}

void noEffect(Builder& b) { b.takeAll(); }

/// Its result is a hint for the cache, which only other hints read.
void createPolicy(Builder& b) {
  b.takeAll();
  b.move(b.destination(), b.constant(0));
}

}  // namespace

DecodeTable memoryInstructions() {
  return {{"ld", load},
          {"ldu", load},
          {"st", store},
          {"membar", fence},
          {"fence", fence},
          {"prefetch", noEffect},
          {"prefetchu", noEffect},
          {"nanosleep", noEffect},
          {"discard", noEffect},
          {"applypriority", noEffect},
          {"griddepcontrol", noEffect},
          {"setmaxnreg", noEffect},
          {"createpolicy", createPolicy}};
}

}  // namespace warpdial::trace
