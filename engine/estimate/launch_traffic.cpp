#include "engine/estimate/launch_traffic.h"

#include <cmath>

namespace warpdial::estimate {

Estimate::Traffic trafficOf(const Workload& work, const DramTraffic& dram) {
  const double blocks = work.fullBlocks();
  Estimate::Traffic traffic{
      .l1Bytes = blocks * kL1PassBytes *
                 (work.memory.l1Passes + work.memory.sharedPasses + work.memory.copyPasses + work.memory.wgmmaPasses),
      .dramBytes = dram.loadedBytes + dram.storedBytes,
      .flops = blocks * work.flops.singles,
      .doubleFlops = blocks * work.flops.doubles,
      .halfFlops = blocks * work.flops.halves,
      .tensorFlops = blocks * work.flops.tensor,
      .tensorWork = blocks * work.flops.tensorWork};
  addPath(traffic.path, work.memory.path, blocks);
  traffic.path.dramReadBytes = dram.loadedBytes;
  traffic.path.dramWrittenBytes = dram.storedBytes;
  traffic.l2Bytes = traffic.path.l2ReadBytes + traffic.path.l2WrittenBytes;
  return traffic;
}

uint64_t usefulBytesOf(const Workload& work) {
  const std::array<double, 3> grid{1.0 * work.busy.x, 1.0 * work.busy.y, 1.0 * work.busy.z};
  double bytes = 0;
  for (const BufferUse& use : work.buffers) {
    if (!use.isPrivate && use.words.units > 0)
      bytes += std::min(use.bytes, use.distinctBytes * use.words.over(grid) / use.words.units);
  }
  return std::llround(bytes);
}

}  // namespace warpdial::estimate
