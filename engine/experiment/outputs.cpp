#include "engine/experiment/outputs.h"

#include <fmt/core.h>

#include <cmath>
#include <cstring>

namespace warpdial {
namespace {

constexpr uint64_t kChunkElements = 1 << 18;

double defaultTolerance(ElementType type) {
  if (type < ElementType::F16) return 0;
  if (type < ElementType::F32) return 1e-2;
  if (type == ElementType::F32) return 1e-4;
  return 1e-9;
}

/// The bytes of `count` elements. Past its end, a growing buffer reads as the kernel would have found it.
std::vector<std::byte> stretchOf(const Output& output, uint64_t first, uint64_t count) {
  const unsigned size = elementBytes(output.buffer.rule.type);
  const uint64_t inside =
      std::min<uint64_t>(count, output.buffer.rule.count - std::min<uint64_t>(first, output.buffer.rule.count));
  std::vector<std::byte> bytes(count * size);
  if (inside > 0) output.read(first * size, std::span(bytes).first(inside * size));
  if (inside < count) output.buffer.initialBytes((first + inside) * size, std::span(bytes).subspan(inside * size));
  return bytes;
}

}  // namespace

Output Output::holding(Buffer buffer, std::string bytes) {
  return {.buffer = std::move(buffer),
          .read = [held = std::make_shared<const std::string>(std::move(bytes))](uint64_t offset,
                                                                                 std::span<std::byte> out) {
            std::memcpy(out.data(), held->data() + offset, out.size());
          }};
}

std::string Output::bytes() const {
  std::string all(buffer.bytes(), '\0');
  if (!all.empty()) read(0, std::as_writable_bytes(std::span(all)));
  return all;
}

std::optional<Difference> firstDifference(const Output& got, const Output& wanted, std::optional<double> tolerance) {
  const auto& [mine, theirs] = std::tie(got.buffer, wanted.buffer);
  if (mine.rule.count != theirs.rule.count && !mine.grows && !theirs.grows) {
    return Difference{.buffer = mine.name,
                      .message = fmt::format("{} has {}, not {}", mine.name, counted(mine.rule.count, "element"),
                                             grouped(theirs.rule.count))};
  }
  uint64_t count = theirs.rule.count;
  if (theirs.grows) count = mine.rule.count;
  if (theirs.grows && mine.grows) count = std::max(mine.rule.count, theirs.rule.count);
  const auto [x, y] = std::pair(mine.rule.type, theirs.rule.type);
  const double within = tolerance.value_or(std::max(defaultTolerance(x), defaultTolerance(y)));
  for (uint64_t first = 0; first < count; first += kChunkElements) {
    const uint64_t length = std::min(kChunkElements, count - first);
    const auto actual = stretchOf(got, first, length);
    const auto expected = stretchOf(wanted, first, length);
    if (x == y && std::memcmp(actual.data(), expected.data(), actual.size()) == 0) continue;
    // A sum whose terms cancel is judged by the size of the values near it.
    double typical = 0;
    for (uint64_t i = 0; i < length; ++i) {
      const double value = std::abs(elementValue(y, &expected[i * elementBytes(y)]));
      if (std::isfinite(value) && value < 1e18) typical += value / static_cast<double>(length);
    }
    for (uint64_t i = 0; i < length; ++i) {
      const std::byte* a = &actual[i * elementBytes(x)];
      const std::byte* b = &expected[i * elementBytes(y)];
      const auto [u, v] = std::pair(elementValue(x, a), elementValue(y, b));
      const bool near = u == v || (std::isnan(u) && std::isnan(v)) ||
                        (std::isfinite(v) && std::abs(u - v) <= within * (std::abs(v) + typical / 16));
      const bool exact = x == y && x < ElementType::F16 && within == 0;
      if (exact && std::memcmp(a, b, elementBytes(x)) == 0) continue;
      if (!exact && near) continue;
      return Difference{.buffer = mine.name,
                        .index = first + i,
                        .message = fmt::format("{}[{}] is {}, not {}", mine.name, first + i, formatElement(x, a),
                                               formatElement(y, b))};
    }
  }
  return std::nullopt;
}

std::optional<Difference> firstDifference(const std::vector<Output>& got, const std::vector<Output>& wanted,
                                          std::optional<double> tolerance) {
  for (size_t i = 0; i < got.size(); ++i) {
    size_t other =
        std::ranges::find(wanted, got[i].buffer.name, [](const Output& output) { return output.buffer.name; }) -
        wanted.begin();
    if (other == wanted.size()) other = i;  // With no buffer of the same name, the one in the same position.
    if (got[i].buffer.readOnly || other >= wanted.size() || wanted[other].buffer.readOnly) continue;
    if (auto difference = firstDifference(got[i], wanted[other], tolerance)) return difference;
  }
  return std::nullopt;
}

}  // namespace warpdial
