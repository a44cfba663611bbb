// What gets past the L2, given how blocks share their data and the order in which they run.
#pragma once

#include "engine/estimate/workload.h"

namespace warpdial::estimate {

struct DramTraffic {
  double loadedBytes = 0;
  double storedBytes = 0;
  double pages = 0;  ///< Opened.
};

DramTraffic dramTrafficOf(const Workload& work, const Plan& plan);

}  // namespace warpdial::estimate
