// What threads have told each other through fences, flags, locks and mbarriers. A node stands for a set of accesses:
// those of one release, and those of the nodes that it was made from. To pass on a set is to copy one number, so a
// chain through a million blocks costs a million nodes, where vector clocks would cost their square.
#pragma once

#include <queue>
#include <unordered_map>
#include <vector>

#include "engine/races/stamp.h"

namespace warpdial::races {

/// The accesses of its own block that come before a fence, a releasing store or an arrival at a barrier.
struct Release {
  uint32_t block = 0;
  unsigned warp = 0;
  LaneMask lanes = 0;
  Time time = 0;       ///< Those of its lanes before this,
  Time warpTime = 0;   ///< those of its warp before this,
  Time blockTime = 0;  ///< and those of all threads before this.
  // Its warp's accesses from `gapStart` up to `gapEnd` are left out.
  Time gapStart = 0;
  Time gapEnd = 0;

  bool covers(const Stamp& stamp) const;
};

class ReleaseGraph {
 public:
  using Node = uint32_t;
  static constexpr Node kEmpty = 0;

  ReleaseGraph() { clear(); }

  Node add(const Release& release, Node earlier);
  Node join(Node one, Node other);
  /// Null for a join.
  const Release* releaseOf(Node node) const;

  /// A release in the node's set that covers the access, or null.
  const Release* findCover(Node node, const Stamp& stamp);

  /// No node that was given out may be used afterwards.
  void clear();
  uint64_t bytes() const { return entries_.size() * sizeof(Entry); }

 private:
  static constexpr size_t kSearches = 3;

  struct Entry {
    Release release{};              ///< With no lanes for a join.
    std::array<Node, 2> parents{};  ///< Both are older than it.
    Node previous = kEmpty;         ///< The release before it in the same block.
    Time latest = 0;                ///< The latest time of it and of those before it.
  };
  /// A walk from one node to ever older ones, which goes on only as far as each question needs.
  struct Search {
    Node root = kEmpty;
    uint64_t lastUse = 0;
    std::priority_queue<Node> open;
    std::vector<bool> isReached;
    std::vector<Node> reached;
  };

  Search& searchFrom(Node root);
  static void reach(Search& search, Node node);

  std::vector<Entry> entries_;
  std::unordered_map<uint32_t, Node> latestOfBlock_;
  std::array<Search, kSearches> searches_;
  uint64_t uses_ = 0;
};

}  // namespace warpdial::races
