// Where each global starts, and which one an address belongs to.
#pragma once

#include "engine/experiment/program_addresses.h"
#include "engine/trace/addresses.h"

namespace warpdial::trace {

class GlobalMap {
 public:
  /// With `keepsAddresses`, the globals lie among a running program's addresses, and not in the tracer's own slots.
  explicit GlobalMap(bool keepsAddresses = false) : keepsAddresses_(keepsAddresses) {}

  /// Places the next global. Those that have no recorded address must come last.
  void add(uint64_t recordedAddress, uint64_t bytes);

  bool keepsAddresses() const { return keepsAddresses_; }
  size_t size() const { return bases_.size(); }
  uint64_t baseOf(size_t index) const { return bases_[index]; }
  /// The index of the global that holds the address, or that it most likely overran. Out of range if none is near.
  uint64_t around(uint64_t address) const {
    if (!keepsAddresses_) return globalAround(address);
    const uint64_t granule = (address - kFirstProgramAddress) / kGranuleBytes;
    if (granule >= granules_.size()) return kNone;
    return granules_[granule];
  }

 private:
  static constexpr uint32_t kNone = ~uint32_t{0};

  bool keepsAddresses_;
  std::vector<uint64_t> bases_;
  std::vector<uint32_t> granules_;
};

}  // namespace warpdial::trace
