// What one warp's access to global memory costs.
#pragma once

#include "engine/trace/events.h"

namespace warpdial {

constexpr unsigned kSectorBytes = 32;
constexpr unsigned kLineBytes = 128;

/// A model, not a measurement: how addresses map to DRAM is not published.
constexpr unsigned kDramPageBytes = 1024;

struct SectorUse {
  unsigned sectors = 0;
  unsigned lines = 0;
  unsigned usedBytes = 0;  ///< The distinct bytes that the lanes ask for.
  unsigned pages = 0;

  unsigned idealSectors() const { return static_cast<unsigned>(divideUp(usedBytes, kSectorBytes)); }
  unsigned wastedBytes() const { return sectors * kSectorBytes - usedBytes; }
};

SectorUse analyseSectors(const Request& request, unsigned bytes);

}  // namespace warpdial
