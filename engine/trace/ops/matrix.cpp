// Tensor cores: ldmatrix, stmatrix, movmatrix, mma and wmma.
//
// Every fragment is made of tiles of 8 lines. A lane holds a quarter of one line of a tile in each register (or in two,
// for a 32-bit accumulator). PTX publishes this for mma; wmma's fragments are the same from sm_80 on.
#include <cmath>

#include "engine/trace/access.h"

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
unsigned perTile(const Fragment& f) { return f.role == Role::Accumulator ? 2 : perRegister(f); }

/// A line is a row of A or of the accumulator, and a column of B.
struct Position {
  unsigned line = 0;
  unsigned along = 0;
};

Position positionOf(const Fragment& f, unsigned lane, unsigned index) {
  const unsigned tile = index / perTile(f);
  const unsigned width = 4 * perTile(f);
  const unsigned down = f.role == Role::B ? tile / (f.length / width) : tile % (f.lines / kTile);
  const unsigned across = f.role == Role::B ? tile % (f.length / width) : tile / (f.lines / kTile);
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
    bits = shift == 0 ? value : bits | value << shift;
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
  if (element == Element::F32) return toBits(static_cast<float>(value));
  return static_cast<uint32_t>(static_cast<int64_t>(saturates ? std::clamp(value, -0x1p31, 0x1p31 - 1) : value));
}

using Matrix = std::array<double, 1024>;

void gather(const Fragment& f, Warp& warp, Matrix& matrix) {
  for (unsigned index = 0; index < perLane(f); ++index) {
    const Position first = positionOf(f, 0, index);
    for (unsigned lane = 0; lane < kWarpSize; ++lane) {
      matrix[(first.line + lane / 4) * f.length + first.along + lane % 4 * perTile(f)] =
          decodeElement(f.element, bitsAt(f, warp, lane, index));
    }
  }
}

/// The fragments are D, A, B and C. Sums are exact and rounded once, so they can differ from a GPU's last bits.
void runMultiply(const Op& op, Warp& warp, LaneMask /*lanes*/) {
  const std::span<const Fragment> f = std::span(warp.code->fragments).subspan(op.offset, 4);
  std::array<Matrix, 3> in;
  for (size_t i = 0; i < in.size(); ++i) gather(f[i + 1], warp, in[i]);
  const unsigned depth = f[1].length;
  warp.extraWork += uint64_t{f[0].lines} * f[0].length * depth / 16;
  for (unsigned index = 0; index < perLane(f[0]); ++index) {
    for (unsigned lane = 0; lane < kWarpSize; ++lane) {
      const auto [row, column] = positionOf(f[0], lane, index);
      double sum = in[2][row * f[0].length + column];
      for (unsigned k = 0; k < depth; ++k) sum = std::fma(in[0][row * depth + k], in[1][column * depth + k], sum);
      setBits(f[0], warp, lane, index, encodeElement(f[0].element, sum, op.variant != 0));
    }
  }
}

