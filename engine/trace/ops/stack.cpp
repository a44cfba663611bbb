// `alloca`, and the saving and restoring of the stack pointer. A function that uses them has room of its own for that
// in local memory, which fills upward.
#include "engine/base/error.h"
#include "engine/trace/builder.h"

namespace warpdial::trace {
namespace {

/// Four times a GPU's usual limit on a thread's whole stack.
constexpr uint64_t kAllocaBytes = 4096;
/// The name of the room, and of the register that points to its first free byte.
constexpr const char* kStack = "#stack";

Slot stackPointer(const Builder& b) { return b.frame().registers.at(kStack); }

/// The inputs are the size, the alignment, the stack pointer and the end of the room.
void runAlloca(const Op& op, Warp& warp, LaneMask lanes) {
  forEachLane(lanes, [&](unsigned lane) {
    const uint64_t bytes = extend(warp[op.in[0]][lane], ptx::sizeOf(op.type), false);
    const uint64_t start = roundUp(uint64_t{fromBits<uint32_t>(warp[op.in[2]][lane])}, warp[op.in[1]][lane]);
    if (bytes > kAllocaBytes || start + bytes > warp[op.in[3]][lane]) {
      throw Untraceable(fmt::format("line {}: alloca asks for more than the {} that the tracer has for it", op.line,
                                    formatBytes(kAllocaBytes)));
    }
    warp[op.out[0]][lane] = start;
    warp[op.out[1]][lane] = start + bytes;
  });
}

void allocateOnStack(Builder& b) {
  const ptx::Type type = b.takeType();
  uint64_t alignment = 8;
  if (b.operandCount() > 2) alignment = std::max(alignment, b.operand(2).bits);
  if (alignment > kAllocaBytes) throw Undecodable();
  const Slot end = b.constant(b.frame().locals.at(kStack) + kAllocaBytes);
  Op& op = b.emit(runAlloca, b.destination(), {b.source(1, type), b.constant(alignment), stackPointer(b), end});
  op.out[1] = stackPointer(b);
  op.type = type;
}

void saveStack(Builder& b) {
  b.takeType();
  b.move(b.destination(), stackPointer(b));
}

void restoreStack(Builder& b) { b.move(stackPointer(b), b.source(0, b.takeType())); }

}  // namespace

void prepareStack(const DecodeContext& context, Frame& frame) {
  const auto usesStack = [](const ptx::Instruction& instruction) {
    return instruction.opcode == "alloca" || instruction.opcode == "stacksave" || instruction.opcode == "stackrestore";
  };
  if (std::ranges::none_of(frame.function->instructions, usesStack)) return;
  ptx::Variable room;
  room.name = "alloca";
  room.space = ptx::StateSpace::Local;
  room.alignment = 16;
  room.bytes = kAllocaBytes;
  Op& op = context.code.ops.emplace_back();
  op.run = lanewise([](uint64_t start) { return start; });
  op.in[0] = context.slots.constant(frame.locals[kStack] = context.memory.allocateLocal(room, true));
  op.out[0] = frame.registers[kStack] = context.slots.fresh();
}

DecodeTable stackInstructions() {
  return {{"alloca", allocateOnStack}, {"stacksave", saveStack}, {"stackrestore", restoreStack}};
}

}  // namespace warpdial::trace
