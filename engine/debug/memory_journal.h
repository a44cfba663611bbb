// Takes global memory back and forward in time. Time is cut into chapters, and each keeps the sectors that were written
// in it: as they were before, while memory stands after it, and as they will be, while memory stands before it.
#pragma once

#include <unordered_set>

#include "engine/trace/write_watcher.h"

namespace warpdial::debug {

/// Global addresses that a block has looked at, each with how many bytes it read there.
using PolledWords = std::map<uint64_t, unsigned>;

class MemoryJournal {
 public:
  explicit MemoryJournal(trace::DeviceMemory& device) : device_(device), arena_(device.addArenas().lasting) {}

  /// To be called before they are written.
  void keep(std::span<const trace::WriteTarget> targets);
  /// The one that is being written.
  size_t chapter() const { return chapter_; }
  /// A chapter that is written again must get the same writes as the first time.
  void endChapter();
  /// Memory becomes what it was at the start of that chapter.
  void turnTo(size_t chapter);
  uint64_t bytes() const { return (sectors_ + open_.size()) * sizeof(Sector); }

 private:
  static constexpr uint64_t kSectorBytes = 32;
  struct Sector {
    std::byte* place = nullptr;
    std::array<std::byte, kSectorBytes> other{};
  };

  static void swapAll(std::vector<Sector>& sectors);
  void keepSector(uint64_t address);

  trace::DeviceMemory& device_;
  trace::PageArena& arena_;
  std::vector<std::vector<Sector>> chapters_;
  size_t chapter_ = 0;
  uint64_t sectors_ = 0;  ///< In all the chapters.
  std::vector<Sector> open_;
  std::unordered_set<uint64_t> openAddresses_;
};

}  // namespace warpdial::debug