/// What the hardware issues for a wmma load or store: one ldmatrix for up to four tiles of 16-bit elements in shared
/// memory, and else one access for each run of a lane's elements.
void reportFragment(const Op& op, const Fragment& f, Warp& warp, Operation operation, uint64_t stride) {
  const unsigned size = bitsOf(f.element) / 8;
  const bool alongLines = op.variant != 0;
  const uint64_t base = warp[op.in[0]][firstLane(warp.live)];
  const bool byLines = operation == Operation::Load && f.role != Role::Accumulator && op.space == Space::Shared &&
                       (size == 2 || (alongLines && size < 8));
  // A tile of 16-bit elements that lies the other way is read as it lies, and turned over in the registers.
  const bool whole = alongLines || size == 2;
  const unsigned step = byLines ? 4 * perTile(f) : (whole ? perTile(f) : 1);
  const auto offsetOf = [&](Position tile, unsigned line, unsigned along) {
    return size * (alongLines ? (tile.line + line) * stride + tile.along + along
                              : (tile.along + line) * stride + tile.line + along);
  };
  for (unsigned index = 0; index < perLane(f); index += step) {
    Register addresses{};
    LaneMask lanes = 0;
    for (unsigned lane = 0; lane < kWarpSize; ++lane) {
      const unsigned own = byLines ? index + lane / kTile * perTile(f) : index;
      if (own >= perLane(f)) break;
      lanes |= LaneMask{1} << lane;
      if (byLines) {
        addresses[lane] = offsetOf(positionOf(f, 0, own), lane % kTile, 0);
      } else {
        addresses[lane] = whole ? offsetOf(positionOf(f, 0, own), lane / 4, lane % 4 * perTile(f))
                                : offsetOf(positionOf(f, lane, own), 0, 0);
      }
    }
    Access access(op, warp, operation, byLines ? kLineBytes : step * size);
    access.site.via = byLines ? Via::Matrix : Via::Plain;
    access.forEachSpace(addresses, base, op.space, lanes, [&] {
      access.locate();
      access.report();
      access.touch();
    });
  }
}

/// in[0] is the address and in[1] the stride. A `variant` of 1 means that the lines lie along memory.
template <Operation Which>
void runMoveFragment(const Op& op, Warp& warp, LaneMask lanes) {
  const Fragment& f = warp.code->fragments[op.offset];
  const uint64_t stride = fromBits<uint32_t>(warp[op.in[1]][firstLane(lanes)]);
  const uint64_t address = warp[op.in[0]][firstLane(lanes)];
  const Location base = op.space
                            ? Location{.space = *op.space,
                                       .address = op.space == Space::Global ? address : static_cast<uint32_t>(address)}
                            : fromGeneric(address);
  const unsigned size = bitsOf(f.element) / 8;
  reportFragment(op, f, warp, Which, stride);
  warp.extraWork += uint64_t{f.lines} * f.length / 2;
  for (unsigned index = 0; index < perLane(f); ++index) {
    for (unsigned lane = 0; lane < kWarpSize; ++lane) {
      const auto [line, along] = positionOf(f, lane, index);
      const Location at{
          .space = base.space,
          .address = base.address + size * (op.variant != 0 ? line * stride + along : along * stride + line)};
      uint64_t bits = Which == Operation::Load ? 0 : bitsAt(f, warp, lane, index);
      const auto bytes = std::as_writable_bytes(std::span(&bits, 1)).first(size);
      if constexpr (Which == Operation::Load) {
        warp.memory->read(at, warp.thread(firstLane(lanes)), bytes);
        setBits(f, warp, lane, index, bits);
      } else {
        warp.memory->write(at, warp.thread(firstLane(lanes)), bytes);
      }
    }
  }
}

