#include "engine/trace/reconvergence.h"

#include <algorithm>

namespace warpdial::trace {
namespace {

constexpr uint32_t kNone = ~uint32_t{0};
using Nodes = std::vector<uint32_t>;

/// Ops [begin, end). Only the last can be a branch.
struct BasicBlock {
  uint32_t begin = 0;
  uint32_t end = 0;
  uint32_t taken = kNone;
  uint32_t next = kNone;
};

std::vector<BasicBlock> findBasicBlocks(const std::vector<Op>& ops) {
  const auto stops = [](const Op& op) {
    return op.flow == Flow::Branch || op.flow == Flow::Exit || op.flow == Flow::Trap;
  };
  std::vector<bool> leads(ops.size() + 1);
  leads[0] = true;
  for (size_t i = 0; i < ops.size(); ++i) {
    if (stops(ops[i])) leads[i + 1] = true;
    if (ops[i].flow == Flow::Branch) leads[ops[i].target] = true;
  }
  std::vector<BasicBlock> blocks;
  Nodes blockOf(ops.size());
  for (uint32_t i = 0; i < ops.size(); ++i) {
    if (leads[i]) blocks.push_back({.begin = i});
    blocks.back().end = i + 1;
    blockOf[i] = static_cast<uint32_t>(blocks.size() - 1);
  }
  for (BasicBlock& block : blocks) {
    const Op& last = ops[block.end - 1];
    if (last.flow == Flow::Branch) block.taken = blockOf[last.target];
    if (!stops(last) || last.guard != kNoSlot) block.next = blockOf[block.end];
  }
  return blocks;
}

/// A topological order in which each loop is one stretch, closed by a new empty block that jumps to its head.
class Ordering {
 public:
  explicit Ordering(std::vector<BasicBlock>& blocks) : blocks_(blocks), states_(blocks.size()) { place(0); }
  const Nodes& order() const { return order_; }

 private:
  struct State {
    uint32_t number = 0;  ///< 0: still to be visited. kNone: settled, or outside the loop being ordered.
    uint32_t lowest = 0;
    uint32_t edgesFollowed = 0;
  };

  /// Tarjan's strongly connected components, last first, each with its head last. It keeps its own stack, because an
  /// unrolled kernel can have a chain of many thousand blocks.
  std::vector<Nodes> components(uint32_t start) {
    std::vector<Nodes> found;
    Nodes open;
    Nodes path;
    uint32_t counter = 0;
    const auto enter = [&](uint32_t node) {
      ++counter;
      states_[node] = {.number = counter, .lowest = counter};
      open.push_back(node);
      path.push_back(node);
    };
    enter(start);
    while (!path.empty()) {
      const uint32_t node = path.back();
      State& state = states_[node];
      if (state.edgesFollowed < 2) {
        const std::array edges{blocks_[node].taken, blocks_[node].next};
        const uint32_t to = edges[state.edgesFollowed++];
        if (to >= states_.size()) continue;
        if (states_[to].number == 0) enter(to);
        state.lowest = std::min(state.lowest, states_[to].number);
        continue;
      }
      path.pop_back();
      if (!path.empty()) states_[path.back()].lowest = std::min(states_[path.back()].lowest, state.lowest);
      if (state.lowest != state.number) continue;
      Nodes& component = found.emplace_back();
      while (component.empty() || component.back() != node) {
        component.push_back(open.back());
        states_[open.back()].number = kNone;
        open.pop_back();
      }
    }
    return found;
  }

  void place(uint32_t start) {
    auto found = components(start);
    std::ranges::reverse(found);
    for (const Nodes& component : found) {
      const uint32_t head = component.back();
      if (component.size() == 1 && blocks_[head].taken != head) {
        order_.push_back(head);
        continue;
      }
      const auto latch = static_cast<uint32_t>(blocks_.size());
      blocks_.push_back({.next = head});
      for (const uint32_t node : component) {
        if (blocks_[node].taken == head) blocks_[node].taken = latch;
        if (blocks_[node].next == head) blocks_[node].next = latch;
        states_[node] = {};
      }
      place(head);
      order_.push_back(latch);
    }
  }

  std::vector<BasicBlock>& blocks_;
  std::vector<State> states_;
  Nodes order_;
};

}  // namespace

std::vector<Op> orderForReconvergence(const std::vector<Op>& ops) {
  auto blocks = findBasicBlocks(ops);
  const Nodes order = Ordering(blocks).order();
  std::vector<Op> result;
  Nodes startOf(blocks.size());
  for (size_t i = 0; i < order.size(); ++i) {
    const BasicBlock& block = blocks[order[i]];
    startOf[order[i]] = static_cast<uint32_t>(result.size());
    result.insert(result.end(), ops.begin() + block.begin, ops.begin() + block.end);
    if (block.taken != kNone) result.back().target = block.taken;
    if (block.next != kNone && (i + 1 == order.size() || order[i + 1] != block.next)) {
      Op& jump = result.emplace_back();
      jump.flow = Flow::Branch;
      jump.target = block.next;
    }
  }
  for (Op& op : result) {
    if (op.flow == Flow::Branch) op.target = startOf[op.target];
  }
  return result;
}

}  // namespace warpdial::trace
