// Fetches from textures of one channel: 1-D over linear memory, and 2-D images of floats.
#include <cmath>

#include "engine/trace/builder.h"

namespace warpdial::trace {
namespace {

using ptx::Type;

struct Fetched {
  uint64_t address = 0;
  uint64_t bits = 0;
};

/// An index past either end is no fault: it reads 0.
Fetched fetchElement(Memory& memory, size_t buffer, int64_t index) {
  const ElementType type = memory.elementType(buffer);
  const unsigned bytes = elementBytes(type);
  const uint64_t address = memory.regions()[buffer].base + toBits(index) * bytes;
  uint64_t texel = 0;
  if (toBits(index) < memory.regions()[buffer].bytes / bytes)
    memory.read({.space = Space::Global, .address = address}, 0,
                std::as_writable_bytes(std::span(&texel, 1)).first(bytes));
  if (type == ElementType::F16)
    return {.address = address, .bits = toBits(static_cast<float>(kHalf.decode(static_cast<uint16_t>(texel))))};
  return {.address = address, .bits = extend(texel, bytes, type >= ElementType::I8)};
}

/// Texel centres lie at halves. The address is the nearest texel's.
Fetched samplePoint(Memory& memory, const TextureValue& texture, double x, double y) {
  const auto height = static_cast<int64_t>(memory.regions()[texture.buffer].bytes / sizeof(float) / texture.width);
  const auto texel = [&](double column, double row) {
    const auto inside = [](double at, int64_t size) -> int64_t {
      if (at >= 1) return static_cast<int64_t>(std::min(at, static_cast<double>(size - 1)));
      return 0;
    };
    return fetchElement(memory, texture.buffer, inside(row, height) * texture.width + inside(column, texture.width));
  };
  Fetched nearest = texel(x, y);
  if (!texture.linear) return nearest;
  // The hardware keeps 8 bits of each coordinate's fraction.
  const double u = std::round((x - 0.5) * 256) / 256;
  const double v = std::round((y - 0.5) * 256) / 256;
  const auto along = [&](double row) {
    return std::lerp(double{fromBits<float>(texel(u, row).bits)}, double{fromBits<float>(texel(u + 1, row).bits)},
                     u - std::floor(u));
  };
  nearest.bits = toBits(static_cast<float>(std::lerp(along(v), along(v + 1), v - std::floor(v))));
  return nearest;
}

/// `count` is the number of dimensions. Lanes with different textures make different requests.
void runFetch(const Op& op, Warp& warp, LaneMask lanes) {
  const unsigned first = firstLane(lanes);
  const uint64_t handle = warp[op.in[0]][first];
  const TextureValue* texture = warp.memory->device().texture(handle);
  const bool isImage = op.count == 2;
  if (texture == nullptr || (texture->width == 0 && isImage)) {
    warp.observer->onFault({.kind = Fault::Kind::OutOfBounds,
                            .site = {.line = op.line, .space = Space::Texture},
                            .thread = warp.thread(first),
                            .address = handle});
    return;
  }
  Request request{.warp = warp.index, .instruction = op.target, .addresses = {}};
  forEachLane(lanes, [&](unsigned lane) {
    if (warp[op.in[0]][lane] != handle) return;
    // A plain 1-D fetch has a whole index; all others have been given two floats.
    const uint64_t x = warp[op.in[1]][lane];
    Fetched fetched;
    if (isImage) {
      fetched = samplePoint(*warp.memory, *texture, fromBits<float>(x), fromBits<float>(warp[op.in[2]][lane]));
    } else {
      fetched = fetchElement(*warp.memory, texture->buffer, fromBits<int32_t>(x));
    }
    request.lanes |= LaneMask{1} << lane;
    request.addresses[lane] = fetched.address;
    warp[op.out[0]][lane] = fetched.bits;
    for (size_t channel = 1; channel < 4; ++channel) warp[op.out[channel]][lane] = 0;
  });
  const unsigned bytes = elementBytes(warp.memory->elementType(texture->buffer));
  Site site{.line = op.line,
            .space = Space::Texture,
            .operation = Operation::Load,
            .bytes = bytes,
            .region = static_cast<int>(texture->buffer)};
  if (isImage) site.space = Space::Image;
  warp.observer->onRequest(site, request);
  if (request.lanes != lanes) runFetch(op, warp, lanes & ~request.lanes);
}

/// A coordinate that is huge, or not a number, becomes an index that is out of range.
int32_t indexAt(float coordinate) {
  if (std::abs(coordinate) < 1e9F) return static_cast<int32_t>(coordinate);
  return -1;
}

/// Only 1-D and 2-D textures of one level can be given to a kernel. A fetch from any other kind reads the 2-D one at
/// its first two coordinates, so that the rest of the kernel can be traced.
void fetch(Builder& b) {
  b.ignore({"level", "grad", "base", "r", "g", "b", "a"});
  const bool isImage = b.needOneOf({"1d", "2d", "3d", "a2d", "cube", "acube"}) != 0;
  if (!b.take("v4") || ptx::sizeOf(b.takeType()) != 4) throw Undecodable();
  const bool whole = b.takeType() != Type::F32;
  const auto channels = elementsOf(b.operand(0));
  const ptx::Operand& address = b.operand(1);
  if (channels.size() != 4 || address.parts.size() != 2) throw Undecodable();
  const auto coordinates = elementsOf(address.parts[1]);
  const bool layered = b.instruction().has("a2d") || b.instruction().has("acube");
  const auto first = static_cast<size_t>(layered);  // The layer comes before the coordinates.
  const uint8_t dimensions = isImage ? 2 : 1;
  if (coordinates.size() < first + dimensions) throw Undecodable();
  // An image is read at floats, and a 1-D texture at an integer.
  const auto coordinate = [&](size_t index) {
    if (whole) {
      const Slot slot = b.source(coordinates[first + index], Type::S32);
      if (!isImage) return slot;
      return b.compute(lanewise([](int32_t x) { return static_cast<float>(x); }), {slot});
    }
    const Slot slot = b.source(coordinates[first + index], Type::F32);
    if (isImage) return slot;
    return b.compute(lanewise([](float x) { return indexAt(x); }), {slot});
  };
  Op op;
  for (size_t i = 0; i < channels.size(); ++i) op.out[i] = b.destination(channels[i]);
  op.in = {b.source(address.parts[0], Type::U64), coordinate(0), coordinate(dimensions - 1)};
  op.count = dimensions;
  b.emitAccess(runFetch, op);
}

}  // namespace

DecodeTable textureInstructions() { return {{"tex", fetch}, {"tld4", fetch}}; }

}  // namespace warpdial::trace
