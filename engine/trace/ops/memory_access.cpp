// Decodes loads and stores.
#include "engine/trace/access.h"
#include "engine/trace/ops/bulk_copy.h"
#include "engine/trace/ops/cluster.h"
#include "engine/trace/ops/loads_and_stores.h"
#include "engine/trace/ops/wide_registers.h"

namespace warpdial::trace {
namespace {

using ptx::Type;

bool isPlainAccess(const ptx::Instruction& instruction, std::string_view opcode, bool shared) {
  return instruction.opcode == opcode && instruction.machineBytes && instruction.has("shared") == shared;
}

unsigned bytesOf(const ptx::Instruction& instruction) {
  if (instruction.has("b128")) return 16;
  unsigned count = 1;
  if (instruction.has("v2")) count = 2;
  if (instruction.has("v4")) count = 4;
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
    const bool widened = width > bytesOf(*later);
    const bool sameBase = other.parts[0].name == address.parts[0].name;
    if (sameBase && distance < width && (distance == 0 || widened)) return true;
    if (!sameBase && widened) return true;
  }
  return false;
}

Merging mergingOf(Builder& b, unsigned bytes) {
  const ptx::Instruction& instruction = b.instruction();
  if (!instruction.machineBytes || bytes > 16) return Merging::None;
  if (*instruction.machineBytes == 0) {
    if (b.opcode() != "st") return Merging::Absent;
    if (isMergedIntoLaterStore(instruction, *b.frame().function)) return Merging::Absorbed;
    return Merging::None;
  }
  if (*instruction.machineBytes != bytes) return Merging::Resized;
  if (b.frame().absentLoads[toBits(instruction.has("shared"))]) return Merging::Watched;
  return Merging::None;
}

/// Fills in what loads and stores share.
Op describeAccess(Builder& b, const ptx::Operand& address) {
  Op op;
  op.order = memoryOrderOf(b.instruction());
  const bool polls = b.opcode() == "ld" && (b.instruction().has("volatile") || op.order.isStated);
  b.code().spins |= polls;
  op.progress = Progress::Work;
  if (polls) op.progress = Progress::Poll;
  op.space = takeAddressSpace(b, address);
  if (b.take("nc")) op.variant = kReadOnly;
  if (b.takeOneOf({"param", "param::entry", "param::func"})) {
    op.space = Space::Local;
    op.variant = kCallParameter;
  }
  takeElements(b, op);
  op.offset = address.bits;
  b.findArray(address, op);
  op.merging = mergingOf(b, op.count * ptx::sizeOf(op.type));
  op.machineBytes = static_cast<uint8_t>(b.instruction().machineBytes.value_or(0));
  return op;
}

void load(Builder& b) {
  const ptx::Operand& address = b.operand(1);
  Op op = describeAccess(b, address);
  const auto elements = partsOf(b, b.operand(0));
  if (elements.size() != op.count) throw Undecodable();
  for (size_t i = 0; i < op.count; ++i) op.out[i] = b.destination(elements[i]);

  // The kernel's own parameters are known by now.
  const auto parameter = b.frame().kernelParameters.find(address.parts[0].name);
  if (parameter == b.frame().kernelParameters.end()) {
    op.in[0] = b.source(address.parts[0], Type::U64);
    b.emitAccess(loader(op), op);
    return;
  }
  const auto bytes = b.memory().parameters().subspan(parameter->second);
  if (op.offset > bytes.size() || uint64_t{op.count} * ptx::sizeOf(op.type) > bytes.size() - op.offset)
    throw Undecodable();
  for (size_t i = 0; i < op.count; ++i) {
    b.assignConstant(elements[i], elementAt(&bytes[op.offset], op.type, i));
    b.code().parameterOffsets[op.out[i]] = parameter->second + op.offset + i * ptx::sizeOf(op.type);
  }
}

void store(Builder& b) {
  Op op = describeAccess(b, b.operand(0));
  const auto elements = partsOf(b, b.operand(1));
  if (elements.size() != op.count) throw Undecodable();
  for (size_t i = 0; i < op.count; ++i) op.in[i + 1] = b.source(elements[i], op.type);
  op.in[0] = b.source(b.operand(0).parts[0], Type::U64);
  if (op.variant != kCallParameter && op.space != Space::Local) op.place = b.instruction().place;
  if (b.take("async") && b.operandCount() > 2)
    std::tie(op.variant, op.merging) = std::pair(kAsynchronous, Merging::None);
  b.emitAccess(storer(op), op);
  if (op.variant == kAsynchronous) emitCompletion(b, op.count * ptx::sizeOf(op.type));
}

void fence(Builder& b) {
  if (b.instruction().has("proxy")) {
    decodeProxyFence(b);
    return;
  }
  b.takeAll();
  MemoryOrder order = memoryOrderOf(b.instruction());
  if (!order.acquires && !order.releases) order.acquires = order.releases = true;
  const Handler run = [](const Op& op, Warp& warp, LaneMask lanes) {
    warp.observer->onFence(warp.index, lanes, op.order);
  };
  b.emit(run, kNoSlot, {}).order = order;
}

void noEffect(Builder& b) { b.takeAll(); }

/// No instruction of PTX: a debug build has it where variables on the stack go out of use. See WriteWatcher::onForget.
void forget(Builder& b) {
  const Slot address = addressOf(b, b.operand(0));
  const Handler doNothing = [](const Op& /*op*/, Warp& /*warp*/, LaneMask /*lanes*/) {};
  const Slot bytes = b.source(1, Type::U32);
  b.emit(doNothing, kNoSlot, {address, bytes});
}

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
          {"forget", forget},
          {"createpolicy", createPolicy}};
}

}  // namespace warpdial::trace
