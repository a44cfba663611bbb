// Turns a GPU's timestamps into a program's timeline, which leaves out the time for which Warpdial held the program.
#pragma once

#include <mutex>

#include "engine/program/gpu_protocol.h"

namespace warpdial {

struct PlacedWork {
  unsigned stream = 0;
  double startMicroseconds = 0;
  double microseconds = 0;
};

/// Any thread may call it.
class GpuTimeline {
 public:
  void addPause(const injection::Paused& pause);
  /// The timeline starts with the first work that is placed. The processes of a program share only the default stream.
  PlacedWork place(const injection::Work& work, unsigned process);

 private:
  struct Pause {
    uint64_t start = 0;
    uint64_t end = 0;
    uint64_t before = 0;  ///< The length of all earlier ones.
  };
  struct Stream {
    unsigned number = 0;
    uint64_t lastEnd = 0;        ///< As the GPU gave it.
    double endMicroseconds = 0;  ///< As it was placed.
  };

  uint64_t withoutPauses(uint64_t time) const;

  std::mutex mutex_;
  std::vector<Pause> pauses_;
  std::optional<uint64_t> origin_;
  std::map<std::pair<unsigned, uint32_t>, Stream> streams_;
  unsigned lastNumber_ = 0;
};

}  // namespace warpdial
