// What one block has done to each word of its shared memory. After a barrier, accesses are only listed and screened.
// They are examined one by one, from the first, only once the screen has found something before the next barrier.
#pragma once

#include "engine/races/cell.h"
#include "engine/races/word_users.h"

namespace warpdial::races {

class SharedShadow {
 public:
  // Both are called after the order has been told.
  void beginBlock();
  void syncBlock(const BlockOrder& order);

  void touch(const Touch& touch, Judge& judge);
  /// A copy has landed. It now counts as a store that its thread makes at this moment.
  void land(uint64_t address, unsigned bytes, const Stamp& stamp, const BlockOrder& order);
  /// A bulk copy or another block has written there. ClusterChecker finds the races of such writes.
  void noteForeignWrite(uint64_t address, uint64_t bytes, const BlockOrder& order);

  /// From the start of shared memory to the last byte touched, by any block so far.
  uint64_t extentBytes() const { return extent_; }

 private:
  void forgetListed();
  void makeRoom(uint64_t end, unsigned bytes);
  bool screenListed(const BlockOrder& order);
  void examine(const SharedAccess& access, Judge& judge);

  uint64_t extent_ = 0;
  uint64_t written_ = 0;  ///< The block had written all bytes below this at the last barrier.
  /// The first `listed_` are the accesses since the last barrier that have not been examined.
  std::vector<SharedAccess> list_;
  size_t listed_ = 0;
  size_t screened_ = 0;     ///< How many of them `users_` has admitted.
  bool examines_ = false;   ///< The screen has found something since the last barrier.
  unsigned cellShift_ = 2;  ///< A cell is a word, until some access is narrower.
  size_t cellCount_ = 0;
  WordUsers users_;
  std::vector<Cell> cells_;  ///< Empty until an access is examined.
};

}  // namespace warpdial::races
