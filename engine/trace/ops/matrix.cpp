// Moves between memory and the tensor cores' registers: ldmatrix, stmatrix, movmatrix, wmma.load and wmma.store.
#include "engine/trace/ops/matrix.h"

#include "engine/trace/access.h"

namespace warpdial::trace {
namespace {

using ptx::Type;

/// A wmma load moves elements of under a byte a whole register at a time.
FragmentTiling tilingOfMove(const Fragment& fragment) {
  const FragmentTiling tiling(fragment);
  return tiling.bits < 8 ? tiling.inWords() : tiling;
}

uint64_t bitsAt(const Fragment& f, const FragmentTiling& tiling, Warp& warp, unsigned lane, unsigned index) {
  const uint64_t bits = warp[f.registers[index / tiling.perRegister()]][lane];
  return extend(bits >> (index % tiling.perRegister() * tiling.bits), tiling.bits / 8, false);
}

/// A fragment of halves has its registers twice over.
void setBits(const Fragment& f, const FragmentTiling& tiling, Warp& warp, unsigned lane, unsigned index,
             uint64_t value) {
  const unsigned shift = index % tiling.perRegister() * tiling.bits;
  for (size_t at = index / tiling.perRegister(); at < f.registers.size(); at += tiling.registers()) {
    uint64_t& bits = warp[f.registers[at]][lane];
    if (shift == 0) bits = 0;
    bits |= value << shift;
  }
}

/// What the hardware issues for a wmma load or store: one ldmatrix for up to four tiles of 16-bit elements in shared
/// memory, and else one access for each run of a lane's elements.
void reportFragment(const Op& op, const Fragment& f, Warp& warp, Operation operation, uint64_t stride,
                    LaneMask silent) {
  const FragmentTiling tiling = tilingOfMove(f);
  const unsigned size = tiling.bits / 8;
  const bool alongLines = op.variant != 0;
  const uint64_t base = warp[op.in[0]][firstLane(warp.live)];
  const bool byLines = operation == Operation::Load && f.role != Fragment::Role::Accumulator &&
                       op.space == Space::Shared && (size == 2 || (alongLines && size < 8));
  // A tile of 16-bit elements that lies the other way is read as it lies, and turned over in the registers.
  const bool whole = alongLines || size == 2;
  unsigned step = 1;
  if (whole) step = tiling.perTile();
  if (byLines) step = 4 * tiling.perTile();
  unsigned bytes = step * size;
  if (byLines) bytes = kTileLineBytes;
  const auto offsetOf = [&](FragmentPosition tile, unsigned line, unsigned along) {
    if (alongLines) return size * ((tile.line + line) * stride + tile.along + along);
    return size * ((tile.along + line) * stride + tile.line + along);
  };
  for (unsigned index = 0; index < tiling.perLane(); index += step) {
    Register addresses{};
    LaneMask lanes = 0;
    for (unsigned lane = 0; lane < kWarpSize; ++lane) {
      unsigned own = index;
      if (byLines) own += lane / kTileLines * tiling.perTile();
      if (own >= tiling.perLane()) break;
      lanes |= LaneMask{1} << lane;
      if (byLines) {
        addresses[lane] = offsetOf(tiling.positionOf(0, own), lane % kTileLines, 0);
      } else if (whole) {
        addresses[lane] = offsetOf(tiling.positionOf(0, own), lane / 4, lane % 4 * tiling.perTile());
      } else {
        addresses[lane] = offsetOf(tiling.positionOf(lane, own), 0, 0);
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
  const Fragment& f = warp.code->fragments[op.offset];
  return fromBits<uint32_t>(warp[op.in[1]][firstLane(lanes)]) / (f.length / tilingOfMove(f).length);
}

/// Visits each lane's elements, with where they lie in memory. in[0] is the address and in[1] the stride. A `variant`
/// of 1 means that the lines lie along memory.
template <typename Visit>
void forEachFragmentElement(const Op& op, Warp& warp, LaneMask lanes, Visit visit) {
  const Fragment& f = warp.code->fragments[op.offset];
  const uint64_t stride = strideOfFragment(op, warp, lanes);
  const Location base = locationOf(op.space, warp[op.in[0]][firstLane(lanes)]);
  const FragmentTiling tiling = tilingOfMove(f);
  const unsigned size = tiling.bits / 8;
  for (unsigned index = 0; index < tiling.perLane(); ++index) {
    for (unsigned lane = 0; lane < kWarpSize; ++lane) {
      auto [outer, inner] = tiling.positionOf(lane, index);
      if (op.variant == 0) std::swap(outer, inner);
      visit(lane, index, Location{.space = base.space, .address = base.address + size * (outer * stride + inner)});
    }
  }
}

template <Operation Which>
void runMoveFragment(const Op& op, Warp& warp, LaneMask lanes) {
  const Fragment& f = warp.code->fragments[op.offset];
  const uint64_t stride = strideOfFragment(op, warp, lanes);
  const FragmentTiling tiling = tilingOfMove(f);
  const unsigned size = tiling.bits / 8;
  LaneMask silent = kAllLanes;  // Several warps may store the same tile.
  warp.extraWork += uint64_t{tiling.lines} * tiling.length / 2;
  forEachFragmentElement(op, warp, lanes, [&](unsigned lane, unsigned index, Location at) {
    uint64_t bits = 0;
    const auto bytes = std::as_writable_bytes(std::span(&bits, 1)).first(size);
    warp.memory->read(at, warp.thread(firstLane(lanes)), bytes);
    if constexpr (Which == Operation::Load) {
      setBits(f, tiling, warp, lane, index, bits);
    } else {
      const uint64_t old = std::exchange(bits, bitsAt(f, tiling, warp, lane, index));
      if (old != bits) silent = 0;
      warp.memory->write(at, warp.thread(firstLane(lanes)), bytes);
    }
  });
  reportFragment(op, f, warp, Which, stride, silent);
}

/// Lanes 8i to 8i + 7 name the lines of tile i. A `variant` of 1 turns each tile over.
template <Operation Which>
void runMoveTiles(const Op& op, Warp& warp, LaneMask /*lanes*/) {
  Access access(op, warp, Which, kTileLineBytes);
  access.site.via = Via::Matrix;
  access.forEachSpace(warp[op.in[0]], 0, Space::Shared, firstLanes(uint64_t{kTileLines} * op.count), [&] {
    access.locate();
    access.report();
    LaneMask silent = Which == Operation::Store ? access.request.lanes : 0;
    for (unsigned tile = 0; tile < op.count; ++tile) {
      Register& own = warp[op.out[tile]];
      for (unsigned lane = 0; lane < kWarpSize; ++lane) {
        for (unsigned half = 0; half < 2; ++half) {
          const std::array place{lane / 4, lane % 4 * 2 + half};
          std::byte* element = access.at[kTileLines * tile + place[op.variant]] + size_t{2} * place[1 - op.variant];
          std::byte* bits = reinterpret_cast<std::byte*>(&own[lane]) + size_t{2} * half;
          if constexpr (Which == Operation::Load) {
            std::memcpy(bits, element, 2);
          } else {
            if (std::memcmp(element, bits, 2) != 0) silent &= ~(LaneMask{1} << (kTileLines * tile + place[op.variant]));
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

Slot destinationOrSource(Builder& b, const ptx::Operand& operand, Type type, bool isResult) {
  if (isResult) return b.destination(operand);
  return b.source(operand, type);
}

/// A load names its registers first and its address second. A store names them the other way round.
const ptx::Operand& addressOperand(const Builder& b, bool loads) { return b.operand(static_cast<size_t>(loads)); }
const ptx::Operand& registersOperand(const Builder& b, bool loads) { return b.operand(static_cast<size_t>(!loads)); }

void warpMatrix(Builder& b) {
  const size_t form = b.needOneOf({"load", "store", "mma"});
  if (form == 2) {
    decodeWarpProduct(b);
    return;
  }
  gatherWarp(b);
  const bool loads = form == 0;
  const auto role = static_cast<Fragment::Role>(std::min<size_t>(b.needOneOf({"a", "b", "c", "d"}), 2));
  const bool byRows = b.needOneOf({"col", "row"}) == 1;
  const std::optional<MatrixShape> shape = matrixShapeOf(b.instruction());
  const std::vector<MatrixElement> types = matrixElementsOf(b.instruction());
  if (!shape || types.size() != 1) throw Undecodable();
  takeShapeAndElements(b);
  Fragment f = fragmentOf(role, types[0], *shape);
  f.isResult = loads;
  if (!FragmentTiling(f).isWhole() || !tilingOfMove(f).isWhole()) throw Undecodable();
  Op op;
  const ptx::Operand& address = addressOperand(b, loads);
  op.space = takeAddressSpace(b, address);
  const bool linesAreColumns =
      role == Fragment::Role::B || (role == Fragment::Role::Accumulator && shape->isTransposed());
  if (byRows != linesAreColumns) op.variant = 1;
  op.offset = b.code().fragments.size();
  op.fragments = 1;
  addFragment(b, f, registersOperand(b, loads));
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

}  // namespace

void gatherWarp(Builder& b) {
  b.ignore({"sync", "aligned"});
  b.emit(Flow::Collective, {b.constant(kAllLanes)});
}

void takeShapeAndElements(Builder& b) {
  for (const std::string& modifier : b.instruction().modifiers) {
    if (kMatrixElementNames.find(modifier) || matrixShapeIn(modifier)) b.take(modifier);
  }
}

void addFragment(Builder& b, Fragment fragment, const ptx::Operand& operand) {
  const Type type = fragment.element == MatrixElement::F64 ? Type::F64 : Type::B32;
  for (const ptx::Operand& part : elementsOf(operand))
    fragment.registers.push_back(destinationOrSource(b, part, type, fragment.isResult));
  if (fragment.registers.size() < FragmentTiling(fragment).registers()) throw Undecodable();
  b.code().fragments.push_back(std::move(fragment));
}

void addFragmentTargets(const Op& op, Warp& warp, LaneMask lanes, std::vector<WriteTarget>& targets) {
  const unsigned size = tilingOfMove(warp.code->fragments[op.offset]).bits / 8;
  forEachFragmentElement(op, warp, lanes, [&](unsigned lane, unsigned /*index*/, Location at) {
    targets.push_back({.lane = lane, .bytes = size, .location = at});
  });
}

DecodeTable matrixInstructions() {
  return {{"mma", decodeWarpProduct}, {"wmma", warpMatrix},         {"ldmatrix", moveTiles},
          {"stmatrix", moveTiles},    {"movmatrix", transposeTile}, {"wgmma", decodeWarpgroupInstruction}};
}

}  // namespace warpdial::trace
