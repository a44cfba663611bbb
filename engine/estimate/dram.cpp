#include "engine/estimate/dram.h"

namespace warpdial::estimate {
namespace {

/// The share of the L2 that counts: a large L2 is two halves that copy each other's lines, and no L2 evicts perfectly.
constexpr double kUsableL2 = 0.6;

using Extent = std::array<double, 3>;

double over(const Sharing& sharing, const Extent& blocks) {
  double units = sharing.units;
  for (unsigned axis = 0; axis < 3; ++axis) units *= 1 + (blocks[axis] - 1) * sharing.fresh[axis];
  return units;
}

/// The shape of so many consecutive blocks.
Extent shapeOf(double blocks, Dim3 grid) {
  Extent shape{};
  for (unsigned axis = 0; axis < 3; ++axis) {
    shape[axis] = std::clamp<double>(blocks, 1, grid[axis]);
    blocks /= grid[axis];
  }
  return shape;
}

/// The chance that data has left the L2 once so many bytes have gone through it.
double chanceOfEviction(double bytes, uint64_t l2Bytes) {
  return std::max(0.0, 1 - kUsableL2 * static_cast<double>(l2Bytes) / std::max(bytes, 1.0));
}

}  // namespace

void LeftInL2::carryInto(Workload& work) {
  const Extent grid = shapeOf(static_cast<double>(work.busy.count()), work.busy);
  std::map<int, double> touched;
  for (BufferUse& use : work.buffers) {
    if (use.isPrivate) continue;
    touched[use.region] = std::max(touched[use.region], std::min(use.bytes, kChunkBytes * over(use.chunks, grid)));
    const auto since = bytesSinceUse_.find(use.region);
    if (!use.written && since != bytesSinceUse_.end()) use.uncached = chanceOfEviction(since->second, l2Bytes_);
  }
  double bytes = 0;
  for (const auto& [region, own] : touched) {
    bytes += own;
    bytesSinceUse_[region] = 0;
  }
  for (auto& [region, since] : bytesSinceUse_) since += bytes;
}

DramTraffic dramTrafficOf(const Workload& work, const Plan& plan) {
  const auto blocks = static_cast<double>(work.busy.count());
  const double resident = std::min<double>(blocks, plan.occupancy.blocksPerSm * plan.profile.multiprocessors);
  const Extent grid = shapeOf(blocks, work.busy);
  const Extent wave = shapeOf(resident, work.busy);
  const auto missesOf = [&](double bytes) { return chanceOfEviction(bytes, plan.profile.l2Bytes); };
  /// The chance that data has left the L2 once so many blocks have run.
  const auto missesAfter = [&](const Extent& shape) {
    double bytes = 0;
    for (const BufferUse& use : work.buffers) bytes += std::min(use.bytes, kChunkBytes * over(use.chunks, shape));
    return missesOf(bytes);
  };
  const Extent missesAlong{missesAfter({1, 1, 1}), missesAfter({grid[0], 1, 1}), missesAfter({grid[0], grid[1], 1})};
  double coldness = 1;
  if (plan.experiment.warmCache) coldness = missesAfter(grid);

  DramTraffic traffic;
  for (const BufferUse& use : work.buffers) {
    Sharing chunks = use.chunks;
    for (unsigned axis = 0; axis < 3; ++axis)
      chunks.fresh[axis] += (1 - chunks.fresh[axis]) * missesAlong[axis] / wave[axis];
    const double distinct = kChunkBytes * over(chunks, grid);
    const double repeated = kChunkBytes * blocks * std::max(0.0, use.chunksMoved - use.chunks.units);
    const double once = use.isPrivate ? 0 : std::min(distinct, use.bytes);
    const bool isRandom = kChunkBytes * over(use.chunks, grid) > 1.5 * use.bytes;
    double again = distinct - once;
    if (isRandom) again *= missesOf(use.bytes);
    const double inWave = std::min(use.bytes, kChunkBytes * over(use.chunks, wave));
    const double bytes = std::min(coldness, use.uncached) * (once + again + repeated * missesOf(inWave));
    if (use.written) {
      traffic.storedBytes += bytes;
    } else {
      traffic.loadedBytes += bytes;
    }
    // A sector that is written in part has to be read first.
    if (use.written && blocks * use.usedBytes < 0.4 * bytes) traffic.loadedBytes += bytes;
    // Only blocks that run together find a page open. Stores wait in the L2, and leave it in better order.
    const Extent& together = use.written && !isRandom ? grid : wave;
    traffic.pages +=
        bytes / kChunkBytes * std::min(1.0, over(use.pages, together) / std::max(over(use.chunks, together), 1.0));
  }
  return traffic;
}

}  // namespace warpdial::estimate
