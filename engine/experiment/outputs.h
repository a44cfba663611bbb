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
  bool mayBeRounding = false;  ///< Both are finite and have a tolerance, so larger terms would excuse it.
  /// The elements that differ, from `index` on and in ascending order. Only those before `judgedTo` were looked at.
  std::vector<uint64_t> wrong{};
  uint64_t judgedTo = 0;
};

/// What the same computation gave on other data. An element that is large there, but small here, is a sum whose terms
/// have cancelled. Its rounding errors are as large as those terms make them.
using OtherResults = std::span<const std::vector<Output>>;

/// An element agrees if it is off by at most the tolerance times its own scale, which docs/comparing.md defines. The
/// default tolerance allows for a sum that is taken in another order.
std::optional<Difference> firstDifference(const Output& got, const Output& wanted, std::optional<double> tolerance = {},
                                          OtherResults others = {});

/// Each buffer that may have been written, with the one that it should equal: that of the same name or, where neither
/// has a namesake, that in the same position.
std::vector<std::pair<const Output*, const Output*>> pairedOutputs(const std::vector<Output>& got,
                                                                   const std::vector<Output>& wanted);
std::optional<Difference> firstDifference(const std::vector<Output>& got, const std::vector<Output>& wanted,
                                          std::optional<double> tolerance = {}, OtherResults others = {});

}  // namespace warpdial
