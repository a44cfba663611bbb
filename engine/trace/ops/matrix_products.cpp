// One warp's products: mma and wmma.mma. A wgmma moves its registers in the same way.
#include <numeric>
#include "engine/trace/fragments.h"
#include "engine/trace/ops/matrix.h"
#include "engine/trace/ops/quick_floats.h"

namespace warpdial::trace {
namespace {

/// Calls `visit` with a register, the shift of an element in it, and the places in a matrix of lane 0's element, of the
/// next lane's, and of the next quad's. The matrix lies row by row, and the lines are its rows, or else its columns.
template <typename Visit>
void forEachElementOfLanes(const Fragment& fragment, bool linesAreColumns, Visit visit) {
  FragmentTiling tiling(fragment);
  if (tiling.bits == 1) tiling = tiling.inWords();
  const size_t lineStep = linesAreColumns ? 1 : tiling.length;
  const size_t alongStep = linesAreColumns ? tiling.lines : 1;
  const unsigned perRegister = tiling.perRegister();
  for (unsigned index = 0; index < tiling.perLane(); ++index) {
    const FragmentPosition first = tiling.positionOf(0, index);
    visit(index / perRegister, index % perRegister * tiling.bits, first.line * lineStep + first.along * alongStep,
          tiling.perTile() * alongStep, lineStep);
  }
}

template <typename Word>
void gatherFragment(const Fragment& fragment, Warp& warp, bool linesAreColumns, Word* matrix) {
  const unsigned bits = bitsOf(fragment.element);
  const uint64_t mask = bits == 1 || bits >= 32 ? ~uint64_t{0} : (uint64_t{1} << bits) - 1;
  forEachElementOfLanes(
      fragment, linesAreColumns, [&](unsigned index, unsigned shift, size_t corner, size_t laneStep, size_t quadStep) {
        const uint64_t* lanes = warp[fragment.registers[index]].data();
        for (Word *quad = matrix + corner, *end = quad + kTileLines * quadStep; quad != end; quad += quadStep) {
          quad[0] = static_cast<Word>(lanes[0] >> shift & mask);
          quad[laneStep] = static_cast<Word>(lanes[1] >> shift & mask);
          quad[2 * laneStep] = static_cast<Word>(lanes[2] >> shift & mask);
          quad[3 * laneStep] = static_cast<Word>(lanes[3] >> shift & mask);
          lanes += 4;
        }
      });
}

template <typename Word>
void scatterFragment(const Word* matrix, const Fragment& fragment, Warp& warp) {
  forEachElementOfLanes(fragment, false,
                        [&](unsigned index, unsigned shift, size_t corner, size_t laneStep, size_t quadStep) {
                          uint64_t* lanes = warp[fragment.registers[index]].data();
                          const uint64_t kept = onesIf(shift != 0);
                          for (size_t quad = 0; quad < kTileLines; ++quad, lanes += 4) {
                            const Word* elements = matrix + corner + quad * quadStep;
                            lanes[0] = (lanes[0] & kept) | uint64_t{elements[0]} << shift;
                            lanes[1] = (lanes[1] & kept) | uint64_t{elements[laneStep]} << shift;
                            lanes[2] = (lanes[2] & kept) | uint64_t{elements[2 * laneStep]} << shift;
                            lanes[3] = (lanes[3] & kept) | uint64_t{elements[3 * laneStep]} << shift;
                          }
                        });
}

/// A row of a sparse A is cut into chunks, of which half is stored. Four bits of metadata name two of a chunk's four
/// quarters. A quad of lanes has the metadata of two rows, and the selector says which of its lanes count.
void findSparsePartners(const Op& op, Warp& warp, MatrixOperands& operands) {
  const unsigned bits = bitsOf(operands.typeOfA);
  const unsigned width = bits == 8 ? 4 : std::clamp(64 / bits, 2U, 8U);
  const unsigned stored = width / 2;
  const Register& metadata = warp[op.in[product_inputs::kMetadata]];
  const auto selected = static_cast<unsigned>(warp[op.in[product_inputs::kSelector]][0] * (operands.depth / width / 4));
  for (unsigned row = 0; row < operands.rows; ++row) {
    for (unsigned term = 0; term < operands.terms; ++term) {
      const unsigned chunk = term / stored;
      unsigned lane = chunk / 4;
      unsigned nibble = chunk % 4 + row / kTileLines * 4;
      if (bits <= 8) std::tie(lane, nibble) = std::pair(row / kTileLines + chunk / 8 * 2, chunk % 8);
      const uint64_t quarters = metadata[row % kTileLines * 4 + (selected + lane) % 4] >> (4 * nibble);
      const unsigned quarter = quarters >> (term % stored * 2 / stored * 2) & 3;
      const unsigned within = bits == 4 ? term % 2 : 0;
      operands.partners[row * operands.terms + term] =
          static_cast<uint8_t>(chunk * width + quarter * width / 4 + within);
    }
  }
}

void runWarpProduct(const Op& op, Warp& warp, LaneMask /*lanes*/) {
  const std::span<const Fragment> fragments = fragmentsOf(op, *warp.code);
  warp.extraWork += workOfProduct(op, *warp.code);
  MatrixOperands operands;
  gatherFactors(op, warp, operands);
  gatherSums(fragments[3], warp, operands);
  sumProducts(operands);
  scatterSums(operands, fragments[0], warp);
}

/// Doubles are summed in order, by fused steps in the instruction's rounding.
void runProductOfDoubles(const Op& op, Warp& warp, LaneMask /*lanes*/) {
  const std::span<const Fragment> fragments = fragmentsOf(op, *warp.code);
  warp.extraWork += workOfProduct(op, *warp.code);
  std::array<std::array<uint64_t, 256>, 3> in;
  for (size_t i = 0; i < in.size(); ++i) gatherFragment(fragments[i + 1], warp, i == 1, in[i].data());
  auto& [left, right, sums] = in;
  const size_t depth = fragments[1].length;
  for (size_t row = 0; row < fragments[0].lines; ++row) {
    for (size_t k = 0; k < depth; ++k) {
      for (size_t column = 0; column < kTileLines; ++column) {
        uint64_t& sum = sums[row * kTileLines + column];
        sum = toBits(std::fma(fromBits<double>(left[row * depth + k]), fromBits<double>(right[k * kTileLines + column]),
                              fromBits<double>(sum)));
      }
    }
  }
  scatterFragment(sums.data(), fragments[0], warp);
}

/// Later GPUs than Volta do this in floats, without their tensor cores, in an order that depends on the result's type.
float sumOfFourProducts(std::span<const float> a, std::span<const float> b, float c, bool givesHalf) {
  const auto pairFrom = [&](size_t k) { return std::fma(a[k + 1], b[k + 1], a[k] * b[k]); };
  if (givesHalf) return c + pairFrom(0) + pairFrom(2);
  float sum = 0;
  for (size_t k = 0; k < 4; ++k) sum = std::fma(a[k], b[k], sum);
  return withCanonicalNan(sum + c);
}

void runQuadPairProducts(const Op& op, Warp& warp, LaneMask /*lanes*/) {
  const std::span<const Fragment> fragments = fragmentsOf(op, *warp.code);
  warp.extraWork += 100;
  std::array<std::array<std::array<std::array<float, 8>, 8>, 4>, 3> in{};  // By operand, product, line and place in it.
  const std::array isAlongLines{(op.variant & product_flags::kTransposesA) == 0,
                                (op.variant & product_flags::kTransposesB) == 0, true};
  for (unsigned lane = 0; lane < kWarpSize; ++lane) {
    for (size_t i = 0; i < in.size(); ++i) {
      const Fragment& fragment = fragments[i + 1];
      const bool isHalf = fragment.element == MatrixElement::F16;
      for (unsigned index = 0; index < fragment.length; ++index) {
        const auto [line, along] = quadPairPosition(fragment, isAlongLines[i], lane, index);
        const uint64_t bits = warp[fragment.registers[isHalf ? index / 2 : index]][lane];
        const auto half = static_cast<float>(kHalf.decode(static_cast<uint16_t>(bits >> (index % 2 * 16))));
        in[i][lane / 4 % 4][line][along] = isHalf ? half : fromBits<float>(bits);
      }
    }
  }
  const Fragment& d = fragments[0];
  for (unsigned lane = 0; lane < kWarpSize; ++lane) {
    const unsigned product = lane / 4 % 4;
    for (unsigned index = 0; index < d.length; ++index) {
      const auto [row, column] = quadPairPosition(d, true, lane, index);
      const float sum = sumOfFourProducts(in[0][product][row], in[1][product][column], in[2][product][row][column],
                                          d.element == MatrixElement::F16);
      if (d.element == MatrixElement::F32) {
        warp[d.registers[index]][lane] = toBits(sum);
      } else {
        uint64_t& pair = warp[d.registers[index / 2]][lane];
        pair = index % 2 == 0 ? kHalf.encode(sum) : pair | uint64_t{kHalf.encode(sum)} << 16;
      }
    }
  }
}

Summing summingOf(const Builder& b, MatrixElement factors) {
  if (isFp8(factors)) return Summing::AsHalves;
  if (b.opcode() == "wmma" && factors == MatrixElement::TF32) return Summing::InTwoHalves;
  return Summing::AtOnce;
}

}  // namespace

void gatherFactors(const Op& op, Warp& warp, MatrixOperands& operands) {
  const std::span<const Fragment> fragments = fragmentsOf(op, *warp.code);
  const Fragment& a = fragments[1];
  const Fragment& b = fragments[2];
  const unsigned perWord = a.element == MatrixElement::B1 ? 32 : 1;
  operands.rows = a.lines;
  operands.columns = b.lines;
  operands.terms = a.length / perWord;
  operands.depth = b.length / perWord;
  operands.typeOfA = a.element;
  operands.typeOfB = b.element;
  operands.typeOfC = fragments[3].element;
  operands.typeOfD = fragments[0].element;
  operands.summing = static_cast<Summing>(op.variant >> product_flags::kSummingShift);
  operands.negates = (op.variant & product_flags::kNegates) != 0;
  operands.saturates = (op.variant & product_flags::kSaturates) != 0;
  operands.xors = (op.variant & product_flags::kXors) != 0;
  if (!a.registers.empty()) gatherFragment(a, warp, false, operands.a.data());
  if (!b.registers.empty()) gatherFragment(b, warp, true, operands.b.data());
  if (operands.terms != operands.depth) {
    findSparsePartners(op, warp, operands);
    return;
  }
  for (size_t row = 0; row < operands.rows; ++row)
    std::iota(&operands.partners[row * operands.terms], &operands.partners[row * operands.terms] + operands.terms, 0);
}

void gatherSums(const Fragment& c, Warp& warp, MatrixOperands& operands) {
  gatherFragment(c, warp, false, operands.sums.data());
}

void scatterSums(const MatrixOperands& operands, const Fragment& d, Warp& warp) {
  scatterFragment(operands.sums.data(), d, warp);
}

/// A wgmma is charged well under the time that it takes here, so that a block of a real GEMM fits a budget.
uint64_t workOfProduct(const Op& op, const Code& code) {
  const std::span<const Fragment> fragments = fragmentsOf(op, code);
  const uint64_t sums = uint64_t{fragments[0].lines} * fragments[0].length;
  return fragments[2].registers.empty() ? sums / 64 : sums / 4;
}

uint8_t takeProductFlags(Builder& b) {
  takeShapeAndElements(b);
  b.ignore({"sp"});
  uint8_t flags = 0;
  if (b.take("satfinite")) flags |= product_flags::kSaturates;
  if (b.take("popc") && b.needOneOf({"and", "xor"}) == 1) flags |= product_flags::kXors;
  return flags;
}

void decodeWarpProduct(Builder& b) {
  gatherWarp(b);
  b.ignore({"row", "col"});
  const Rounding rounding = b.takeRounding().value_or(Rounding::Nearest);
  const std::optional<ProductForm> form = productFormOf(b.instruction());
  if (!form) throw Undecodable();
  const size_t first = b.code().fragments.size();
  for (size_t i = 0; i < form->fragments.size(); ++i) {
    const Fragment& fragment = form->fragments[i];
    const bool lacksRegisters =
        elementsOf(b.operand(i)).size() * FragmentTiling(fragment).perRegister() < fragment.length;
    if (form->isByQuadPairs && lacksRegisters) throw Undecodable();
    addFragment(b, fragment, b.operand(i));
  }
  if (form->shape.isTransposed()) std::swap(b.code().fragments[first + 1], b.code().fragments[first + 2]);

  const MatrixElement factors = form->fragments[1].element;
  uint8_t flags = takeProductFlags(b);
  flags |= static_cast<uint8_t>(summingOf(b, factors)) << product_flags::kSummingShift;
  Handler run = runWarpProduct;
  if (factors == MatrixElement::F64) run = fastest<runProductOfDoubles>();
  if (form->isByQuadPairs) {
    run = runQuadPairProducts;
    if (!form->isRowMajor[0]) flags |= product_flags::kTransposesA;
    if (form->isRowMajor[1]) flags |= product_flags::kTransposesB;
  }
  decltype(Op::in) in{};
  if (form->isSparse) {
    in[product_inputs::kMetadata] = b.source(4, ptx::Type::B32);
    in[product_inputs::kSelector] = b.source(5, ptx::Type::B32);
  }
  if (rounding != Rounding::Nearest) setRounding(b, rounding);
  Op& op = b.emit(run, kNoSlot, {});
  op.in = in;
  op.offset = first;
  op.fragments = static_cast<uint8_t>(form->fragments.size());
  op.variant = flags;
  if (rounding != Rounding::Nearest) setRounding(b, Rounding::Nearest);
}

}  // namespace warpdial::trace
