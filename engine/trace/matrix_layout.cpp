#include "engine/trace/matrix_layout.h"

#include "engine/trace/builder.h"
#include "engine/trace/matrix_form.h"

namespace warpdial {
namespace {

using trace::Fragment;
using trace::FragmentPosition;
using trace::FragmentTiling;

/// With no cells yet.
FragmentLayout namedLayout(std::string name, const Fragment& fragment, const ptx::Operand& operand) {
  FragmentLayout layout{.name = std::move(name),
                        .type = std::string(trace::kMatrixElementNames[fragment.element]),
                        .rows = fragment.lines,
                        .columns = fragment.length,
                        .elementsPerRegister = FragmentTiling(fragment).perRegister()};
  for (const ptx::Operand& part : trace::elementsOf(operand))
    layout.registers.push_back(part.name.substr(0, part.name.find('#')));
  return layout;
}

void addCell(FragmentLayout& layout, unsigned thread, unsigned element, unsigned row, unsigned column) {
  layout.cells.push_back({.thread = thread,
                          .index = element / layout.elementsPerRegister,
                          .part = element % layout.elementsPerRegister,
                          .row = row,
                          .column = column});
}

void transposeLayout(FragmentLayout& layout) {
  std::swap(layout.rows, layout.columns);
  for (FragmentCell& cell : layout.cells) std::swap(cell.row, cell.column);
}

FragmentLayout tiledLayout(std::string name, const Fragment& fragment, const ptx::Operand& operand,
                           trace::MatrixShape shape, unsigned warps = 1) {
  const FragmentTiling tiling(fragment);
  FragmentLayout layout = namedLayout(std::move(name), fragment, operand);
  layout.rows *= warps;
  layout.threads *= warps;
  for (unsigned thread = 0; thread < layout.threads; ++thread) {
    for (unsigned element = 0; element < tiling.perLane(); ++element) {
      const FragmentPosition at = tiling.positionOf(thread % kWarpSize, element);
      addCell(layout, thread, element, thread / kWarpSize * fragment.lines + at.line, at.along);
    }
  }
  if (fragment.role == Fragment::Role::B || (fragment.role == Fragment::Role::Accumulator && shape.isTransposed()))
    transposeLayout(layout);
  return layout;
}

/// The four products lie one below another.
FragmentLayout quadPairLayout(std::string name, const Fragment& fragment, const ptx::Operand& operand,
                              const trace::ProductForm& form) {
  const bool isB = fragment.role == Fragment::Role::B;
  FragmentLayout layout = namedLayout(std::move(name), fragment, operand);
  if (isB) transposeLayout(layout);
  for (unsigned lane = 0; lane < kWarpSize; ++lane) {
    for (unsigned element = 0; element < fragment.length; ++element) {
      auto [row, column] = quadPairPosition(fragment, form.isRowMajor[isB ? 1 : 0] != isB, lane, element);
      if (isB) std::swap(row, column);
      addCell(layout, lane, element, lane / 4 % 4 * layout.rows + row, column);
    }
  }
  layout.rows *= 4;
  return layout;
}

std::vector<FragmentLayout> layoutsOfProduct(const ptx::Instruction& instruction) {
  const std::optional<trace::ProductForm> form = trace::productFormOf(instruction);
  if (!form || instruction.operands.size() < 4) return {};
  const bool isWarpgroup = instruction.opcode == "wgmma";
  std::vector<FragmentLayout> layouts;
  for (const size_t i : {1, 2, 3, 0}) {
    const ptx::Operand& operand = instruction.operands[i];
    if (isWarpgroup && (i > 1 || operand.kind != ptx::Operand::Kind::List)) continue;
    const std::string name(1, "DABC"[i]);
    if (form->isByQuadPairs) {
      layouts.push_back(quadPairLayout(name, form->fragments[i], operand, *form));
    } else {
      layouts.push_back(
          tiledLayout(name, form->fragments[i], operand, form->shape, isWarpgroup ? trace::kWarpgroupWarps : 1));
    }
  }
  return layouts;
}

std::vector<FragmentLayout> layoutsOfFragmentMove(const ptx::Instruction& instruction) {
  const auto shape = trace::matrixShapeOf(instruction);
  const auto types = trace::matrixElementsOf(instruction);
  if (!shape || types.size() != 1) return {};
  const bool loads = instruction.has("load");
  std::pair<std::string, Fragment::Role> kind{loads ? "C" : "D", Fragment::Role::Accumulator};
  if (instruction.has("a")) kind = {"A", Fragment::Role::A};
  if (instruction.has("b")) kind = {"B", Fragment::Role::B};
  const Fragment fragment = trace::fragmentOf(kind.second, types[0], *shape);
  if (!FragmentTiling(fragment).isWhole()) return {};
  return {tiledLayout(kind.first, fragment, instruction.operands[loads ? 0 : 1], *shape)};
}

FragmentLayout layoutOfTiles(std::string name, const ptx::Operand& operand, bool isTransposed) {
  const auto tiles = static_cast<unsigned>(trace::elementsOf(operand).size());
  const Fragment halves{.lines = tiles * trace::kTileLines, .length = trace::kTileLines, .registers = {}};
  FragmentLayout layout = namedLayout(std::move(name), halves, operand);
  layout.type = "b16";
  for (unsigned lane = 0; lane < kWarpSize; ++lane) {
    for (unsigned element = 0; element < 2 * tiles; ++element) {
      unsigned row = lane / 4;
      unsigned column = lane % 4 * 2 + element % 2;
      if (isTransposed) std::swap(row, column);
      addCell(layout, lane, element, element / 2 * trace::kTileLines + row, column);
    }
  }
  return layout;
}

}  // namespace

std::vector<FragmentLayout> fragmentLayoutsOf(const ptx::Instruction& instruction) {
  const std::string& opcode = instruction.opcode;
  const std::vector<ptx::Operand>& operands = instruction.operands;
  if (operands.size() < 2) return {};
  if (opcode == "wmma" && !instruction.has("mma")) return layoutsOfFragmentMove(instruction);
  if (opcode == "mma" || opcode == "wmma" || opcode == "wgmma") return layoutsOfProduct(instruction);
  if (!instruction.has("m8n8") || !instruction.has("b16")) return {};
  if (opcode == "movmatrix") return {layoutOfTiles("in", operands[1], false), layoutOfTiles("out", operands[0], true)};
  return {layoutOfTiles("tiles", operands[opcode == "ldmatrix" ? 0 : 1], instruction.has("trans"))};
}

SharedMatrix decodeMatrixDescriptor(uint64_t descriptor, unsigned elementBits, bool isTransposed) {
  constexpr std::array kSwizzles{TileSwizzle::None, TileSwizzle::Bytes128, TileSwizzle::Bytes64, TileSwizzle::Bytes32};
  const auto bytesAt = [&](unsigned bit) { return static_cast<uint32_t>(descriptor >> bit & 0x3FFF) << 4; };
  return {.start = trace::kFlatBase + bytesAt(0),
          .leadingBytes = bytesAt(16),
          .strideBytes = bytesAt(32),
          .swizzle = kSwizzles[descriptor >> 62],
          .baseOffset = static_cast<unsigned>(descriptor >> 49 & 7),
          .isTransposed = isTransposed,
          .elementBits = elementBits};
}

uint64_t sharedAddressOf(const SharedMatrix& matrix, unsigned line, unsigned k) {
  if (matrix.isTransposed) std::swap(line, k);
  return trace::sharedPieceAt(matrix, line, k * matrix.elementBits / 8);
}

}  // namespace warpdial
