#include "engine/trace/spin_detector.h"

namespace warpdial::trace {
namespace {

/// Of the address, an atomic's operands, and the results.
uint64_t hashOfPoll(const Op& op, Warp& warp, LaneMask lanes) {
  uint64_t hash = lanes;
  for (const Slot slot : {op.in[0], op.in[1], op.in[2], op.out[0], op.out[op.count - 1]})
    forEachLane(lanes, [&](unsigned lane) { hash = mixBits(hash, warp[slot][lane]); });
  return hash;
}

}  // namespace

void SpinDetector::note(std::span<const Op> ops, Warp& warp, LaneMask lanes) {
  for (const Op& op : ops) {
    if (op.progress == Progress::None) continue;
    const LaneMask active = warp.passingGuard(op, lanes);
    if (active == 0) continue;
    if (!op.space && fromGeneric(warp[op.in[0]][firstLane(active)]).space != Space::Global) continue;
    if (op.progress == Progress::Poll) {
      auto last = std::ranges::find(lastPolls_, &op, &decltype(lastPolls_)::value_type::first);
      if (last == lastPolls_.end()) last = lastPolls_.emplace(last, &op, 0);
      const uint64_t hash = hashOfPoll(op, warp, active);
      if (std::exchange(last->second, hash) == hash) {
        ++repeats_;
        continue;
      }
    }
    repeats_ = 0;
    progressed_ = true;
  }
}

}  // namespace warpdial::trace
