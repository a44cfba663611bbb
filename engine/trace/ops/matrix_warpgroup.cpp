// wgmma. Each warp computes its 16 rows as it issues the instruction; see products_in_flight.h for the time in between.
#include <cstring>

#include "engine/trace/fragments.h"
#include "engine/trace/matrix_layout.h"
#include "engine/trace/ops/matrix.h"
#include "engine/trace/products_in_flight.h"
#include "engine/trace/warpgroups.h"

namespace warpdial::trace {
namespace {

Issuer issuerOfProduct(const Op& op, const Warp& warp, LaneMask lanes) {
  return {.warp = warp.index, .lanes = lanes, .line = op.line, .position = op.position};
}

/// Reads one warp's part of an operand out of shared memory, in pieces of 16 bytes.
class SharedOperand {
 public:
  SharedOperand(const Op& op, Warp& warp, const Fragment& fragment, LaneMask lanes)
      : op_(op), warp_(warp), fragment_(fragment), lane_(firstLane(lanes)) {
    const size_t input = isA() ? product_inputs::kDescriptorOfA : product_inputs::kDescriptorOfB;
    const uint8_t transposes = isA() ? product_flags::kTransposesA : product_flags::kTransposesB;
    matrix =
        decodeMatrixDescriptor(warp[op.in[input]][lane_], bitsOf(fragment.element), (op.variant & transposes) != 0);
    matrix.region = warp.memory->regionNear({.space = Space::Shared, .address = matrix.start});
  }

  /// Fills `elements` row by row, and lists what it has read in `ranges`.
  void read(uint32_t* elements, std::vector<ByteRange>& ranges) {
    if (matrix.elementBits == 8) {
      readAs<uint8_t>(elements);
    } else if (matrix.elementBits == 16) {
      readAs<uint16_t>(elements);
    } else {
      readAs<uint32_t>(elements);
    }
    listRanges(ranges);
    matrix.read = ranges;
  }

  SharedMatrix matrix;

 private:
  static constexpr size_t kPieces = (size_t{1} << 18) / kTileLineBytes;

  bool isA() const { return fragment_.role == Fragment::Role::A; }

  template <typename Element>
  void readAs(uint32_t* elements) {
    constexpr unsigned kInPiece = kTileLineBytes / sizeof(Element);
    const Window shared = warp_.memory->flatWindow(Space::Shared, 0, false);
    const unsigned length = fragment_.length * matrix.elementBits / 8 / sizeof(Element);
    // Each pair is for the rows as they lie in shared memory, and then for the elements of a row.
    std::array<unsigned, 2> counts{fragment_.lines, length};
    std::array<unsigned, 2> firsts{isA() ? warp_.index % kWarpgroupWarps * kRowsOfWarp : 0, 0};
    std::array<size_t, 2> steps{length, 1};
    if (!isA()) steps = {1, fragment_.lines};
    if (matrix.isTransposed) {
      std::ranges::reverse(counts);
      std::ranges::reverse(firsts);
      std::ranges::reverse(steps);
    }
    const size_t step = steps[1];
    for (unsigned row = 0; row < counts[0]; ++row) {
      for (unsigned along = 0; along < counts[1]; along += kInPiece) {
        const uint64_t address = sharedPieceAt(matrix, firsts[0] + row, (firsts[1] + along) * sizeof(Element));
        const uint64_t offset = address - kFlatBase;
        std::array<Element, kInPiece> piece{};
        if (offset + kTileLineBytes <= shared.bytes) {
          std::memcpy(piece.data(), shared.start + offset, kTileLineBytes);
          isRead_[offset / kTileLineBytes / 64] |= uint64_t{1} << (offset / kTileLineBytes % 64);
        } else {
          reportOutside(address, shared.bytes);
        }
        uint32_t* to = elements + row * steps[0] + along * step;
        for (const Element element : piece) *std::exchange(to, to + step) = element;
      }
    }
  }

  void listRanges(std::vector<ByteRange>& ranges) const {
    ranges.clear();
    for (size_t word = 0; word < isRead_.size(); ++word) {
      for (uint64_t left = isRead_[word]; left != 0;) {
        const int first = std::countr_zero(left);
        const uint64_t start = kFlatBase + (word * 64 + first) * kTileLineBytes;
        const uint64_t end = start + uint64_t{kTileLineBytes} * std::countr_one(left >> first);
        if (ranges.empty() || ranges.back().end != start) ranges.push_back({.start = start});
        ranges.back().end = end;
        left &= left + (uint64_t{1} << first);
      }
    }
  }

  void reportOutside(uint64_t address, uint64_t sharedBytes) {
    if (std::exchange(hasFaulted_, true)) return;
    warp_.observer->onFault({.kind = Fault::Kind::BadDescriptor,
                             .site = {.line = op_.line, .space = Space::Shared, .region = matrix.region},
                             .position = op_.position,
                             .thread = warp_.thread(lane_),
                             .address = address,
                             .array = {.base = kFlatBase, .bytes = sharedBytes},
                             .expected = isA() ? 0U : 1U});
  }

