// The arrays of a kernel as its author declared them. PTX keeps only their sizes in bytes.
#pragma once

#include "engine/experiment/fill_rule.h"
#include "engine/ptx/module.h"

namespace warpdial {

namespace source {
class Unit;
}

struct DeclaredArray {
  std::string name;
  bool isLocal = false;  ///< Each thread has its own.
  uint64_t elementBytes = 0;
  std::vector<uint64_t> extents{};      ///< None for a single variable. That of dynamic shared memory is 0.
  std::optional<ElementType> number{};  ///< The type of its elements, where those are numbers.

  uint64_t bytes() const;
};

/// Those whose type and extents can be told from the source, with the shared and device variables that are not arrays.
std::vector<DeclaredArray> declaredArrays(const ptx::Function& entry, const source::Unit& unit);

}  // namespace warpdial
