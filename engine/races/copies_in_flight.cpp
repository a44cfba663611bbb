#include "engine/races/copies_in_flight.h"

#include "engine/trace/addresses.h"

namespace warpdial::races {
namespace {

constexpr uint32_t kWordSize = 4;

}  // namespace

void CopiesInFlight::beginBlock() {
  if (std::exchange(serial_, 0) == 0) return;
  for (Thread& thread : threads_) thread.copies.clear();
  if (std::exchange(wordsInFlight_, 0) != 0) std::ranges::fill(words_, Word());
  ofObjects_.clear();
}

void CopiesInFlight::check(const Touch& touch, Judge& judge) {
  const Request& request = touch.request;
  LaneMask lanes = request.lanes;
  if (touch.site.operation == Operation::Store) lanes &= ~touch.silent;
  forEachLane(lanes, [&](unsigned lane) {
    const uint64_t offset = request.addresses[lane] - trace::kFlatBase;
    const uint64_t end = std::min<uint64_t>(divideUp(offset + touch.site.bytes, kWordSize), words_.size());
    for (uint64_t word = offset / kWordSize; word < end; ++word) {
      if (words_[word].serial == 0) continue;
      // If not even its start is ordered, that is a race like any other. The access may well be meant to come first.
      const unsigned thread = request.warp * kWarpSize + lane;
      if (!judge.order().isOrdered(words_[word].stamp, Operation::Store, thread, /*isStrong=*/false)) return;
      judge.note(&words_[word].stamp,
                 {.stamp = judge.order().stamp(request.instruction, thread),
                  .region = touch.site.region,
                  .address = trace::kFlatBase + std::max(offset, word * kWordSize)},
                 /*inFlight=*/true);
      return;
    }
  });
}

void CopiesInFlight::start(const Touch& touch, const BlockOrder& order) {
  const Request& request = touch.request;
  threads_.resize(std::max<size_t>(threads_.size(), (request.warp + 1) * kWarpSize));
  forEachLane(request.lanes, [&](unsigned lane) {
    const unsigned index = request.warp * kWarpSize + lane;
    Thread& thread = threads_[index];
    const Copy copy{.offset = static_cast<uint32_t>(request.addresses[lane] - trace::kFlatBase),
                    .bytes = touch.site.bytes,
                    .group = thread.groups,
                    .serial = ++serial_};
    thread.copies.push_back(copy);
    words_.resize(std::max<size_t>(words_.size(), (copy.offset + copy.bytes) / kWordSize));
    for (Word& word : std::span(words_).subspan(copy.offset / kWordSize, copy.bytes / kWordSize)) {
      if (word.serial == 0) ++wordsInFlight_;
      word = {.stamp = order.stamp(request.instruction, index), .serial = copy.serial};
    }
  });
}

std::optional<Stamp> CopiesInFlight::land(const Copy& copy) {
  std::optional<Stamp> stamp;
  for (Word& word : std::span(words_).subspan(copy.offset / kWordSize, copy.bytes / kWordSize)) {
    if (word.serial != copy.serial) continue;
    word.serial = 0;
    --wordsInFlight_;
    stamp = word.stamp;
  }
  return stamp;
}

void CopiesInFlight::commit(unsigned warp, LaneMask lanes) {
  if (warp * kWarpSize >= threads_.size()) return;
  forEachLane(lanes, [&](unsigned lane) { ++threads_[warp * kWarpSize + lane].groups; });
}

void CopiesInFlight::wait(unsigned warp, LaneMask lanes, unsigned groupsLeft, SharedShadow& shadow,
                          const BlockOrder& order) {
  if (warp * kWarpSize >= threads_.size()) return;
  forEachLane(lanes, [&](unsigned lane) {
    Thread& thread = threads_[warp * kWarpSize + lane];
    const auto isDone = [&](const Copy& copy) { return thread.groups - copy.group > groupsLeft; };
    const auto end = std::ranges::partition_point(thread.copies, isDone);
    for (const Copy& copy : std::span(thread.copies.begin(), end)) {
      if (const auto started = land(copy))
        shadow.land(trace::kFlatBase + copy.offset, copy.bytes, order.stamp(started->instruction, started->thread),
                    order);
    }
    thread.copies.erase(thread.copies.begin(), end);
  });
}

void CopiesInFlight::arrive(uint64_t object, unsigned warp, LaneMask lanes) {
  if (warp * kWarpSize >= threads_.size()) return;
  forEachLane(lanes, [&](unsigned lane) {
    Thread& thread = threads_[warp * kWarpSize + lane];
    std::erase_if(thread.copies,
                  [&](const Copy& copy) { return words_[copy.offset / kWordSize].serial != copy.serial; });
    std::ranges::copy(thread.copies, std::back_inserter(ofObjects_[object]));
  });
}

/// The arrival at the object has released each copy as a store of its thread, so it needs no new stamp.
void CopiesInFlight::pass(uint64_t object) {
  const auto found = ofObjects_.find(object);
  if (found == ofObjects_.end()) return;
  for (const Copy& copy : found->second) land(copy);
  ofObjects_.erase(found);
}

}  // namespace warpdial::races
