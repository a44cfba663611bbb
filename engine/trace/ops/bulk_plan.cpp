#include "engine/trace/ops/bulk_plan.h"

#include <fmt/format.h>

#include "engine/trace/cluster_memory.h"
#include "engine/trace/ops/tensor_maps.h"

namespace warpdial::trace {
namespace {

constexpr uint64_t kTileAlignment = 128;

class BulkPlanner {
 public:
  BulkPlanner(const Op& op, Warp& warp, unsigned lane, BulkPlan& plan)
      : op_(op), warp_(warp), lane_(lane), plan_(plan), form_(bulkFormOf(op)) {}

  void run() {
    plan_.form = form_;
    const bool loads = form_.direction == BulkCopy::Direction::GlobalToShared;
    if (!loads) plan_.from = clusterAddressOf(input(1));
    if (!form_.stores()) {
      plan_.to = clusterAddressOf(input(0));
      plan_.barrier = clusterAddressOf(input(kBulkBarrier));
      plan_.ranks = 1U << std::min(plan_.to.rank, kMostClusterBlocks);
      if (form_.multicasts) plan_.ranks = static_cast<uint16_t>(input(kBulkMaskAndOffsets));
    }
    const uint64_t global = input(form_.stores() ? 0 : 1);
    if (form_.rank == 0) {
      planPlainCopy(global);
    } else {
      planTensorCopy(global);
    }
    if (!loads) checkShared(plan_.from, Operation::Load);
    forEachLane(plan_.ranks,
                [&](unsigned rank) { checkShared({.rank = rank, .address = plan_.to.address}, Operation::Store); });
    // Only now is the box known to be of a size that can be walked.
    if (plan_.map) findRuns(*plan_.map, plan_.start, form_.stores(), plan_.box);
  }

 private:
  uint64_t input(size_t index) const { return warp_[op_.in[index]][lane_]; }
  [[noreturn]] void refuse(std::string deed, Fault::Kind kind = Fault::Kind::BadCopy) const {
    refuseCopy(op_, warp_, lane_, std::move(deed), kind);
  }

  /// "byte 8 of tile"
  std::string nameOf(Location location) const {
    const int near = warp_.memory->regionNear(location);
    if (near == kNoRegion) return fmt::format("address {:#x}", location.address);
    const Region& region = warp_.memory->regions()[near];
    return fmt::format("byte {} of {}", static_cast<int64_t>(location.address - region.base), region.name);
  }

  void checkAlignment(Location location, uint64_t alignment) const {
    if (location.address % alignment == 0) return;
    refuse(fmt::format("makes a {} copy at {}, and that {} address is not a multiple of {}.",
                       form_.rank == 0 ? "bulk" : "tensor", nameOf(location), kSpaceNames[location.space], alignment),
           Fault::Kind::Misaligned);
  }

  void planPlainCopy(uint64_t global) {
    const auto bytes = static_cast<uint32_t>(input(kBulkExtent));
    plan_.box = {.rows = 1, .rowBytes = bytes, .pitchBytes = bytes};
    if (form_.reduces()) plan_.reduction = {.operation = form_.operation, .type = op_.type};
    if (bytes % kBulkPieceBytes != 0)
      refuse(fmt::format("makes a bulk copy of {}, which is not a multiple of 16.", counted(bytes, "byte")));
    if (form_.direction == BulkCopy::Direction::SharedToShared || bytes == 0) return;
    checkAlignment({.space = Space::Global, .address = global}, kBulkPieceBytes);
    plan_.box.runs = {{.address = global, .offset = 0, .bytes = bytes}};
  }

  void planTensorCopy(uint64_t address) {
    const TensorMap& map = plan_.map.emplace(readTensorMap(op_, warp_, lane_, address));
    plan_.box = shapeOfBox(map);
    if (map.rank != form_.rank)
      refuse(fmt::format("makes a {}-D tensor copy through a map of {}.", form_.rank, counted(map.rank, "dimension")));
    if (map.isIm2col != form_.isIm2col)
      refuse(map.isIm2col ? "copies a tile through an im2col map." : "makes an im2col copy through a map of tiles.");
    for (unsigned axis = 0; axis < map.rank; ++axis)
      plan_.start.coordinates[axis] = static_cast<int32_t>(input(kBulkExtent + axis));
    for (unsigned i = 0; i < plan_.start.pixelOffsets.size() && map.isIm2col; ++i)
      plan_.start.pixelOffsets[i] = static_cast<uint16_t>(input(kBulkMaskAndOffsets) >> (16 * (i + 1)));
    if (const std::string why = whyIllegalStart(map, plan_.start, form_.stores()); !why.empty())
      refuse(fmt::format("makes a tensor copy that the GPU refuses: {}.", why));
    if (!form_.reduces()) return;
    plan_.reduction = reductionOfTensor(form_.operation, map.type);
    if (!plan_.reduction)
      refuse("makes a reduction that the copy engine cannot do on its tensor map's type of element.");
  }

  void checkShared(ClusterAddress at, Operation operation) const {
    const uint64_t bytes = plan_.sharedBytes();
    // The array that the op knows of is the destination, where both sides are shared.
    const bool isOfArray = operation == Operation::Store || form_.stores();
    const bool leavesArray = isOfArray && op_.bounds.excludes(at.address, bytes);
    if (leavesArray || locateInCluster(warp_, at, bytes) == nullptr) {
      Fault fault = faultInCluster(op_, warp_, lane_, at, operation, kBulkPieceBytes);
      fault.site.via = Via::BulkCopy;
      if (leavesArray) fault.site.region = op_.array;
      throw RefusedCopy{.fault = std::move(fault)};
    }
    checkAlignment({.space = Space::Shared, .address = at.address}, plan_.map ? kTileAlignment : kBulkPieceBytes);
  }

  const Op& op_;
  Warp& warp_;
  unsigned lane_;
  BulkPlan& plan_;
  BulkForm form_;
};

}  // namespace

void planBulkCopy(const Op& op, Warp& warp, unsigned lane, BulkPlan& plan) { BulkPlanner(op, warp, lane, plan).run(); }

}  // namespace warpdial::trace
