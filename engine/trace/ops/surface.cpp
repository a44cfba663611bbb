// Loads, stores and reductions on surfaces. Each is two ops: the first turns coordinates into an address in the array's
// buffer, and the second is an access to that address, which is watched and checked for races as any global one is.
#include "engine/trace/access.h"
#include "engine/trace/ops/atomic_arithmetic.h"

namespace warpdial::trace {
namespace {

using ptx::Type;

/// What an access outside the surface does.
enum class Boundary : uint8_t { Trap, Clamp, Zero };

/// The address of a lane that reads 0 and writes nothing.
constexpr uint64_t kNowhere = 0;

// The inputs of the op that finds addresses. Its `variant` is the Boundary, and its `count` the bytes of a lane.
constexpr size_t kSurfaceHandle = 0;
constexpr size_t kColumn = 1;  // The row and the slice follow it.
constexpr size_t kColumnBytes = 4;
constexpr size_t kOperation = 5;
constexpr size_t kAxes = 6;

/// Of the op that accesses: the handle follows the address and the values.
constexpr size_t kHandleOfAccess = 5;

uint64_t texelBytesOf(const TextureLayout& layout) { return uint64_t{elementBytes(layout.type)} * layout.channels; }

/// Null for a handle that is no surface's.
const TextureValue* surfaceOf(Warp& warp, uint64_t handle) {
  const TextureValue* surface = warp.memory->device().texture(handle);
  if (surface == nullptr || !surface->isSurface()) return nullptr;
  return surface;
}

/// The coordinates that it takes, without the layer.
unsigned axesOf(const TextureLayout& layout) {
  if (layout.isOneRow) return 1;
  return layout.shape == TextureLayout::Shape::Plain && layout.extent[2] > 1 ? 3 : 2;
}

/// A volume's first slice serves as an image, and an image may be a volume of one slice.
bool suits(const TextureLayout& layout, uint64_t axes) {
  if (axes == 3) return layout.shape == TextureLayout::Shape::Plain && !layout.isOneRow;
  return layout.isOneRow == (axes == 1);
}

uint64_t addressInSurface(const Op& op, Warp& warp, unsigned lane) {
  const auto input = [&](size_t index) { return warp[op.in[index]][lane]; };
  // The fault is put on the access, whose address stands for all that it was computed from.
  Fault fault{.kind = Fault::Kind::OutOfBounds,
              .site = {.line = op.line,
                       .space = Space::Image,
                       .operation = static_cast<Operation>(input(kOperation)),
                       .bytes = op.count,
                       .via = Via::Surface},
              .position = op.position + 1,
              .thread = warp.thread(lane),
              .address = input(kSurfaceHandle)};
  const auto refuse = [&] {
    ++warp.extraWork;
    warp.observer->onFault(fault);
    return kNowhere;
  };
  const TextureValue* surface = surfaceOf(warp, input(kSurfaceHandle));
  if (surface == nullptr) return refuse();
  const TextureLayout& layout = surface->layout.value();

  // A formatted store has no `count`: it moves one texel, and counts its column in texels.
  const auto bytes = static_cast<int64_t>(op.count == 0 ? texelBytesOf(layout) : op.count);
  const auto columnBytes = op.count == 0 ? bytes : static_cast<int64_t>(input(kColumnBytes));
  const auto rowBytes = static_cast<int64_t>(layout.extent[0] * texelBytesOf(layout));
  const std::array<int64_t, 3> wanted{fromBits<int32_t>(input(kColumn)) * columnBytes,
                                      fromBits<int32_t>(input(kColumn + 1)), fromBits<int32_t>(input(kColumn + 2))};
  const std::array<int64_t, 3> last{(rowBytes / bytes - 1) * bytes, int64_t{layout.extent[1]} - 1,
                                    int64_t{layout.extent[2]} - 1};
  std::array<int64_t, 3> at{};
  for (size_t axis = 0; axis < at.size(); ++axis) at[axis] = std::max<int64_t>(std::min(wanted[axis], last[axis]), 0);

  fault.site.region = static_cast<int>(surface->buffer);
  fault.site.bytes = static_cast<unsigned>(bytes);
  fault.address = warp.memory->regions()[surface->buffer].base + layout.offset +
                  (at[2] * layout.extent[1] + at[1]) * layout.rowBytes + at[0];
  std::ranges::transform(wanted, fault.coordinates.begin(), [](int64_t place) { return static_cast<int32_t>(place); });
  fault.extent = {static_cast<uint32_t>(rowBytes), layout.extent[1], layout.extent[2]};
  if (!suits(layout, input(kAxes))) {
    fault.expected = axesOf(layout);
    fault.arrived = static_cast<unsigned>(input(kAxes));
    return refuse();
  }
  if (wanted[0] % bytes != 0) {
    fault.kind = Fault::Kind::Misaligned;
    return refuse();
  }
  const auto boundary = static_cast<Boundary>(op.variant);
  if (bytes <= rowBytes && (at == wanted || boundary == Boundary::Clamp)) return fault.address;
  if (boundary == Boundary::Trap) return refuse();
  return kNowhere;
}

void findSurfaceAddresses(const Op& op, Warp& warp, LaneMask lanes) {
  forEachLane(lanes, [&](unsigned lane) { warp[op.out[0]][lane] = addressInSurface(op, warp, lane); });
}

/// Calls `move` with each lane that has an address, its surface and a copy of its bytes, which are then written back
/// unless it is a load. Rows need not be aligned in the buffer, so the bytes may lie on two pages.
template <typename Move>
void accessSurfaces(const Op& op, Warp& warp, LaneMask lanes, Operation operation, Move move) {
  const Register& addresses = warp[op.in[0]];
  const Register& handles = warp[op.in[kHandleOfAccess]];
  forEachLane(lanes, [&](unsigned lane) { lanes &= ~(LaneMask{addresses[lane] == kNowhere} << lane); });
  while (lanes != 0) {
    const uint64_t handle = handles[firstLane(lanes)];
    const TextureValue& surface = *surfaceOf(warp, handle);
    const TextureLayout& layout = surface.layout.value();
    unsigned bytes = op.count * ptx::sizeOf(op.type);
    if (operation == Operation::Store && op.variant != 0) bytes = static_cast<unsigned>(texelBytesOf(layout));

    Access access(op, warp, operation, bytes);
    access.site.region = static_cast<int>(surface.buffer);
    access.request.addresses = addresses;
    LaneMask silent = 0;
    forEachLane(lanes, [&](unsigned lane) {
      if (handles[lane] != handle) return;
      access.request.lanes |= LaneMask{1} << lane;
      const Location location{.space = Space::Global, .address = addresses[lane]};
      std::array<std::byte, 4 * sizeof(uint64_t)> held{};
      warp.memory->read(location, 0, std::span(held).first(bytes));
      const auto before = held;
      move(lane, layout, held.data());
      if (operation == Operation::Load) return;
      silent |= LaneMask{held == before} << lane;
      warp.memory->write(location, 0, std::span(held).first(bytes));
    });
    lanes &= ~access.request.lanes;
    access.touch(silent);
    access.site.space = Space::Image;
    access.site.via = Via::Surface;
    access.report();
  }
}

void runSurfaceLoad(const Op& op, Warp& warp, LaneMask lanes) {
  forEachLane(lanes, [&](unsigned lane) {
    for (size_t i = 0; i < op.count && warp[op.in[0]][lane] == kNowhere; ++i) warp[op.out[i]][lane] = 0;
  });
  accessSurfaces(op, warp, lanes, Operation::Load, [&](unsigned lane, const TextureLayout& /*layout*/, std::byte* at) {
    for (size_t i = 0; i < op.count; ++i) warp[op.out[i]][lane] = elementAt(at, op.type, i);
  });
}

/// A word as a channel of that type holds it. An integer that does not fit is clamped.
uint64_t asChannel(uint32_t word, ElementType type) {
  if (type == ElementType::F32) return word;
  if (type == ElementType::F16) {
    const double value = fromBits<float>(word);
    return std::isnan(value) ? kHalf.encodeNan(value) : kHalf.encode(value, Rounding::Zero);
  }
  const int64_t values = int64_t{1} << (8 * elementBytes(type));
  if (type < ElementType::I8) return toBits(std::min<int64_t>(word, values - 1));
  return toBits(std::clamp<int64_t>(fromBits<int32_t>(word), -values / 2, values / 2 - 1));
}

/// The `variant` is 1 for a formatted store.
void runSurfaceStore(const Op& op, Warp& warp, LaneMask lanes) {
  accessSurfaces(op, warp, lanes, Operation::Store, [&](unsigned lane, const TextureLayout& layout, std::byte* at) {
    const bool formats = op.variant != 0;
    const size_t size = formats ? elementBytes(layout.type) : ptx::sizeOf(op.type);
    for (size_t i = 0; i < (formats ? layout.channels : op.count); ++i) {
      uint64_t value = i < op.count ? warp[op.in[1 + i]][lane] : 0;
      if (formats) value = asChannel(static_cast<uint32_t>(value), layout.type);
      std::memcpy(at + i * size, &value, size);
    }
  });
}

/// The `variant` is the Atomic. Plain bits are signed if the surface's channels are.
void runSurfaceReduction(const Op& op, Warp& warp, LaneMask lanes) {
  const std::scoped_lock lock(warp.memory->device().atomicsMutex());
  accessSurfaces(op, warp, lanes, Operation::Atomic, [&](unsigned lane, const TextureLayout& layout, std::byte* at) {
    Type type = op.type;
    if (type == Type::B32 && layout.type == ElementType::I32) type = Type::S32;
    if (type == Type::B64 && layout.type == ElementType::I32) type = Type::S64;
    const uint64_t operand = extend(warp[op.in[1]][lane], ptx::sizeOf(type), ptx::isSigned(type));
    const uint64_t value =
        applyAtomic(static_cast<Atomic>(op.variant), type, Space::Global, elementAt(at, type), operand, 0);
    std::memcpy(at, &value, ptx::sizeOf(type));
  });
}

/// Emits the op that finds the addresses, and returns the op that is to access them, less its values.
Op locateInSurface(Builder& b, const ptx::Operand& place, Operation operation, bool isByTexels) {
  Op access{.space = Space::Global, .progress = Progress::Work};
  if (const auto vector = b.takeOneOf({"v2", "v4"})) access.count = static_cast<uint8_t>(2 << *vector);
  access.type = b.takeType();
  b.ignore({"ca", "cg", "cs", "cv", "wb", "wt"});
  const size_t boundary = b.needOneOf({"trap", "clamp", "zero"});
  const size_t geometry = b.needOneOf({"1d", "2d", "3d", "a1d", "a2d"});
  const size_t axes = 1 + geometry % 3;
  const size_t layers = geometry / 3;  // The layer comes before the coordinates.
  if (place.kind != ptx::Operand::Kind::Address || place.parts.size() != 2) throw Undecodable();
  const auto given = elementsOf(place.parts[1]);
  if (given.size() < layers + axes) throw Undecodable();

  std::array<Slot, 3> at{b.constant(0), b.constant(0), b.constant(0)};
  for (size_t axis = 0; axis < axes; ++axis) at[axis] = b.source(given[layers + axis], Type::S32);
  // A GPU reads 16 bits of the layer.
  if (layers != 0) at[2] = b.compute(lanewise([](uint16_t layer) { return layer; }), {b.source(given[0], Type::U32)});
  const unsigned bytes = access.count * ptx::sizeOf(access.type);
  access.in[kHandleOfAccess] = b.source(place.parts[0], Type::U64);
  access.in[0] = b.compute(findSurfaceAddresses,
                           {access.in[kHandleOfAccess], at[0], at[1], at[2], b.constant(isByTexels ? bytes : 1),
                            b.constant(toBits(operation)), b.constant(axes)});
  Op& finding = b.code().ops.back();
  finding.variant = static_cast<uint8_t>(boundary);
  finding.count = isByTexels && operation == Operation::Store ? 0 : static_cast<uint8_t>(bytes);
  return access;
}

void loadFromSurface(Builder& b) {
  b.needOneOf({"b"});
  Op op = locateInSurface(b, b.operand(1), Operation::Load, /*isByTexels=*/false);
  const auto results = elementsOf(b.operand(0));
  if (results.size() != op.count) throw Undecodable();
  for (size_t i = 0; i < op.count; ++i) op.out[i] = b.destination(results[i]);
  b.emitAccess(runSurfaceLoad, op);
}

void storeToSurface(Builder& b) {
  const size_t formats = b.needOneOf({"b", "p"});
  Op op = locateInSurface(b, b.operand(0), Operation::Store, formats != 0);
  const auto values = elementsOf(b.operand(1));
  if (values.size() != op.count) throw Undecodable();
  for (size_t i = 0; i < op.count; ++i) op.in[1 + i] = b.source(values[i], op.type);
  op.variant = static_cast<uint8_t>(formats);
  b.emitAccess(runSurfaceStore, op);
  b.code().ops.back().role = Role::Stores;
}

void reduceOnSurface(Builder& b) {
  Op op = locateInSurface(b, b.operand(0), Operation::Atomic, b.needOneOf({"b", "p"}) != 0);
  if (op.count != 1 || ptx::isFloat(op.type)) throw Undecodable();
  op.variant = static_cast<uint8_t>(b.needOneOf({"add", "min", "max", "and", "or"}));
  op.in[1] = b.source(b.operand(1), op.type);
  op.out[0] = kNoSlot;
  op.order.strength = Strength::Atomic;
  b.emitAccess(runSurfaceReduction, op);
  b.code().ops.back().role = Role::Updates;
}

}  // namespace

DecodeTable surfaceInstructions() {
  return {{"suld", loadFromSurface}, {"sust", storeToSurface}, {"sured", reduceOnSurface}};
}

}  // namespace warpdial::trace
