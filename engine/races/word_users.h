// A quick screen for races in shared memory. Between two barriers, most words are only read, only updated, or used by
// one thread alone. That takes two numbers for a word to see, and shows that there is no race.
#pragma once

#include <vector>

#include "engine/races/block_order.h"

namespace warpdial::races {

using SharedOffsets = std::array<uint32_t, kWarpSize>;

/// One warp's access, by offsets in shared memory. An idle lane has the offset of an active one.
struct SharedAccess {
  alignas(64) SharedOffsets offsets;
  Stamp stamp;  ///< Of lane 0.
  LaneMask lanes = 0;
  LaneMask silent = 0;
  int region = kNoRegion;
  unsigned bytes = 0;
  Operation operation = Operation::Load;
  bool isRun = false;  ///< All lanes are active, and side by side.
};

/// A "word" has 2 to the power of `shift` bytes, and no access is narrower.
class WordUsers {
 public:
  void resize(size_t words);
  /// Each word becomes that many.
  void split(unsigned parts);

  /// Notes the access. False, with only a part noted, if it may race, or reads what the block has not written.
  bool admit(const SharedAccess& access, unsigned shift, const BlockOrder& order);

  void noteWrite(size_t word, const BlockOrder& order) { writers_[word] = tagOf(order.lastBarrier()); }
  /// For a write that is judged elsewhere, and so is no reason for a closer look.
  void noteForeignWrite(size_t word, const BlockOrder& order) {
    writers_[word] = std::max(writers_[word], tagOf(order.blockStart()));
  }
  bool isWritten(size_t word, const BlockOrder& order) const { return writers_[word] >= tagOf(order.blockStart()); }

 private:
  /// The time of the last barrier before an access, with the thread in the low bits.
  using Tag = uint64_t;
  static constexpr Tag tagOf(Time barrier) { return Tag{barrier} << 11; }

  std::vector<Tag> readers_;
  std::vector<Tag> writers_;
};

}  // namespace warpdial::races
