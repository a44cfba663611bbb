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

}  // namespace warpdial::propose
