// The asynchronous copies of one block that have not been waited for. Until then a copy is a write by no thread: no
// barrier orders it, and even the thread that started it may not touch its destination.
#pragma once

#include "engine/races/shared_shadow.h"

namespace warpdial::races {

class CopiesInFlight {
 public:
  void beginBlock();
  bool empty() const { return wordsInFlight_ == 0; }

  /// Notes a race if the access touches the destination of one.
  void check(const Touch& touch, Judge& judge);
  void start(const Touch& touch, const BlockOrder& order);

  // As for TraceObserver.
  void commit(unsigned warp, LaneMask lanes);
  void wait(unsigned warp, LaneMask lanes, unsigned groupsLeft, SharedShadow& shadow, const BlockOrder& order);
  void arrive(uint64_t object, unsigned warp, LaneMask lanes);
  void pass(uint64_t object);

 private:
  struct Copy {
    uint32_t offset = 0;
    uint32_t bytes = 0;
    uint32_t group = 0;  ///< How many groups its thread had committed before.
    uint32_t serial = 0;
  };
  struct Thread {
    std::vector<Copy> copies;  ///< The oldest first.
    uint32_t groups = 0;
  };
  struct Word {
    Stamp stamp;
    uint32_t serial = 0;  ///< Of the latest copy to it, or 0 once that has landed.
  };

  /// The stamp of the copy, unless it has landed already, or a later one has taken its place.
  std::optional<Stamp> land(const Copy& copy);

  std::vector<Thread> threads_;
  std::vector<Word> words_;
  std::unordered_map<uint64_t, std::vector<Copy>> ofObjects_;
  uint64_t wordsInFlight_ = 0;
  uint32_t serial_ = 0;
};

}  // namespace warpdial::races