/// Lanes 8i to 8i + 7 name the lines of tile i. A `variant` of 1 turns each tile over.
template <Operation Which>
void runMoveTiles(const Op& op, Warp& warp, LaneMask /*lanes*/) {
  Access access(op, warp, Which, kLineBytes);
  access.site.via = Via::Matrix;
  access.forEachSpace(warp[op.in[0]], 0, Space::Shared, firstLanes(uint64_t{kTile} * op.count), [&] {
    access.locate();
    access.report();
    access.touch();
    for (unsigned tile = 0; tile < op.count; ++tile) {
      Register& own = warp[op.out[tile]];
      for (unsigned lane = 0; lane < kWarpSize; ++lane) {
        for (unsigned half = 0; half < 2; ++half) {
          const std::array place{lane / 4, lane % 4 * 2 + half};
          std::byte* element = access.at[kTile * tile + place[op.variant]] + size_t{2} * place[1 - op.variant];
          std::byte* bits = reinterpret_cast<std::byte*>(&own[lane]) + size_t{2} * half;
          std::memcpy(Which == Operation::Load ? bits : element, Which == Operation::Load ? element : bits, 2);
        }
      }
    }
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

void addFragment(Builder& b, Role role, Element element, Shape shape, const ptx::Operand& operand, bool isResult) {
  Fragment f{.role = role,
             .element = element,
             .lines = role == Role::B ? shape.n : shape.m,
             .length = role == Role::Accumulator ? shape.n : shape.k};
  for (const ptx::Operand& part : elementsOf(operand)) {
    f.registers.push_back(isResult ? b.destination(part)
                                   : b.source(part, element == Element::F64 ? Type::F64 : Type::B32));
  }
  if (f.length % (4 * perTile(f)) != 0 || f.registers.size() * perRegister(f) < perLane(f)) throw Undecodable();
  b.code().fragments.push_back(std::move(f));
}

void multiply(Builder& b) {
  gatherWarp(b);
  b.ignore({"row", "col", "rn"});
  const Shape shape = takeShape(b);
  auto types = takeElements(b);
  if (types.size() == 2) types = {types[0], Element::F16, Element::F16, types[1]};
  if (types.size() != 4) throw Undecodable();
  const size_t first = b.code().fragments.size();
  constexpr std::array kRoles{Role::Accumulator, Role::A, Role::B, Role::Accumulator};
  for (size_t i = 0; i < kRoles.size(); ++i) addFragment(b, kRoles[i], types[i], shape, b.operand(i), i == 0);
  const bool saturates = b.take("satfinite");
  Op& op = b.emit(widest<runMultiply>(), kNoSlot, {});
  op.offset = first;
  op.variant = saturates ? 1 : 0;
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
  const ptx::Operand& address = b.operand(loads ? 1 : 0);
  op.space = takeAddressSpace(b, address);
  op.variant = byRows != (role == Role::B) ? 1 : 0;
  op.offset = b.code().fragments.size();
  addFragment(b, role, types[0], shape, b.operand(loads ? 0 : 1), loads);
  const Fragment& f = b.code().fragments.back();
  op.in = {addressOf(b, address),
           b.operandCount() > 2 ? b.source(2, Type::U32) : b.constant(op.variant != 0 ? f.length : f.lines)};
  b.emitAccess(loads ? runMoveFragment<Operation::Load> : runMoveFragment<Operation::Store>, op);
  b.emit(Flow::Collective, {b.constant(kAllLanes)});
}

void moveTiles(Builder& b) {
  gatherWarp(b);
  const bool loads = b.opcode() == "ldmatrix";
  b.needOneOf({"m8n8"});
  b.needOneOf({"b16"});
  Op op;
  op.count = static_cast<uint8_t>(1 << b.needOneOf({"x1", "x2", "x4"}));
  op.variant = b.take("trans") ? 1 : 0;
  const ptx::Operand& address = b.operand(loads ? 1 : 0);
  takeAddressSpace(b, address);
  const auto tiles = elementsOf(b.operand(loads ? 0 : 1));
  if (tiles.size() != op.count) throw Undecodable();
  for (size_t i = 0; i < op.count; ++i) op.out[i] = loads ? b.destination(tiles[i]) : b.source(tiles[i], Type::B32);
  op.in[0] = addressOf(b, address);
  b.emitAccess(loads ? runMoveTiles<Operation::Load> : runMoveTiles<Operation::Store>, op);
  b.emit(Flow::Collective, {b.constant(kAllLanes)});
}

void transposeTile(Builder& b) {
  gatherWarp(b);
  b.ignore({"m8n8", "trans"});
  b.emitPlain(runTranspose, b.takeType(), 1);
}

void warpGroup(Builder& /*b*/) { throw Undecodable{"the tracer cannot follow a warp group's matrix products"}; }

}  // namespace

DecodeTable matrixInstructions() {
  return {{"mma", multiply},       {"wmma", warpMatrix},         {"ldmatrix", moveTiles},
          {"stmatrix", moveTiles}, {"movmatrix", transposeTile}, {"wgmma", warpGroup}};
}

}  // namespace warpdial::trace
