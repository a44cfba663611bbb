// The latest bulk stores of a cluster, whose bytes are not in global memory until their groups have been waited for.
#pragma once

#include <deque>
#include <span>

#include "engine/experiment/buffer.h"
#include "engine/races/async_hazards.h"
#include "engine/races/vector_clock.h"

namespace warpdial::races {

class StoresInFlight {
 public:
  bool empty() const { return stores_.empty(); }
  void clear() { stores_.clear(); }
  void add(std::span<const ByteRange> addresses, int region, const Party& party, Moment issued, Moment done);
  /// Notes each store that has started before this access, and may land after it. `known` is what its warp knows.
  void check(std::span<const ByteRange> addresses, int region, const Party& party, const VectorClock& known,
             AsyncLog& log) const;

 private:
  struct Store {
    std::vector<ByteRange> addresses;  ///< Ascending.
    int region = kNoRegion;
    Party party;
    Moment issued;
    Moment done;
  };

  std::deque<Store> stores_;
};

}  // namespace warpdial::races
