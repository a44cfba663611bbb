#include "engine/experiment/outputs.h"

#include <fmt/core.h>

#include <cmath>
#include <cstring>
#include <map>

namespace warpdial {
namespace {

constexpr uint64_t kComparedAtOnce = 1 << 18;

double defaultTolerance(ElementType type) {
  if (type < ElementType::F16) return 0;
  if (type < ElementType::F32) return 1e-2;
  if (type == ElementType::F32) return 1e-4;
  return 1e-9;
}

/// Below this, a float has fewer digits than its tolerance asks for.
double smallestNormal(ElementType type) {
  if (type == ElementType::F16) return 0x1p-14;
  if (type == ElementType::F64) return 0x1p-1022;
  return 0x1p-126;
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

/// Some consecutive elements of an output.
struct Stretch {
  Stretch(const Output& output, uint64_t first, uint64_t length)
      : type(output.buffer.rule.type), count(length), bytes(stretchOf(output, first, length)) {}

  const std::byte* at(uint64_t index) const { return &bytes[index * elementBytes(type)]; }
  double operator[](uint64_t index) const { return elementValue(type, at(index)); }

  ElementType type;
  uint64_t count;
  std::vector<std::byte> bytes;
};

const Output* findOutput(const std::vector<Output>& outputs, const std::string& name) {
  const auto found = std::ranges::find_if(outputs, [&](const Output& output) { return output.buffer.name == name; });
  if (found == outputs.end()) return nullptr;
  return &*found;
}

/// The magnitude that a sixteenth of the unequal elements lie below. Rounding errors that reach many elements are
/// about alike in all, so the few smallest are judged as if they were this large. A mask that both sides write is
/// equal, and so widens nothing.
double lowMagnitude(const Stretch& actual, const Stretch& expected) {
  std::vector<double> magnitudes;
  for (uint64_t i = 0; i < expected.count; ++i) {
    const double value = expected[i];
    if (std::isfinite(value) && value != 0 && value != actual[i]) magnitudes.push_back(std::abs(value));
  }
  if (magnitudes.empty()) return 0;
  const auto low = magnitudes.begin() + std::ssize(magnitudes) / 16;
  std::ranges::nth_element(magnitudes, low);
  return *low;
}

/// Modest sums of 16-bit floats are often whole numbers too, but mostly positive ones.
bool looksLikeMask(double value) { return value == std::floor(value) && (value < 0 || value > 8192); }

/// Each element's magnitude, as a measure of its terms. A mask, which the data may put anywhere, counts as 0.
std::vector<double> termSizes(const Stretch& other) {
  std::map<double, uint64_t> wholeNumbers;
  for (uint64_t i = 0; i < other.count; ++i) {
    if (const double value = other[i]; looksLikeMask(value)) ++wholeNumbers[value];
  }
  std::vector<double> sizes(other.count);
  for (uint64_t i = 0; i < other.count; ++i) {
    const double value = other[i];
    const bool isMask = looksLikeMask(value) && wholeNumbers[value] > 1;
    if (std::isfinite(value) && !isMask) sizes[i] = std::abs(value);
  }
  return sizes;
}

/// What each element's tolerance is a share of.
std::vector<double> scalesOf(const Stretch& actual, const Stretch& expected, const std::vector<Stretch>& others) {
  const double least =
      std::max({lowMagnitude(actual, expected), smallestNormal(actual.type), smallestNormal(expected.type)});
  std::vector<double> scales(expected.count);
  for (uint64_t i = 0; i < expected.count; ++i) scales[i] = std::max(least, std::abs(expected[i]));
  // The default tolerance is about 10 roundings of a 16-bit float, but about 1,000 of an f32.
  const bool isShort = elementBytes(actual.type) == 2 || elementBytes(expected.type) == 2;
  const double weight = isShort ? 1 : 1.0 / 16;
  for (const Stretch& other : others) {
    const std::vector<double> terms = termSizes(other);
    for (uint64_t i = 0; i < expected.count; ++i) scales[i] = std::max(scales[i], weight * terms[i]);
  }
  return scales;
}

std::vector<uint64_t> elementsOutside(const Stretch& actual, const Stretch& expected, double tolerance,
                                      const std::vector<Stretch>& others) {
  std::vector<uint64_t> outside;
  // A double cannot tell all 64-bit integers apart.
  if (actual.type == expected.type && actual.type < ElementType::F16 && tolerance == 0) {
    for (uint64_t i = 0; i < expected.count; ++i) {
      if (std::memcmp(actual.at(i), expected.at(i), elementBytes(actual.type)) != 0) outside.push_back(i);
    }
    return outside;
  }
  const std::vector<double> scales = scalesOf(actual, expected, others);
  for (uint64_t i = 0; i < expected.count; ++i) {
    const double got = actual[i];
    const double wanted = expected[i];
    if (got == wanted || (std::isnan(got) && std::isnan(wanted))) continue;
    const bool near = std::isfinite(wanted) && std::abs(got - wanted) <= tolerance * scales[i];
    if (!near) outside.push_back(i);
  }
  return outside;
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

std::optional<Difference> firstDifference(const Output& got, const Output& wanted, std::optional<double> tolerance,
                                          OtherResults others) {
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
  for (uint64_t first = 0; first < count; first += kComparedAtOnce) {
    const uint64_t length = std::min(kComparedAtOnce, count - first);
    const Stretch actual(got, first, length);
    const Stretch expected(wanted, first, length);
    if (x == y && std::memcmp(actual.at(0), expected.at(0), actual.bytes.size()) == 0) continue;
    std::vector<Stretch> elsewhere;
    for (const std::vector<Output>& other : others) {
      if (const Output* same = findOutput(other, theirs.name)) elsewhere.emplace_back(*same, first, length);
    }
    std::vector<uint64_t> wrong = elementsOutside(actual, expected, within, elsewhere);
    if (wrong.empty()) continue;
    const uint64_t i = wrong.front();
    for (uint64_t& index : wrong) index += first;
    return Difference{.buffer = mine.name,
                      .index = first + i,
                      .message = fmt::format("{}[{}] is {}, not {}", mine.name, first + i,
                                             formatElement(x, actual.at(i)), formatElement(y, expected.at(i))),
                      .mayBeRounding = within > 0 && std::isfinite(actual[i]) && std::isfinite(expected[i]),
                      .wrong = std::move(wrong),
                      .judgedTo = first + length};
  }
  return std::nullopt;
}

std::vector<std::pair<const Output*, const Output*>> pairedOutputs(const std::vector<Output>& got,
                                                                   const std::vector<Output>& wanted) {
  std::vector<std::pair<const Output*, const Output*>> pairs;
  for (size_t i = 0; i < got.size(); ++i) {
    const Output* other = findOutput(wanted, got[i].buffer.name);
    if (other == nullptr && i < wanted.size() && findOutput(got, wanted[i].buffer.name) == nullptr) other = &wanted[i];
    if (other != nullptr && !got[i].buffer.readOnly && !other->buffer.readOnly) pairs.emplace_back(&got[i], other);
  }
  return pairs;
}

std::optional<Difference> firstDifference(const std::vector<Output>& got, const std::vector<Output>& wanted,
                                          std::optional<double> tolerance, OtherResults others) {
  for (const auto& [mine, theirs] : pairedOutputs(got, wanted)) {
    if (auto difference = firstDifference(*mine, *theirs, tolerance, others)) return difference;
  }
  return std::nullopt;
}

}  // namespace warpdial
