// A set of addresses, exact to the byte.
#pragma once

#include <unordered_map>

#include "engine/analysis/report.h"

namespace warpdial {

class ByteSet {
 public:
  /// Adds what the active lanes touch. Returns how many look-ups that took, as a measure of its cost.
  unsigned add(const Request& request, unsigned bytesOfLane);
  unsigned add(ByteRange range);
  /// Returns how many of the other's bytes were new.
  uint64_t add(const ByteSet& other);

  uint64_t bytes() const { return bytes_; }
  const AddressReach& reach() const { return reach_; }

 private:
  static constexpr uint64_t kGroupBytes = 64;

  void addToGroup(uint64_t group, uint64_t bits);

  std::unordered_map<uint64_t, uint64_t> groups_;  ///< A bit for each byte of an aligned group.
  uint64_t bytes_ = 0;
  AddressReach reach_;
};

}  // namespace warpdial
