// Fetches from a texture over linear memory, with one channel.
#include "engine/trace/builder.h"

namespace warpdial::trace {
namespace {

using ptx::Type;

/// An index past either end is no fault: it reads 0.
void runFetch(const Op& op, Warp& warp, LaneMask lanes) {
  const unsigned first = firstLane(lanes);
  const uint64_t handle = warp[op.in[0]][first];
  const auto buffer = warp.memory->textureBuffer(handle);
  if (!buffer) {
    warp.observer->onFault({Fault::Kind::OutOfBounds, {op.line, Space::Texture}, warp.thread(first), handle});
    return;
  }
  const ElementType type = warp.memory->elementType(*buffer);
  const unsigned bytes = elementBytes(type);
  const uint64_t base = warp.memory->regions()[*buffer].base;
  Request request{warp.index, 0, {}};
  forEachLane(lanes, [&](unsigned lane) {
    if (warp[op.in[0]][lane] != handle) return;
    request.lanes |= LaneMask{1} << lane;
    request.addresses[lane] = base + toBits(fromBits<int32_t>(warp[op.in[1]][lane])) * bytes;
    uint64_t texel = 0;
    warp.memory->read({Space::Global, request.addresses[lane]}, 0,
                      std::as_writable_bytes(std::span(&texel, 1)).first(bytes));
    warp[op.out[0]][lane] = type == ElementType::F16
                                ? toBits(static_cast<float>(kHalf.decode(static_cast<uint16_t>(texel))))
                                : extend(texel, bytes, type >= ElementType::I8);
    for (size_t channel = 1; channel < 4; ++channel) warp[op.out[channel]][lane] = 0;
  });
  warp.observer->onRequest({op.line, Space::Texture, Operation::Load, bytes, false, static_cast<int>(*buffer)},
                           request);
  if (request.lanes != lanes) runFetch(op, warp, lanes & ~request.lanes);
}

void fetch(Builder& b) {
  if (!b.take("1d") || !b.take("v4") || ptx::sizeOf(b.takeType()) != 4 || b.takeType() != Type::S32)
    throw Undecodable();
  const auto channels = elementsOf(b.operand(0));
  const ptx::Operand& address = b.operand(1);
  if (channels.size() != 4 || address.parts.size() != 2) throw Undecodable();
  decltype(Op::out) out{};
  for (size_t i = 0; i < channels.size(); ++i) out[i] = b.destination(channels[i]);
  b.emit(runFetch, kNoSlot, {b.source(address.parts[0], Type::U64), b.source(address.parts[1], Type::S32)}).out = out;
}

}  // namespace

DecodeTable textureInstructions() { return {{"tex", fetch}}; }

}  // namespace warpdial::trace
