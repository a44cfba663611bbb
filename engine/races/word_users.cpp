#include "engine/races/word_users.h"

#include "engine/trace/vectors.h"

namespace warpdial::races {
namespace {

using trace::acrossLanes;
using trace::onesIf;

// In place of a thread.
constexpr uint64_t kSeveralThreads = 1024;
constexpr uint64_t kAtomics = 1025;

/// The tags of one access, and the words that it starts from.
struct Screen {
  uint64_t* readers = nullptr;
  uint64_t* writers = nullptr;
  uint64_t blockStart = 0;
  uint64_t barrier = 0;
  uint64_t firstThread = 0;

  /// All ones if the tag is from since the barrier, and is another's.
  uint64_t isOthers(uint64_t tag, uint64_t own) const { return onesIf(tag >= barrier) & onesIf(tag != own); }

  /// Returns 0 if all is well.
  template <Operation Kind>
  uint64_t admit(size_t word, uint64_t lane) const {
    const uint64_t own = Kind == Operation::Atomic ? barrier + kAtomics : firstThread + lane;
    const uint64_t writer = writers[word];
    const uint64_t hasReader = isOthers(readers[word], own);
    uint64_t trouble = isOthers(writer, own);
    if (Kind != Operation::Store) trouble |= onesIf(writer < blockStart);
    if (Kind == Operation::Load) {
      readers[word] = trace::blend(hasReader, barrier + kSeveralThreads, own);
      return trouble;
    }
    // An atomic must leave an unwritten word as it is, for the closer look that follows.
    writers[word] = Kind == Operation::Store ? own : trace::blend(trouble, writer, own);
    return trouble | hasReader;
  }
};

template <Operation Kind>
bool admitAll(const SharedAccess& access, unsigned shift, const Screen& given) {
  Screen screen = given;  // A copy stays in registers.
  const unsigned words = access.bytes >> shift;
  uint64_t trouble = 0;
  if (access.isRun && words == 1) {
    const size_t first = access.offsets[0] >> shift;
    acrossLanes([&](unsigned lane) { trouble |= screen.admit<Kind>(first + lane, trace::kLaneNumbers[lane]); });
    return trouble == 0;
  }
  for (unsigned word = 0; word < words; ++word) {
    forEachLane(access.lanes,
                [&](unsigned lane) { trouble |= screen.admit<Kind>((access.offsets[lane] >> shift) + word, lane); });
  }
  return trouble == 0;
}

const std::array kAdmitAll{trace::fastest<admitAll<Operation::Load>>(), trace::fastest<admitAll<Operation::Store>>(),
                           trace::fastest<admitAll<Operation::Atomic>>()};

}  // namespace

void WordUsers::resize(size_t words) {
  readers_.resize(words);
  writers_.resize(words);
}

void WordUsers::split(unsigned parts) {
  resize(parts * readers_.size());
  for (size_t word = readers_.size(); word-- > 0;) {
    readers_[word] = readers_[word / parts];
    writers_[word] = writers_[word / parts];
  }
}

bool WordUsers::admit(const SharedAccess& access, unsigned shift, const BlockOrder& order) {
  const Screen screen{.readers = readers_.data(),
                      .writers = writers_.data(),
                      .blockStart = tagOf(order.blockStart()),
                      .barrier = tagOf(order.lastBarrier()),
                      .firstThread = tagOf(order.lastBarrier()) + access.stamp.thread};
  return kAdmitAll[static_cast<size_t>(access.operation)](access, shift, screen);
}

}  // namespace warpdial::races
