// The instructions of thread block clusters. A wait at their barrier ends in cluster_turns.cpp.
#include "engine/trace/ops/cluster.h"

#include "engine/base/clusters.h"
#include "engine/trace/access.h"
#include "engine/trace/cluster_memory.h"
#include "engine/trace/ops/mbarrier.h"

namespace warpdial::trace {
namespace {

using ptx::Type;

/// For a shared address and a generic one alike. A rank that no cluster has stays one, so that its use is a fault.
uint64_t addressInRank(uint64_t address, uint32_t rank) {
  constexpr uint64_t kRankMask = uint64_t{0xFF} << kRankShift;
  constexpr uint32_t kHighestRank = 0x7F;
  return (address & ~kRankMask) | uint64_t{std::min(rank, kHighestRank)} << kRankShift;
}

Slot rankInAddress(Builder& b, Slot address) {
  return b.compute(lanewise([](uint32_t bits) { return bits >> kRankShift; }), {address});
}

void mapToRank(Builder& b) {
  b.take("shared::cluster");
  const Type type = b.takeType();
  b.emit(lanewise([](uint64_t address, uint32_t rank) { return addressInRank(address, rank); }), b.destination(),
         {b.source(1, type), b.source(2, Type::U32)});
}

void rankOfAddress(Builder& b) {
  b.take("shared::cluster");
  const Slot rank = rankInAddress(b, b.source(1, b.takeType()));
  b.move(b.destination(), rank);
}

void runClusterArrive(const Op& op, Warp& warp, LaneMask lanes) {
  BlockMemory& block = warp.memory->block();
  block.atClusterBarrier[warp.index] |= lanes;
  warp.observer->onClusterArrive(issuerOf(op, warp, lanes), block.clusterPhase, op.order.releases);
}

void clusterBarrier(Builder& b) {
  b.ignore({"cluster", "aligned"});
  b.code().hasClusterBarrier = true;
  if (b.take("wait")) {
    b.take("acquire");
    b.emit(Flow::Barrier, {b.constant(0), b.constant(0)}).count = kAcrossCluster;
    return;
  }
  b.needOneOf({"arrive"});
  b.take("release");
  Op& op = b.emit(runClusterArrive, kNoSlot, {});
  op.role = Role::Acts;
  op.order.releases = !b.take("relaxed");
}

/// in[0] is the mbarrier, and in[1] the bytes of one lane.
void runCompletion(const Op& op, Warp& warp, LaneMask lanes) {
  forEachLane(lanes, [&](unsigned lane) {
    completeBytes(op, warp, lane, clusterAddressOf(warp[op.in[0]][lane]), static_cast<uint32_t>(warp[op.in[1]][lane]));
  });
}

}  // namespace

std::optional<Slot> clusterRegister(Builder& b, std::string_view name) {
  const Launch& launch = b.launch();
  // The driver keeps the first 1 KiB of a block's shared memory, and uses the first 288 bytes of that.
  if (name == "%reserved_smem_offset_cap") return b.constant(1024);
  if (name == "%reserved_smem_offset_end") return b.constant(288);
  if (name == "%reserved_smem_offset_begin" || name == "%reserved_smem_offset_0") return b.constant(0);
  if (name == "%cluster_nctarank") return b.constant(launch.cluster.count());
  if (name == "%cluster_ctarank") return rankInAddress(b, slotOf(Special::RankBits));
  if (name == "%is_explicit_cluster")
    return b.constant(toBits(launch.cluster.count() > 1 || b.frame().function->requiredCluster.has_value()));
  const size_t dot = name.find('.');
  if (dot == std::string_view::npos || dot + 2 != name.size() || kAxisNames.find(name.back()) >= 3) return std::nullopt;
  const auto axis = static_cast<unsigned>(kAxisNames.find(name.back()));
  const std::string_view base = name.substr(0, dot);
  if (base == "%cluster_nctaid") return b.constant(launch.cluster[axis]);
  if (base == "%nclusterid") return b.constant(ClusterGrid(launch).extent()[axis]);
  Handler split = nullptr;
  if (base == "%clusterid") split = lanewise([](uint32_t block, uint32_t side) { return block / std::max(side, 1U); });
  if (base == "%cluster_ctaid")
    split = lanewise([](uint32_t block, uint32_t side) { return block % std::max(side, 1U); });
  if (split == nullptr) return std::nullopt;
  return b.compute(split, {slotOf(Special::CtaidX, axis), b.constant(launch.cluster[axis])});
}

Slot ownSharedAddress(Builder& b, uint64_t address) {
  if (b.launch().cluster.count() == 1) return b.constant(address);
  return b.compute(lanewise([](uint64_t rankBits, uint64_t own) { return rankBits + own; }),
                   {slotOf(Special::RankBits), b.constant(address)});
}

void emitCompletion(Builder& b, unsigned bytes) {
  b.ignore({"mbarrier"});
  Op op{.space = Space::Shared};
  op.in = {addressOf(b, b.operand(2)), b.constant(bytes)};
  op.order.strength = Strength::Atomic;
  b.emitAccess(runCompletion, op);
  b.code().ops.back().role = Role::ChangesPhase;
}

DecodeTable clusterInstructions() {
  return {{"mapa", mapToRank}, {"getctarank", rankOfAddress}, {"barrier.cluster", clusterBarrier}};
}

}  // namespace warpdial::trace