  const Op& op_;
  Warp& warp_;
  const Fragment& fragment_;
  unsigned lane_;
  bool hasFaulted_ = false;
  std::array<uint64_t, kPieces / 64> isRead_{};  ///< A bit for each piece that a descriptor can reach.
};

void runWarpgroupProduct(const Op& op, Warp& warp, LaneMask lanes) {
  const std::span<const Fragment> fragments = fragmentsOf(op, *warp.code);
  noteWarpgroupProduct(op, warp, lanes);
  SharedOperand b(op, warp, fragments[2], lanes);
  std::optional<SharedOperand> a;
  if (fragments[1].registers.empty()) a.emplace(op, warp, fragments[1], lanes);
  if (warp.observer->wantsTileValues()) {
    static thread_local std::array<std::vector<ByteRange>, 2> ranges;
    warp.extraWork += workOfProduct(op, *warp.code);
    holdProductRegisters(op, warp, lanes);
    MatrixOperands operands;
    gatherFactors(op, warp, operands);
    if (a) a->read(operands.a.data(), ranges[0]);
    b.read(operands.b.data(), ranges[1]);
    if (hasLane(warp.lanesWhere(op.in[product_inputs::kAddsC]), firstLane(lanes))) {
      gatherSums(fragments[3], warp, operands);
    } else {
      std::fill_n(operands.sums.begin(), operands.rows * operands.columns, 0);
    }
    sumProducts(operands);
    scatterSums(operands, fragments[0], warp);
  }
  WarpgroupProduct product{
      .issuer = issuerOfProduct(op, warp, lanes), .n = fragments[2].lines, .k = fragments[2].length, .b = b.matrix};
  if (a) product.a = a->matrix;
  warp.observer->onProduct(product);
}

void runCommitProducts(const Op& op, Warp& warp, LaneMask lanes) {
  ++warp.products.committedGroups;
  warp.observer->onGroup(
      {.of = GroupEvent::Of::Products, .kind = GroupEvent::Kind::Commit, .issuer = issuerOfProduct(op, warp, lanes)});
}

void runWaitForProducts(const Op& op, Warp& warp, LaneMask lanes) {
  const auto left = static_cast<uint32_t>(warp[op.in[0]][0]);
  ProductsInFlight& products = warp.products;
  if (products.committedGroups - products.finishedGroups > left)
    products.finishedGroups = products.committedGroups - left;
  warp.observer->onGroup({.of = GroupEvent::Of::Products,
                          .kind = GroupEvent::Kind::Wait,
                          .issuer = issuerOfProduct(op, warp, lanes),
                          .groupsLeft = left});
}

/// The operands from `next` on are the signs of A and B, and then whether each that is in shared memory is transposed.
uint8_t flagsInOperands(const Builder& b, size_t next, bool hasSharedA) {
  const auto takeNumber = [&](int32_t fallback) {
    if (next >= b.operandCount()) return fallback;
    if (!b.operand(next).isLiteral()) throw Undecodable();
    return static_cast<int32_t>(b.operand(next++).bits);
  };
  uint8_t flags = 0;
  if (takeNumber(1) < 0) flags ^= product_flags::kNegates;
  if (takeNumber(1) < 0) flags ^= product_flags::kNegates;
  if (hasSharedA && takeNumber(0) != 0) flags |= product_flags::kTransposesA;
  if (takeNumber(0) != 0) flags |= product_flags::kTransposesB;
  return flags;
}

void decodeWarpgroupProduct(Builder& b) {
  const std::optional<ProductForm> form = productFormOf(b.instruction());
  if (!form) throw Undecodable();
  const auto& [d, a, factor, c] = form->fragments;
  const bool hasSharedA = b.operand(1).kind != ptx::Operand::Kind::List;
  Op described{.variant = takeProductFlags(b), .offset = b.code().fragments.size()};
  addFragment(b, d, b.operand(0));
  if (hasSharedA) {
    b.code().fragments.push_back(a);
    described.in[product_inputs::kDescriptorOfA] = b.source(1, ptx::Type::B64);
  } else {
    addFragment(b, a, b.operand(1));
  }
  b.code().fragments.push_back(factor);
  described.in[product_inputs::kDescriptorOfB] = b.source(2, ptx::Type::B64);
  addFragment(b, c, b.operand(0));
  size_t next = 3;
  if (form->isSparse) {
    described.in[product_inputs::kMetadata] = b.source(next++, ptx::Type::B32);
    described.in[product_inputs::kSelector] = b.source(next++, ptx::Type::B32);
  }
  described.in[product_inputs::kAddsC] = b.source(next++, ptx::Type::Pred);
  const uint8_t flags = flagsInOperands(b, next, hasSharedA);
  const bool transposes = (flags & (product_flags::kTransposesA | product_flags::kTransposesB)) != 0;
  if (a.length * bitsOf(a.element) != 256 || bitsOf(a.element) == 64 || (transposes && bitsOf(a.element) != 16))
    throw Undecodable();

  Op& op = b.emit(runWarpgroupProduct, kNoSlot, {});
  op.in = described.in;
  op.variant = described.variant | flags;
  op.offset = described.offset;
  op.fragments = static_cast<uint8_t>(form->fragments.size());
  op.space = Space::Shared;
  op.role = Role::Acts;
}

}  // namespace

void decodeWarpgroupInstruction(Builder& b) {
  gatherWarp(b);
  if (b.take("fence")) return;
  if (b.take("commit_group")) {
    b.emit(runCommitProducts, kNoSlot, {}).role = Role::Acts;
  } else if (b.take("wait_group")) {
    const Slot left = b.source(0, ptx::Type::U32);
    b.emit(Flow::Barrier).count = kAwaitsProducts;
    b.emit(runWaitForProducts, kNoSlot, {left}).role = Role::Acts;
  } else {
    b.needOneOf({"mma_async"});
    decodeWarpgroupProduct(b);
  }
}

}  // namespace warpdial::trace
