#include "engine/trace/matrix_form.h"

#include <charconv>

#include "engine/trace/ops/matrix_sums.h"

namespace warpdial::trace {
namespace {

bool holdsIntegers(MatrixElement element) {
  return element == MatrixElement::B1 || (element >= MatrixElement::S8 && element <= MatrixElement::S32);
}

/// The types are those of D, A, B and C.
bool goTogether(std::span<const MatrixElement> types) {
  const auto [d, a, b, c] = std::array{types[0], types[1], types[2], types[3]};
  if (bitsOf(a) != bitsOf(b) || holdsIntegers(a) != holdsIntegers(b)) return false;
  if (a == MatrixElement::F64) return d == a && c == a;
  if (holdsIntegers(a)) return bitsOf(a) <= 8 && d == MatrixElement::S32 && c == d;
  const auto isFloatSum = [](MatrixElement sum) { return sum == MatrixElement::F16 || sum == MatrixElement::F32; };
  return a != MatrixElement::F32 && isFloatSum(d) && isFloatSum(c);
}

/// A line of A has 32 bytes at the most, but for doubles.
bool fitsTheTensorCores(const ProductForm& form) {
  const Fragment& a = form.fragments[1];
  const auto [m, n, k] = form.shape;
  if (a.element == MatrixElement::F64) return !form.isSparse && m <= 16 && n == 8 && k <= 16;
  if (form.isSparse && (m != 16 || a.element == MatrixElement::B1)) return false;
  return m <= 32 && m * n <= MatrixOperands::kMostSums && a.length * bitsOf(a.element) <= 256 && n <= 256 &&
         (n <= 32 || bitsOf(a.element) != 4);
}

}  // namespace

std::optional<MatrixShape> matrixShapeIn(std::string_view modifier) {
  MatrixShape shape;
  for (const auto& [letter, size] : {std::pair('m', &shape.m), {'n', &shape.n}, {'k', &shape.k}}) {
    if (!modifier.starts_with(letter)) return std::nullopt;
    const auto [end, error] = std::from_chars(modifier.data() + 1, modifier.data() + modifier.size(), *size);
    if (error != std::errc() || *size == 0 || *size > 256) return std::nullopt;
    modifier.remove_prefix(static_cast<size_t>(end - modifier.data()));
  }
  if (!modifier.empty() || !std::has_single_bit(shape.m) || !std::has_single_bit(shape.k)) return std::nullopt;
  return shape;
}

std::optional<MatrixShape> matrixShapeOf(const ptx::Instruction& instruction) {
  for (const std::string& modifier : instruction.modifiers) {
    if (const auto shape = matrixShapeIn(modifier)) return shape;
  }
  return std::nullopt;
}

std::vector<MatrixElement> matrixElementsOf(const ptx::Instruction& instruction) {
  std::vector<MatrixElement> elements;
  for (const std::string& modifier : instruction.modifiers) {
    if (const auto element = kMatrixElementNames.find(modifier)) elements.push_back(*element);
  }
  return elements;
}

Fragment fragmentOf(Fragment::Role role, MatrixElement element, MatrixShape shape) {
  Fragment fragment{.role = role, .element = element, .lines = shape.m, .length = shape.k, .registers = {}};
  if (role == Fragment::Role::B) fragment.lines = shape.n;
  if (role != Fragment::Role::Accumulator) return fragment;
  fragment.length = shape.n;
  if (shape.isTransposed()) std::swap(fragment.lines, fragment.length);
  return fragment;
}

std::optional<ProductForm> productFormOf(const ptx::Instruction& instruction) {
  const std::optional<MatrixShape> shape = matrixShapeOf(instruction);
  if (!shape) return std::nullopt;
  ProductForm form{.shape = *shape};
  std::vector<MatrixElement> types = matrixElementsOf(instruction);
  if (instruction.opcode == "wgmma") {
    if (types.size() != 3 || shape->m != kWarpgroupWarps * kRowsOfWarp || bitsOf(types[1]) == 4) return std::nullopt;
    types.push_back(types[0]);
    form.shape.m = kRowsOfWarp;
  }
  if (types.size() == 2) types = {types[0], MatrixElement::F16, MatrixElement::F16, types[1]};
  if (types.size() != 4 || !goTogether(types)) return std::nullopt;
  constexpr std::array kRoles{Fragment::Role::Accumulator, Fragment::Role::A, Fragment::Role::B,
                              Fragment::Role::Accumulator};
  for (size_t i = 0; i < kRoles.size(); ++i) form.fragments[i] = fragmentOf(kRoles[i], types[i], form.shape);
  form.fragments[0].isResult = true;
  form.isSparse = instruction.has("sp") || instruction.has("sp::ordered_metadata");
  if (form.isSparse) form.fragments[1].length /= 2;
  for (size_t operand = 0; const std::string& modifier : instruction.modifiers) {
    if (operand < 2 && (modifier == "row" || modifier == "col")) form.isRowMajor[operand++] = modifier == "row";
  }
  form.isByQuadPairs = instruction.opcode == "mma" && types[1] == MatrixElement::F16 && !form.isSparse &&
                       shape->m == 8 && shape->n == 8 && shape->k == 4;
  const auto isWhole = [](const Fragment& fragment) { return FragmentTiling(fragment).isWhole(); };
  if (!form.isByQuadPairs && !(fitsTheTensorCores(form) && std::ranges::all_of(form.fragments, isWhole)))
    return std::nullopt;
  return form;
}

FragmentPosition quadPairPosition(const Fragment& fragment, bool isAlongLines, unsigned lane, unsigned index) {
  const unsigned firstLine = lane / 16 * 4;
  if (fragment.element == MatrixElement::F32)
    return {.line = firstLine + (lane & 1) + (index & 2), .along = (index & 4) + (lane & 2) + (index & 1)};
  if (isAlongLines || fragment.role == Fragment::Role::Accumulator)
    return {.line = firstLine + lane % 4, .along = index};
  return {.line = firstLine + index, .along = lane % 4};
}

}  // namespace warpdial::trace
