// Fetches from textures, and queries of textures and surfaces. A texture has one level, so a level of detail or a
// gradient changes nothing.
#include <cmath>

#include "engine/trace/builder.h"
#include "engine/trace/sampler.h"

namespace warpdial::trace {
namespace {

using ptx::Type;

// An op's inputs. Its `count` is the number of coordinates, and for tld4 its `variant` is 1 more than the channel.
constexpr size_t kHandle = 0;
constexpr size_t kFirstCoordinate = 1;
constexpr size_t kLayer = 4;

/// A texture that an argument describes is a whole buffer: read by index, or as rows of floats with clamped edges.
/// A fetch of another kind reads that image at its first two coordinates, so that the rest of the kernel can be traced.
TextureLayout layoutOf(const Memory& memory, const TextureValue& texture, unsigned coordinates) {
  if (texture.layout) return *texture.layout;
  const ElementType type = memory.elementType(texture.buffer);
  const uint64_t count = memory.regions()[texture.buffer].bytes / elementBytes(type);
  if (texture.width == 0 || coordinates == 1)
    return {.type = type, .extent = {static_cast<uint32_t>(std::min<uint64_t>(count, UINT32_MAX)), 1, 1}};
  return {.shape = TextureLayout::Shape::Plain,
          .type = type,
          .extent = {texture.width, static_cast<uint32_t>(count / texture.width), 1},
          .rowBytes = uint64_t{texture.width} * elementBytes(type)};
}

/// A coordinate that is huge, or not a number, becomes an index that is out of range.
int32_t indexIn(const Op& op, uint64_t coordinate) {
  if (op.type != Type::F32) return fromBits<int32_t>(coordinate);
  if (std::abs(fromBits<float>(coordinate)) < 1e9F) return static_cast<int32_t>(fromBits<float>(coordinate));
  return -1;
}

TexturePoint pointOf(const Op& op, Warp& warp, unsigned lane) {
  TexturePoint point{.layer = fromBits<uint32_t>(warp[op.in[kLayer]][lane]), .isVolume = op.count == 3};
  for (unsigned axis = 0; axis < op.count; ++axis) {
    const uint64_t bits = warp[op.in[kFirstCoordinate + axis]][lane];
    point.at[axis] = op.type == Type::F32 ? fromBits<float>(bits) : static_cast<float>(fromBits<int32_t>(bits));
  }
  return point;
}

/// Lanes with different textures make different requests.
void runFetch(const Op& op, Warp& warp, LaneMask lanes) {
  const unsigned first = firstLane(lanes);
  const uint64_t handle = warp[op.in[kHandle]][first];
  const TextureValue* texture = warp.memory->device().texture(handle);
  TextureLayout layout;
  if (texture != nullptr) layout = layoutOf(*warp.memory, *texture, op.count);
  const bool isImage = layout.shape != TextureLayout::Shape::Linear;
  if (texture == nullptr || (!isImage && op.count > 1)) {
    warp.observer->onFault({.kind = Fault::Kind::OutOfBounds,
                            .site = {.line = op.line, .space = Space::Texture},
                            .thread = warp.thread(first),
                            .address = handle});
    return;
  }
  const Sampler sampler(*warp.memory, *texture, layout);
  const auto sampleFor = [&](unsigned lane) {
    if (!isImage) return sampler.fetch(indexIn(op, warp[op.in[kFirstCoordinate]][lane]));
    if (op.variant != 0) return sampler.gather(pointOf(op, warp, lane), op.variant - 1);
    return sampler.sample(pointOf(op, warp, lane));
  };
  Request request{.warp = warp.index, .instruction = op.target, .addresses = {}};
  forEachLane(lanes, [&](unsigned lane) {
    if (warp[op.in[kHandle]][lane] != handle) return;
    const Sample sample = sampleFor(lane);
    request.lanes |= LaneMask{1} << lane;
    request.addresses[lane] = sample.address;
    for (size_t i = 0; i < sample.channels.size(); ++i) warp[op.out[i]][lane] = sample.channels[i];
  });
  const Site site{.line = op.line,
                  .space = isImage ? Space::Image : Space::Texture,
                  .operation = Operation::Load,
                  .bytes = elementBytes(layout.type) * layout.channels,
                  .region = static_cast<int>(texture->buffer)};
  warp.observer->onRequest(site, request);
  if (request.lanes != lanes) runFetch(op, warp, lanes & ~request.lanes);
}

void fetch(Builder& b) {
  Op op;
  size_t operands = 2;
  if (b.take("level")) operands = 3;
  if (b.take("grad")) operands = 4;
  b.take("base");
  if (b.opcode() == "tld4") op.variant = static_cast<uint8_t>(1 + b.needOneOf({"r", "g", "b", "a"}));
  const size_t geometry = b.needOneOf({"1d", "2d", "3d", "cube", "a1d", "a2d", "acube"});
  constexpr std::array<uint8_t, 7> kCoordinates{1, 2, 3, 3, 1, 2, 3};
  const size_t layers = geometry >= 4 ? 1 : 0;  // The layer comes before the coordinates.
  op.count = kCoordinates.at(geometry);
  // One more operand is an offset, or a depth to compare with. CUDA C++ has neither.
  if (!b.take("v4") || ptx::sizeOf(b.takeType()) != 4 || b.operandCount() != operands) throw Undecodable();
  op.type = b.takeType() == Type::F32 ? Type::F32 : Type::S32;

  const bool asksIfResident = b.operand(0).kind == ptx::Operand::Kind::Pair;
  const auto channels = elementsOf(asksIfResident ? b.operand(0).parts[0] : b.operand(0));
  const ptx::Operand& address = b.operand(1);
  if (channels.size() != 4 || address.parts.size() != 2) throw Undecodable();
  const auto coordinates = elementsOf(address.parts[1]);
  if (coordinates.size() < layers + op.count) throw Undecodable();
  for (size_t i = 0; i < channels.size(); ++i) op.out[i] = b.destination(channels[i]);
  op.in[kHandle] = b.source(address.parts[0], Type::U64);
  for (size_t i = 0; i < op.count; ++i) op.in[kFirstCoordinate + i] = b.source(coordinates[layers + i], op.type);
  op.in[kLayer] = layers == 0 ? b.constant(0) : b.source(coordinates[0], Type::U32);
  b.emitAccess(runFetch, op);
  if (asksIfResident) b.move(b.destination(b.operand(0).parts[1]), b.constant(1));
}

/// The width, the height and the depth, as a GPU gives them. The layers of a 1-D array count as its height.
std::array<uint32_t, 3> queriedSides(const TextureLayout& layout) {
  using enum TextureLayout::Shape;
  const auto [width, height, depth] = layout.extent;
  if (layout.shape == Layered && layout.isOneRow) return {width, depth, 0};
  if (layout.isSurface && layout.isOneRow) return {width, 0, 0};
  if (!layout.isSurface && layout.shape == LayeredCube) return {width, height, depth / 6};
  if ((!layout.isSurface && layout.shape == Cube) || (layout.shape <= Plain && depth == 1)) return {width, height, 0};
  return layout.extent;
}

/// The `variant` is the axis.
void runQuery(const Op& op, Warp& warp, LaneMask lanes) {
  forEachLane(lanes, [&](unsigned lane) {
    const TextureValue* texture = warp.memory->device().texture(warp[op.in[kHandle]][lane]);
    uint32_t side = 0;
    if (texture != nullptr) side = queriedSides(layoutOf(*warp.memory, *texture, 2))[op.variant];
    warp[op.out[0]][lane] = side;
  });
}

void query(Builder& b) {
  b.ignore({"b32", "level"});
  const size_t axis = b.needOneOf({"width", "height", "depth"});
  if (b.operand(1).kind != ptx::Operand::Kind::Address) throw Undecodable();
  b.emit(runQuery, b.destination(), {b.source(b.operand(1).parts[0], Type::U64)}).variant = static_cast<uint8_t>(axis);
}

}  // namespace

DecodeTable textureInstructions() { return {{"tex", fetch}, {"tld4", fetch}, {"txq", query}, {"suq", query}}; }

}  // namespace warpdial::trace
