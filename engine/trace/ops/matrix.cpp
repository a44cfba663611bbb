// Tensor cores: ldmatrix, stmatrix, movmatrix, mma and wmma.
//
// Every fragment is made of tiles of 8 lines. A lane holds a quarter of one line of a tile in each register (or in two,
// for a 32-bit accumulator). PTX publishes this for mma; wmma's fragments are the same from sm_80 on.
#include <cmath>

#include "engine/trace/access.h"
#include "engine/trace/ops/matrix.h"
#include "engine/trace/ops/quick_floats.h"

namespace warpdial::trace {
namespace {

using ptx::Type;
using Role = Fragment::Role;
using Element = Fragment::Element;

constexpr unsigned kTile = 8;
constexpr unsigned kLineBytes = 16;
constexpr Names<Element, 10> kElementNames{{"f16", "bf16", "tf32", "f32", "f64", "s8", "u8", "s4", "u4", "s32"}};

unsigned bitsOf(Element element) {
  return std::array{16U, 16U, 32U, 32U, 64U, 8U, 8U, 4U, 4U, 32U}[static_cast<size_t>(element)];
}
unsigned perRegister(const Fragment& f) { return std::max(1U, 32 / bitsOf(f.element)); }
unsigned perLane(const Fragment& f) { return f.lines * f.length / kWarpSize; }
/// The elements that a lane holds of one tile.
unsigned perTile(const Fragment& f) {
  if (f.role == Role::Accumulator) return 2;
  return perRegister(f);
}

/// A line is a row of A or of the accumulator, and a column of B.
struct Position {
  unsigned line = 0;
  unsigned along = 0;
};

Position positionOf(const Fragment& f, unsigned lane, unsigned index) {
  const unsigned tile = index / perTile(f);
  const unsigned width = 4 * perTile(f);
  unsigned down = 0;
  unsigned across = 0;
  if (f.role == Role::B) {
    down = tile / (f.length / width);
    across = tile % (f.length / width);
  } else {
    down = tile % (f.lines / kTile);
    across = tile / (f.lines / kTile);
  }
  return {.line = down * kTile + lane / 4, .along = across * width + lane % 4 * perTile(f) + index % perTile(f)};
}

uint64_t bitsAt(const Fragment& f, Warp& warp, unsigned lane, unsigned index) {
  const unsigned bits = bitsOf(f.element);
  return warp[f.registers[index / perRegister(f)]][lane] >> (index % perRegister(f) * bits) << (64 - bits) >>
         (64 - bits);
}

/// A fragment of halves has its registers twice over.
void setBits(const Fragment& f, Warp& warp, unsigned lane, unsigned index, uint64_t value) {
  const unsigned shift = index % perRegister(f) * bitsOf(f.element);
  for (size_t at = index / perRegister(f); at < f.registers.size(); at += perLane(f) / perRegister(f)) {
    uint64_t& bits = warp[f.registers[at]][lane];
    if (shift == 0) bits = 0;
    bits |= value << shift;
  }
}

double decodeElement(Element element, uint64_t bits) {
  switch (element) {
    case Element::F16: return kHalf.decode(static_cast<uint16_t>(bits));
    case Element::BF16: return kBfloat.decode(static_cast<uint16_t>(bits));
    case Element::TF32: return fromBits<float>(bits >> 13 << 13);
    case Element::F32: return fromBits<float>(bits);
    case Element::F64: return fromBits<double>(bits);
    case Element::U8:
    case Element::U4: return static_cast<double>(bits);
    default: return static_cast<double>(static_cast<int64_t>(bits << (64 - bitsOf(element))) >> (64 - bitsOf(element)));
  }
}

uint64_t encodeElement(Element element, double value, bool saturates) {
  if (element == Element::F16) return kHalf.encode(value);
  if (element == Element::F64) return toBits(value);
  if (element == Element::F32) return toBits(withCanonicalNan(static_cast<float>(value)));
  if (saturates) value = std::clamp(value, -0x1p31, 0x1p31 - 1);
  return static_cast<uint32_t>(static_cast<int64_t>(value));
}

using Matrix = std::array<double, 1024>;

template <int FractionBits>
void decodeSmallFloats(const Register& bits, unsigned shift, std::array<double, kWarpSize>& values) {
  uint64_t unusual = 0;
  acrossLanes([&](unsigned lane) {
    auto shortcut = quickDecode<FractionBits>(bits[lane] >> shift);
    values[lane] = shortcut.value;
    unusual |= kLaneBits[lane] & ~onesIf(shortcut.holds);
  });
  forEachLane(static_cast<LaneMask>(unusual), [&](unsigned lane) {
    values[lane] = SmallFloat{FractionBits}.decode(static_cast<uint16_t>(bits[lane] >> shift));
  });
}

/// Each lane's element with that index.
std::array<double, kWarpSize> decodeElements(const Fragment& f, Warp& warp, unsigned index) {
  const Register& bits = warp[f.registers[index / perRegister(f)]];
  const unsigned width = bitsOf(f.element);
  const unsigned shift = index % perRegister(f) * width;
  std::array<double, kWarpSize> values;
  if (f.element == Element::F16) {
    decodeSmallFloats<kHalf.fractionBits>(bits, shift, values);
  } else if (f.element == Element::BF16) {
    decodeSmallFloats<kBfloat.fractionBits>(bits, shift, values);
  } else {
    for (unsigned lane = 0; lane < kWarpSize; ++lane)
      values[lane] = decodeElement(f.element, bits[lane] >> shift << (64 - width) >> (64 - width));
  }
  return values;
}

/// The matrix is filled row by row. The lines are its rows, or else its columns.
void gather(const Fragment& f, Warp& warp, Matrix& matrix, bool asColumns) {
  const unsigned lineStep = asColumns ? 1 : f.length;
  const unsigned alongStep = asColumns ? f.lines : 1;
  const unsigned laneStep = perTile(f) * alongStep;
  for (unsigned index = 0; index < perLane(f); ++index) {
    const Position first = positionOf(f, 0, index);
    const std::array<double, kWarpSize> values = decodeElements(f, warp, index);
    double* corner = &matrix[first.line * lineStep + first.along * alongStep];
    for (unsigned lane = 0; lane < kWarpSize; ++lane) corner[lane / 4 * lineStep + lane % 4 * laneStep] = values[lane];
  }
}

/// The fragments are D, A, B and C. Sums are exact and rounded once, so they can differ from a GPU's last bits.
void runMultiply(const Op& op, Warp& warp, LaneMask /*lanes*/) {
  const std::span<const Fragment> f = std::span(warp.code->fragments).subspan(op.offset, 4);
  alignas(64) std::array<Matrix, 3> in;
  for (size_t i = 0; i < in.size(); ++i) gather(f[i + 1], warp, in[i], /*asColumns=*/i == 1);
  auto& [left, right, sums] = in;
  const size_t depth = f[1].length;
  const size_t columns = f[0].length;
  warp.extraWork += f[0].lines * columns * depth / 16;
  for (size_t k = 0; k < depth; ++k) {
    for (size_t row = 0; row < f[0].lines; ++row) {
      const double factor = left[row * depth + k];
      for (size_t first = 0; first < columns; first += kTile) {
        double* __restrict sum = &sums[row * columns + first];
        const double* __restrict term = &right[k * columns + first];
        std::array<double, kTile> next;
        for (size_t i = 0; i < kTile; ++i) next[i] = std::fma(factor, term[i], sum[i]);
        for (size_t i = 0; i < kTile; ++i) sum[i] = next[i];
      }
    }
  }
  for (unsigned index = 0; index < perLane(f[0]); ++index) {
    const Position first = positionOf(f[0], 0, index);
    for (unsigned lane = 0; lane < kWarpSize; ++lane) {
      const double sum = sums[(first.line + lane / 4) * columns + first.along + lane % 4 * perTile(f[0])];
      setBits(f[0], warp, lane, index, encodeElement(f[0].element, sum, op.variant != 0));
    }
  }
}

/// What the hardware issues for a wmma load or store: one ldmatrix for up to four tiles of 16-bit elements in shared
/// memory, and else one access for each run of a lane's elements.
void reportFragment(const Op& op, const Fragment& f, Warp& warp, Operation operation, uint64_t stride,
                    LaneMask silent) {
  const unsigned size = bitsOf(f.element) / 8;
  const bool alongLines = op.variant != 0;
  const uint64_t base = warp[op.in[0]][firstLane(warp.live)];
  const bool byLines = operation == Operation::Load && f.role != Role::Accumulator && op.space == Space::Shared &&
                       (size == 2 || (alongLines && size < 8));
  // A tile of 16-bit elements that lies the other way is read as it lies, and turned over in the registers.
  const bool whole = alongLines || size == 2;
  unsigned step = 1;
  if (whole) step = perTile(f);
  if (byLines) step = 4 * perTile(f);
  unsigned bytes = step * size;
  if (byLines) bytes = kLineBytes;
  const auto offsetOf = [&](Position tile, unsigned line, unsigned along) {
    if (alongLines) return size * ((tile.line + line) * stride + tile.along + along);
    return size * ((tile.along + line) * stride + tile.line + along);
  };
  for (unsigned index = 0; index < perLane(f); index += step) {
    Register addresses{};
    LaneMask lanes = 0;
    for (unsigned lane = 0; lane < kWarpSize; ++lane) {
      unsigned own = index;
      if (byLines) own += lane / kTile * perTile(f);
      if (own >= perLane(f)) break;
      lanes |= LaneMask{1} << lane;
      if (byLines) {
        addresses[lane] = offsetOf(positionOf(f, 0, own), lane % kTile, 0);
      } else if (whole) {
        addresses[lane] = offsetOf(positionOf(f, 0, own), lane / 4, lane % 4 * perTile(f));
      } else {
        addresses[lane] = offsetOf(positionOf(f, lane, own), 0, 0);
      }
    }
    Access access(op, warp, operation, bytes);
    if (byLines) access.site.via = Via::Matrix;
    access.forEachSpace(addresses, base, op.space, lanes, [&] {
      access.locate();
      access.report();
      access.touch(silent);
    });
  }
}

/// An address with no space is generic. Outside global memory, an address has 32 bits.
Location locationOf(std::optional<Space> space, uint64_t address) {
  if (!space) return fromGeneric(address);
  if (*space != Space::Global) address = static_cast<uint32_t>(address);
  return {.space = *space, .address = address};
}

uint64_t strideOfFragment(const Op& op, Warp& warp, LaneMask lanes) {
  return fromBits<uint32_t>(warp[op.in[1]][firstLane(lanes)]);
}

/// Visits each lane's elements, with where they lie in memory. in[0] is the address and in[1] the stride. A `variant`
/// of 1 means that the lines lie along memory.
template <typename Visit>
void forEachFragmentElement(const Op& op, Warp& warp, LaneMask lanes, Visit visit) {
  const Fragment& f = warp.code->fragments[op.offset];
  const uint64_t stride = strideOfFragment(op, warp, lanes);
  const Location base = locationOf(op.space, warp[op.in[0]][firstLane(lanes)]);
  const unsigned size = bitsOf(f.element) / 8;
  for (unsigned index = 0; index < perLane(f); ++index) {
    for (unsigned lane = 0; lane < kWarpSize; ++lane) {
      auto [outer, inner] = positionOf(f, lane, index);
      if (op.variant == 0) std::swap(outer, inner);
      visit(lane, index, Location{.space = base.space, .address = base.address + size * (outer * stride + inner)});
    }
  }
}

template <Operation Which>
void runMoveFragment(const Op& op, Warp& warp, LaneMask lanes) {
  const Fragment& f = warp.code->fragments[op.offset];
  const uint64_t stride = strideOfFragment(op, warp, lanes);
  const unsigned size = bitsOf(f.element) / 8;
  LaneMask silent = kAllLanes;  // Several warps may store the same tile.
  warp.extraWork += uint64_t{f.lines} * f.length / 2;
  forEachFragmentElement(op, warp, lanes, [&](unsigned lane, unsigned index, Location at) {
    uint64_t bits = 0;
    const auto bytes = std::as_writable_bytes(std::span(&bits, 1)).first(size);
    warp.memory->read(at, warp.thread(firstLane(lanes)), bytes);
    if constexpr (Which == Operation::Load) {
      setBits(f, warp, lane, index, bits);
    } else {
      const uint64_t old = std::exchange(bits, bitsAt(f, warp, lane, index));
      if (old != bits) silent = 0;
      warp.memory->write(at, warp.thread(firstLane(lanes)), bytes);
    }
  });
  reportFragment(op, f, warp, Which, stride, silent);
}

/// Lanes 8i to 8i + 7 name the lines of tile i. A `variant` of 1 turns each tile over.
template <Operation Which>
void runMoveTiles(const Op& op, Warp& warp, LaneMask /*lanes*/) {
  Access access(op, warp, Which, kLineBytes);
  access.site.via = Via::Matrix;
  access.forEachSpace(warp[op.in[0]], 0, Space::Shared, firstLanes(uint64_t{kTile} * op.count), [&] {
    access.locate();
    access.report();
    LaneMask silent = Which == Operation::Store ? access.request.lanes : 0;
    for (unsigned tile = 0; tile < op.count; ++tile) {
      Register& own = warp[op.out[tile]];
      for (unsigned lane = 0; lane < kWarpSize; ++lane) {
        for (unsigned half = 0; half < 2; ++half) {
          const std::array place{lane / 4, lane % 4 * 2 + half};
          std::byte* element = access.at[kTile * tile + place[op.variant]] + size_t{2} * place[1 - op.variant];
          std::byte* bits = reinterpret_cast<std::byte*>(&own[lane]) + size_t{2} * half;
          if constexpr (Which == Operation::Load) {
            std::memcpy(bits, element, 2);
          } else {
            if (std::memcmp(element, bits, 2) != 0) silent &= ~(LaneMask{1} << (kTile * tile + place[op.variant]));
            std::memcpy(element, bits, 2);
          }
        }
      }
    }
    access.touch(silent);
  });
}

void runTranspose(const Op& op, Warp& warp, LaneMask /*lanes*/) {
  const Register in = warp[op.in[0]];
  for (unsigned lane = 0; lane < kWarpSize; ++lane) {
    const auto half = [&](unsigned which) {
      return in[(lane % 4 * 2 + which) * 4 + lane / 8] >> (lane / 4 % 2 * 16) & 0xFFFF;
    };
    warp[op.out[0]][lane] = half(0) | half(1) << 16;
  }
}

/// The whole warp takes part, so it first comes together.
void gatherWarp(Builder& b) {
  b.ignore({"sync", "aligned"});
  b.emit(Flow::Collective, {b.constant(kAllLanes)});
}

struct Shape {
  unsigned m = 0;
  unsigned n = 0;
  unsigned k = 0;
};

Shape takeShape(Builder& b) {
  constexpr std::array<Shape, 13> kShapes{{{.m = 8, .n = 8, .k = 4},
                                           {.m = 8, .n = 8, .k = 16},
                                           {.m = 8, .n = 8, .k = 32},
                                           {.m = 16, .n = 8, .k = 4},
                                           {.m = 16, .n = 8, .k = 8},
                                           {.m = 16, .n = 8, .k = 16},
                                           {.m = 16, .n = 8, .k = 32},
                                           {.m = 16, .n = 8, .k = 64},
                                           {.m = 16, .n = 16, .k = 8},
                                           {.m = 16, .n = 16, .k = 16},
                                           {.m = 32, .n = 8, .k = 16},
                                           {.m = 8, .n = 32, .k = 16},
                                           {.m = 8, .n = 8, .k = 8}}};
  return kShapes[b.needOneOf({"m8n8k4", "m8n8k16", "m8n8k32", "m16n8k4", "m16n8k8", "m16n8k16", "m16n8k32", "m16n8k64",
                              "m16n16k8", "m16n16k16", "m32n8k16", "m8n32k16"})];
}

std::vector<Element> takeElements(Builder& b) {
  std::vector<Element> elements;
  for (const std::string& modifier : b.instruction().modifiers) {
    if (const auto element = kElementNames.find(modifier); element && b.take(modifier)) elements.push_back(*element);
  }
  return elements;
}

Slot destinationOrSource(Builder& b, const ptx::Operand& operand, Type type, bool isResult) {
  if (isResult) return b.destination(operand);
  return b.source(operand, type);
}

/// A load names its registers first and its address second. A store names them the other way round.
const ptx::Operand& addressOperand(const Builder& b, bool loads) { return b.operand(static_cast<size_t>(loads)); }
const ptx::Operand& registersOperand(const Builder& b, bool loads) { return b.operand(static_cast<size_t>(!loads)); }

/// A GPU computes wmma's m8n32k16 as the transposed product, so the lines of that accumulator are its 32 columns.
bool isTransposed(Shape shape) { return shape.m == 8 && shape.n == 32; }

void addFragment(Builder& b, Role role, Element element, Shape shape, const ptx::Operand& operand, bool isResult) {
  Fragment f{.role = role, .element = element, .lines = shape.m, .length = shape.k};
  if (role == Role::B) f.lines = shape.n;
  if (role == Role::Accumulator) f.length = shape.n;
  if (role == Role::Accumulator && isTransposed(shape)) std::swap(f.lines, f.length);
  const Type type = element == Element::F64 ? Type::F64 : Type::B32;
  for (const ptx::Operand& part : elementsOf(operand))
    f.registers.push_back(destinationOrSource(b, part, type, isResult));
  if (f.length % (4 * perTile(f)) != 0 || f.registers.size() * perRegister(f) < perLane(f)) throw Undecodable();
  b.code().fragments.push_back(std::move(f));
}

void multiply(Builder& b) {
  gatherWarp(b);
  b.ignore({"row", "col"});
  const Rounding rounding = b.takeRounding().value_or(Rounding::Nearest);
  const Shape shape = takeShape(b);
  auto types = takeElements(b);
  if (types.size() == 2) types = {types[0], Element::F16, Element::F16, types[1]};
  if (types.size() != 4) throw Undecodable();
  const size_t first = b.code().fragments.size();
  constexpr std::array kRoles{Role::Accumulator, Role::A, Role::B, Role::Accumulator};
  for (size_t i = 0; i < kRoles.size(); ++i) addFragment(b, kRoles[i], types[i], shape, b.operand(i), i == 0);
  if (isTransposed(shape)) std::swap(b.code().fragments[first + 1], b.code().fragments[first + 2]);
  const bool saturates = b.take("satfinite");
  if (rounding != Rounding::Nearest) setRounding(b, rounding);
  Op& op = b.emit(fastest<runMultiply>(), kNoSlot, {});
  op.offset = first;
  if (saturates) op.variant = 1;
  if (rounding != Rounding::Nearest) setRounding(b, Rounding::Nearest);
}

void warpMatrix(Builder& b) {
  const size_t form = b.needOneOf({"load", "store", "mma"});
  if (form == 2) {
    multiply(b);
    return;
  }
  gatherWarp(b);
  const bool loads = form == 0;
  const auto role = static_cast<Role>(std::min<size_t>(b.needOneOf({"a", "b", "c", "d"}), 2));
  const bool byRows = b.needOneOf({"col", "row"}) == 1;
  const Shape shape = takeShape(b);
  const auto types = takeElements(b);
  if (types.size() != 1 || bitsOf(types[0]) < 8) throw Undecodable();
  Op op;
  const ptx::Operand& address = addressOperand(b, loads);
  op.space = takeAddressSpace(b, address);
  const bool linesAreColumns = role == Role::B || (role == Role::Accumulator && isTransposed(shape));
  if (byRows != linesAreColumns) op.variant = 1;
  op.offset = b.code().fragments.size();
  addFragment(b, role, types[0], shape, registersOperand(b, loads), loads);
  const Fragment& f = b.code().fragments.back();
  const unsigned defaultStride = op.variant != 0 ? f.length : f.lines;
  op.in = {addressOf(b, address), b.sourceOr(2, Type::U32, defaultStride)};
  if (loads) {
    b.emitAccess(runMoveFragment<Operation::Load>, op);
  } else {
    b.emitAccess(runMoveFragment<Operation::Store>, op);
  }
  b.emit(Flow::Collective, {b.constant(kAllLanes)});
}

void moveTiles(Builder& b) {
  gatherWarp(b);
  const bool loads = b.opcode() == "ldmatrix";
  b.needOneOf({"m8n8"});
  b.needOneOf({"b16"});
  Op op;
  op.count = static_cast<uint8_t>(1 << b.needOneOf({"x1", "x2", "x4"}));
  if (b.take("trans")) op.variant = 1;
  const ptx::Operand& address = addressOperand(b, loads);
  takeAddressSpace(b, address);
  const auto tiles = elementsOf(registersOperand(b, loads));
  if (tiles.size() != op.count) throw Undecodable();
  for (size_t i = 0; i < op.count; ++i) op.out[i] = destinationOrSource(b, tiles[i], Type::B32, loads);
  op.in[0] = addressOf(b, address);
  if (loads) {
    b.emitAccess(runMoveTiles<Operation::Load>, op);
  } else {
    b.emitAccess(runMoveTiles<Operation::Store>, op);
  }
  b.emit(Flow::Collective, {b.constant(kAllLanes)});
}

void transposeTile(Builder& b) {
  gatherWarp(b);
  b.ignore({"m8n8", "trans"});
  b.emitPlain(runTranspose, b.takeType(), 1);
}

void warpGroup(Builder& /*b*/) { throw Undecodable{"the tracer cannot follow a warp group's matrix products"}; }

}  // namespace

void addFragmentTargets(const Op& op, Warp& warp, LaneMask lanes, std::vector<WriteTarget>& targets) {
  const unsigned size = bitsOf(warp.code->fragments[op.offset].element) / 8;
  forEachFragmentElement(op, warp, lanes, [&](unsigned lane, unsigned /*index*/, Location at) {
    targets.push_back({.lane = lane, .bytes = size, .location = at});
  });
}

DecodeTable matrixInstructions() {
  return {{"mma", multiply},       {"wmma", warpMatrix},         {"ldmatrix", moveTiles},
          {"stmatrix", moveTiles}, {"movmatrix", transposeTile}, {"wgmma", warpGroup}};
}

}  // namespace warpdial::trace
