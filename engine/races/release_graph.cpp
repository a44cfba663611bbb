#include "engine/races/release_graph.h"

#include <algorithm>
#include <utility>

namespace warpdial::races {

bool Release::covers(const Stamp& stamp) const {
  if (lanes == 0 || stamp.block != block) return false;
  if (stamp.warp() != warp) return stamp.time < blockTime;
  if (gapStart <= stamp.time && stamp.time < gapEnd) return false;
  return stamp.time < blockTime || stamp.time < warpTime || (stamp.time < time && hasLane(lanes, stamp.lane()));
}

void ReleaseGraph::clear() {
  if (entries_.size() == 1) return;
  entries_.assign(1, {});
  latestOfBlock_.clear();
  searches_ = {};
}

ReleaseGraph::Node ReleaseGraph::add(const Release& release, Node earlier) {
  const auto node = static_cast<Node>(entries_.size());
  const Node previous = std::exchange(latestOfBlock_[release.block], node);
  entries_.push_back({.release = release,
                      .parents = {earlier, kEmpty},
                      .previous = previous,
                      .latest = std::max(release.time, entries_[previous].latest)});
  return node;
}

ReleaseGraph::Node ReleaseGraph::join(Node one, Node other) {
  const auto [older, newer] = std::minmax(one, other);
  // A thread that spins on a flag joins the same node again and again.
  if (older == kEmpty || older == newer || std::ranges::count(entries_[newer].parents, older) > 0) return newer;
  entries_.push_back({.parents = {older, newer}});
  return static_cast<Node>(entries_.size() - 1);
}

const Release* ReleaseGraph::releaseOf(Node node) const {
  if (entries_[node].release.lanes == 0) return nullptr;
  return &entries_[node].release;
}

void ReleaseGraph::reach(Search& search, Node node) {
  if (node == kEmpty || search.isReached[node]) return;
  search.isReached[node] = true;
  search.reached.push_back(node);
  search.open.push(node);
}

ReleaseGraph::Search& ReleaseGraph::searchFrom(Node root) {
  Search* search = std::ranges::find(searches_, root, &Search::root);
  if (search == searches_.end()) {
    search = std::ranges::min_element(searches_, {}, &Search::lastUse);
    for (const Node node : search->reached) search->isReached[node] = false;
    search->reached.clear();
    search->open = {};
    search->root = root;
    search->isReached.resize(entries_.size());
    reach(*search, root);
  }
  search->lastUse = ++uses_;
  return *search;
}

/// Only a later release of the access's own block can cover it. Those are tried from the newest on, and the walk is
/// taken just far enough to tell whether each is in the set.
const Release* ReleaseGraph::findCover(Node node, const Stamp& stamp) {
  if (node == kEmpty) return nullptr;
  const auto latest = latestOfBlock_.find(stamp.block);
  if (latest == latestOfBlock_.end()) return nullptr;
  Search& search = searchFrom(node);
  for (Node candidate = latest->second; candidate != kEmpty; candidate = entries_[candidate].previous) {
    const Release& release = entries_[candidate].release;
    if (entries_[candidate].latest <= stamp.time) break;
    if (candidate > node || !release.covers(stamp)) continue;
    while (!search.isReached[candidate] && !search.open.empty() && search.open.top() > candidate) {
      const Entry& entry = entries_[search.open.top()];
      search.open.pop();
      for (const Node parent : entry.parents) reach(search, parent);
    }
    if (search.isReached[candidate]) return &release;
  }
  return nullptr;
}

}  // namespace warpdial::races
