// A region as the array that its author had in mind, with the type of its elements.
#pragma once

#include "engine/analysis/array_names.h"

namespace warpdial::ptx {
struct DataType;
}

namespace warpdial::debug {

struct ShapedArray {
  NamedArray array;
  std::optional<ElementType> type{};              ///< Absent for structs, and where it is not known.
  std::shared_ptr<const ptx::DataType> layout{};  ///< Of an element, where a debug build gives it.

  /// The element at the start of `bytes`, as "28", "1.5" or "{1, 2}"; in hexadecimal where its type is not known.
  std::string elementText(std::span<const std::byte> bytes) const;
};

/// One for each region. Those of a debug build have the types and the extents that its DWARF gives them.
std::vector<ShapedArray> shapesOf(Job job, const std::vector<Region>& regions);

}  // namespace warpdial::debug
