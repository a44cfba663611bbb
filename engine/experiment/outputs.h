// What a launch left in its buffers, and where that first differs from what was wanted.
#pragma once

#include "engine/experiment/check.h"

namespace warpdial {

struct Output {
  Buffer buffer;
  ReadOutput read;  ///< Within the buffer.

  static Output holding(Buffer buffer, std::string bytes);
  std::string bytes() const;
};

struct Difference {
  std::string buffer;
  std::optional<uint64_t> index;  ///< Absent where the lengths differ.
  std::string message;
};

/// Floats agree within a relative tolerance. The default allows for a sum that is taken in another order.
std::optional<Difference> firstDifference(const Output& got, const Output& wanted,
                                          std::optional<double> tolerance = {});
/// Buffers are paired by name or, where one side has no such name, by position. Those that are only read are skipped.
std::optional<Difference> firstDifference(const std::vector<Output>& got, const std::vector<Output>& wanted,
                                          std::optional<double> tolerance = {});

}  // namespace warpdial
