// Finds the reads of a program's device memory that no copy, fill or kernel has written.
#pragma once

#include "engine/analysis/finding_context.h"
#include "engine/trace/device_memory.h"

namespace warpdial {

class UnwrittenReads {
 public:
  explicit UnwrittenReads(const trace::DeviceMemory& memory);

  /// Whether any buffer has such bytes.
  bool isNeeded() const { return isNeeded_; }
  void touch(const Site& site, const Request& request, uint64_t block);
  void touchRun(const Site& site, const WarpRun& run, uint64_t block);
  void touchInBulk(const BulkCopy& copy, uint64_t block);

  void absorb(const UnwrittenReads& other);
  /// One finding for each buffer.
  std::vector<Finding> describe(const FindingContext& context) const;

 private:
  struct Read {
    uint64_t address = 0;
    uint64_t block = 0;
    unsigned thread = 0;
    int line = 0;
    Operation operation = Operation::Load;

    auto operator<=>(const Read&) const = default;
  };
  struct Reads {
    Read lowest;
    uint64_t highestAddress = 0;
    std::set<int> lines{};
  };

  void touchLane(const Site& site, const Read& read);

  const trace::DeviceMemory* memory_;
  bool isNeeded_ = false;
  std::map<int, Reads> found_;  ///< By region.
};

}  // namespace warpdial
