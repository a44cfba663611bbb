// Says where an address is as the kernel's author would: "tile[3][16]", and not "byte 256 of tile".
#pragma once

#include "engine/compile/kernel.h"
#include "engine/trace/observer.h"

namespace warpdial {

/// An array with the shape that the source gives it. Where that is not known, its elements are bytes.
struct NamedArray {
  std::string name;
  Bounds bounds;
  uint64_t elementBytes = 0;        ///< 0 where it is not known.
  std::vector<uint64_t> extents{};  ///< None for a single variable.
  bool isInSource = true;           ///< Otherwise `name` only describes it.

  /// "c[1000]", "tile[16][0]", "count", or "byte 128 of pool".
  std::string at(uint64_t address) const;
  /// "1,000 elements", "16×16 elements" or "128 bytes".
  std::string size() const;
};

class ArrayNames {
 public:
  ArrayNames(Job job, const std::vector<Region>& regions) : job_(job), regions_(&regions) {}

  NamedArray ofRegion(int region) const;
  /// The array that an access was meant for. The site must have a region.
  NamedArray ofFault(const Fault& fault) const;

 private:
  NamedArray ofStackArray(const Fault& fault) const;

  Job job_;
  const std::vector<Region>* regions_;
};

}  // namespace warpdial
