#include "engine/experiment/fill_parameters.h"

#include <algorithm>

#include "engine/base/error.h"
#include "engine/experiment/argument_text.h"

namespace warpdial {
namespace {

constexpr uint64_t kUsualSpread = 4;
/// The rule multiplies two of a matrix's numbers in 64 bits.
constexpr uint64_t kMostOfMatrix = (uint64_t{1} << 31) - 1;
/// A sparse fill's seed is not its buffer's name, as arrays of any names must hold the same matrix.
constexpr uint64_t kMatrixSeed = 0x5EED;

void applyBound(const std::string& bound, Scope& scope, FillRule& rule) {
  if (rule.type >= ElementType::F16 || elementBytes(rule.type) == 1)
    fail("random(BOUND) fills integers of 16 bits or more, not {}", kElementTypeNames[rule.type]);
  rule.range = scope.count(bound, "the bound");
  const uint64_t most = integerRange({.type = rule.type, .range = ~0ULL});
  if (rule.range == 0 || rule.range > most)
    fail("the bound of random {} must be from 1 to {}, not {}", kElementTypeNames[rule.type], grouped(most),
         grouped(rule.range));
}

SparseMatrix sparseMatrixOf(const std::vector<std::string>& parameters, Scope& scope) {
  const auto parameter = [&](size_t index, const std::string& name, uint64_t least, uint64_t usual) {
    uint64_t value = usual;
    if (index < parameters.size()) value = scope.count(parameters[index], name);
    if (value < least || value > kMostOfMatrix)
      fail("{} must be from {} to {}, not {}", name, grouped(least), grouped(kMostOfMatrix), grouped(value));
    return value;
  };
  SparseMatrix matrix;
  matrix.rows = parameter(0, "ROWS", 1, 0);
  matrix.length = parameter(1, "LENGTH", 0, 0);
  matrix.longest = parameter(2, "LONGEST", std::max<uint64_t>(matrix.length, 1), matrix.length);
  matrix.every = parameter(3, "EVERY", 1, 1);
  matrix.spread = parameter(4, "SPREAD", 1, kUsualSpread);
  return matrix;
}

void checkSparseArray(const FillRule& rule) {
  const SparseMatrix& matrix = rule.matrix;
  const std::string_view name = kFillNames[rule.fill];
  const uint64_t entries = entriesBeforeRow(matrix, matrix.rows);
  uint64_t count = entries;
  if (rule.fill == Fill::CsrStarts) count = matrix.rows + 1;
  if (rule.fill == Fill::EllColumns || rule.fill == Fill::EllValues) count = matrix.rows * matrix.longest;
  if (rule.count != count)
    fail("{} of this matrix has {}, not {}", name, counted(count, "element"), grouped(rule.count));
  if (rule.fill == Fill::CsrValues || rule.fill == Fill::EllValues) return;
  if (rule.type >= ElementType::F16 || elementBytes(rule.type) < 4)
    fail("{} fills integers of 32 or 64 bits, not {}", name, kElementTypeNames[rule.type]);
  if (rule.fill == Fill::CsrStarts && elementBytes(rule.type) == 4 && entries > kMostOfMatrix)
    fail("the matrix has {} entries, over the limit of {} for 32 bits", grouped(entries), grouped(kMostOfMatrix));
}

}  // namespace

std::vector<std::string> fillParametersIn(std::string_view text, Fill fill) {
  std::vector<std::string> parameters;
  if (const size_t open = text.find('('); open != std::string_view::npos) {
    if (!text.ends_with(')')) fail("'{}' must end with ')'", text);
    parameters = splitOutsideBrackets(text.substr(open + 1, text.size() - open - 2));
  }
  const size_t count = parameters.size();
  const bool lacksOne = std::ranges::any_of(parameters, &std::string::empty);
  if (isSparse(fill)) {
    if (lacksOne || (count != 2 && count != 4 && count != 5))
      fail("write {0}(ROWS, LENGTH), {0}(ROWS, LENGTH, LONGEST, EVERY) or {0}(ROWS, LENGTH, LONGEST, EVERY, SPREAD)",
           kFillNames[fill]);
  } else if (fill == Fill::Random) {
    if (lacksOne || count > 1) fail("write random or random(BOUND), not '{}'", text);
  } else if (count > 0) {
    fail("the fill {} has no parameters", kFillNames[fill]);
  }
  return parameters;
}

void applyFillParameters(const std::vector<std::string>& parameters, Scope& scope, FillRule& rule) {
  if (parameters.empty()) return;
  if (!isSparse(rule.fill)) {
    applyBound(parameters.front(), scope, rule);
    return;
  }
  rule.matrix = sparseMatrixOf(parameters, scope);
  rule.seed = kMatrixSeed;
  checkSparseArray(rule);
}

std::string spellBuffer(const FillRule& rule) {
  std::string text = fmt::format("{}[{}]", kElementTypeNames[rule.type], rule.count);
  const SparseMatrix& matrix = rule.matrix;
  if (isSparse(rule.fill))
    return fmt::format("{}:{}({}, {}, {}, {}, {})", text, kFillNames[rule.fill], matrix.rows, matrix.length,
                       matrix.longest, matrix.every, matrix.spread);
  if (rule.fill != Fill::Random) return fmt::format("{}:{}", text, kFillNames[rule.fill]);
  const bool hasBound = rule.range != 0 && rule.range != rule.count;
  if (hasBound && rule.type < ElementType::F16 && elementBytes(rule.type) > 1)
    text += fmt::format(":random({})", integerRange(rule));
  return text;
}

}  // namespace warpdial
