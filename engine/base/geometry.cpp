#include "engine/base/geometry.h"

#include <limits>

#include "engine/base/error.h"
#include "engine/base/text.h"

namespace warpdial {

std::string formatExtent(Dim3 extent) {
  std::string text = grouped(extent.x);
  if (extent.y != 1 || extent.z != 1) text += "×" + grouped(extent.y);
  if (extent.z != 1) text += "×" + grouped(extent.z);
  return text;
}

std::string formatPosition(Dim3 at, Dim3 extent) {
  if (extent.z != 1) return fmt::format("({}, {}, {})", at.x, at.y, at.z);
  if (extent.y != 1) return fmt::format("({}, {})", at.x, at.y);
  return std::to_string(at.x);
}

Dim3 parseExtent(std::string_view text, std::string_view what) {
  const auto parts = split(text, text.find(',') == std::string_view::npos ? 'x' : ',');
  if (parts.size() > 3) fail("{} '{}' has more than three dimensions; write X[,Y[,Z]]", what, text);
  Dim3 extent;
  for (unsigned axis = 0; axis < parts.size(); ++axis) {
    const auto value = parseInteger(parts[axis]);
    if (!value || *value < 1) fail("{} '{}' must be X[,Y[,Z]], each a whole number of 1 or more", what, text);
    if (*value > std::numeric_limits<uint32_t>::max()) {
      fail("{} {} of {} is over the limit of any GPU", what, kAxisNames[axis], grouped(*value));
    }
    extent[axis] = static_cast<uint32_t>(*value);
  }
  return extent;
}

}  // namespace warpdial
