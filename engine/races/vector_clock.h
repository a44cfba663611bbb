// How far each actor of a cluster is known to have come. An actor is a warp, one sort of its work, or an mbarrier.
#pragma once

#include <algorithm>
#include <vector>

#include "engine/races/stamp.h"

namespace warpdial::races {

using Actor = uint32_t;

struct Moment {
  Actor actor = 0;
  Time time = 0;

  bool operator==(const Moment&) const = default;
};

class VectorClock {
 public:
  Time at(Actor actor) const { return actor < times_.size() ? times_[actor] : 0; }
  bool knows(Moment moment) const { return at(moment.actor) >= moment.time; }

  void learn(Moment moment) {
    if (moment.actor >= times_.size()) times_.resize(moment.actor + 1);
    times_[moment.actor] = std::max(times_[moment.actor], moment.time);
  }
  void join(const VectorClock& other) {
    if (times_.size() < other.times_.size()) times_.resize(other.times_.size());
    for (size_t i = 0; i < other.times_.size(); ++i) times_[i] = std::max(times_[i], other.times_[i]);
  }

 private:
  std::vector<Time> times_;
};

}  // namespace warpdial::races
