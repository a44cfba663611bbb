#include "engine/propose/arrays.h"

#include <cmath>

#include "engine/base/error.h"
#include "engine/base/small_float.h"

namespace warpdial::propose {
namespace {

using enum ElementType;

bool holds(ElementType type, double value) {
  const double span = std::ldexp(1.0, static_cast<int>(8 * elementBytes(type)));
  if (value != std::floor(value)) return false;
  if (type < I8) return value >= 0 && value < span;
  return value >= -span / 2 && value < span / 2;
}

uint64_t bitsOf(ElementType type, double value) {
  if (type >= F32) return floatBits(type, value);
  if (type == F16) return kHalf.encode(value);
  if (type == BF16) return kBfloat.encode(value);
  if (value < 0) return static_cast<uint64_t>(static_cast<int64_t>(value));
  return static_cast<uint64_t>(value);
}

}  // namespace

bool convertFor(const Parameter& parameter, BufferSpec& array) {
  const auto [from, to] = std::pair(array.type, parameter.element);
  const unsigned width = elementBytes(from);
  const bool sameBits = from < F16 && width == elementBytes(to) && to < F32;
  if (array.holdsBooleans && to == U8) array.type = U8;
  if (!parameter.holdsNumbers || from == to || sameBits || from == U8 || elementBytes(to) == 1) return false;
  const auto bytes = std::as_bytes(std::span(array.contents->bytes));
  std::string converted;
  converted.reserve(bytes.size() / width * elementBytes(to));
  for (size_t at = 0; at < bytes.size(); at += width) {
    const double value = elementValue(from, &bytes[at]);
    if (to < F16 && !holds(to, value)) {
      fail("'{}' holds {}, but element {} of its {} array is {}", parameter.name, kElementTypeNames[to], at / width,
           kElementTypeNames[from], value);
    }
    const uint64_t bits = bitsOf(to, value);
    converted.append(reinterpret_cast<const char*>(&bits), elementBytes(to));
  }
  array.type = to;
  array.contents = makeBlob(std::move(converted));
  return true;
}

std::optional<std::string> noteOnArray(const Parameter& parameter, const BufferSpec& given, const BufferSpec& passed) {
  if (given.contents != passed.contents) {
    const std::string_view from = given.holdsBooleans ? "bool" : kElementTypeNames[given.type];
    return fmt::format("converted the array for {} from {} to {}", parameter.name, from,
                       kElementTypeNames[passed.type]);
  }
  if (given.type != U8 || !parameter.holdsNumbers || elementBytes(parameter.element) == 1) return std::nullopt;
  return fmt::format(
      "passed the uint8 array for {} as bytes, {} to each {}. To have its numbers converted, save it as "
      "another type",
      parameter.name, elementBytes(parameter.element), kElementTypeNames[parameter.element]);
}

}  // namespace warpdial::propose
