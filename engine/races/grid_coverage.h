// Which bytes of global memory the blocks that have ended read, wrote or updated. It keeps no thread, so a whole grid
// takes little room. Where two blocks meet in it, it can only name the line, for a second look. Any thread may add.
#pragma once

#include <atomic>
#include <functional>
#include <mutex>
#include <set>

#include "engine/races/global_shadow.h"

namespace warpdial::races {

class GridCoverage {
 public:
  void add(uint64_t block, std::span<const GlobalShadow::Line> lines);
  uint64_t bytes() const { return bytes_; }
  bool hasSuspects() const { return hasSuspects_; }

  // No thread may be adding while the rest is used.
  struct Suspects {
    std::vector<uint64_t> lines;                     ///< Ascending.
    std::set<std::pair<uint64_t, uint64_t>> blocks;  ///< Ranges, first to last, with all the blocks that touch them.
    bool hasMore = false;                            ///< There were too many to keep them all.
  };
  Suspects suspects() const;

  /// Calls `visit` with the address of each line of that stretch that was touched, in ascending order.
  void forEachLine(Bounds stretch, const std::function<void(uint64_t, const LineUse&)>& visit) const;

 private:
  static constexpr uint64_t kPageLines = 32;
  static constexpr uint64_t kPageBytes = kPageLines * kLineBytes;

  struct Page {
    uint64_t firstBlock = UINT64_MAX;
    uint64_t lastBlock = 0;
    uint32_t writtenLines = 0;  ///< A bit for each line that is written all over. Most pages need no more than this,
    uint32_t readLines = 0;     ///< and this for those of them that were read too.
    uint32_t partialLines =
        0;  ///< A bit for each of the other lines that were touched, which are in `partial`, in order.
    std::vector<LineUse> partial;
  };
  struct Shard {
    std::mutex mutex;
    std::unordered_map<uint64_t, Page> pages;
  };

  static size_t shardOf(uint64_t page) { return page / 16 % kShards; }
  static LineUse useOf(const Page& page, unsigned line);
  void addLine(Page& page, const GlobalShadow::Line& line);
  void suspect(const GlobalShadow::Line& line);

  static constexpr size_t kShards = 61;
  std::array<Shard, kShards> shards_;
  std::atomic<uint64_t> bytes_ = 0;
  std::atomic<bool> hasSuspects_ = false;
  std::mutex suspectsMutex_;
  std::map<uint32_t, std::set<uint64_t>> suspects_;  ///< The lowest lines, for each instruction.
  bool hasMoreSuspects_ = false;
};

}  // namespace warpdial::races
