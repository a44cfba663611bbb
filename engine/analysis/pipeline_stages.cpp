#include "engine/analysis/pipeline_stages.h"

#include <map>

namespace warpdial {
namespace {

/// A buffer and, where each warp copies its own share of a stage, that warp.
using StageRing = std::pair<int, std::optional<unsigned>>;

struct PlaceInRing {
  StageRing ring;
  unsigned stage = 0;
};

bool loadsShownBlock(const PipelineLog& log, const PipelineEvent& event) {
  return event.isLoad() && event.toRank == log.shownRank;
}

/// By the address at which a copy starts. A tile of several boxes has one place, with several addresses.
std::map<uint32_t, PlaceInRing> placesOfLoads(const PipelineLog& log, std::map<StageRing, unsigned>& ringSizes) {
  std::map<uint32_t, PlaceInRing> places;
  std::map<std::pair<uint32_t, int>, PlaceInRing> ofTile;
  for (const PipelineEvent& event : log.events) {
    if (!loadsShownBlock(log, event)) continue;
    StageRing ring(event.buffer, std::nullopt);
    if (event.kind == PipelineEvent::Kind::AsyncLoad) ring.second = event.warp;
    const auto [tile, isNew] = ofTile.try_emplace({event.gate, event.buffer});
    if (const auto known = places.find(event.address); known != places.end()) {
      tile->second = known->second;
    } else if (isNew) {
      tile->second = {.ring = ring, .stage = ringSizes[ring]++};
    }
    places.emplace(event.address, tile->second);
  }
  return places;
}

void gatherFills(const PipelineLog& log, PipelineStages& stages) {
  std::map<StageRing, unsigned> ringSizes;
  const std::map<uint32_t, PlaceInRing> places = placesOfLoads(log, ringSizes);
  for (const auto& [ring, size] : ringSizes) stages.count = std::max(stages.count, size);
  stages.count = std::min(stages.count, PipelineStages::kMost);

  std::map<uint32_t, uint32_t> visits;
  std::map<std::tuple<PipelineEvent::Kind, std::optional<unsigned>, uint32_t>, size_t> fills;
  for (size_t index = 0; index < log.events.size(); ++index) {
    const PipelineEvent& event = log.events[index];
    if (!loadsShownBlock(log, event)) continue;
    const PlaceInRing& place = places.at(event.address);
    std::optional<unsigned> stage;
    if (place.stage < stages.count && (ringSizes[place.ring] > 1 || stages.count == 1)) stage = place.stage;
    const uint32_t turn = event.kind == PipelineEvent::Kind::AsyncLoad ? visits[event.address]++ : event.gate;
    const auto [entry, isNew] = fills.try_emplace({event.kind, stage, turn}, stages.fills.size());
    if (isNew) stages.fills.push_back({.stage = stage});
    StageFill& fill = stages.fills[entry->second];
    fill.loads.push_back(index);
    fill.endAddress = std::max(fill.endAddress, event.endAddress);
    stages.fillOfEvent[index] = entry->second;
  }
}

/// The trace makes each copy at once, so a read is of the last fill before it in the log.
void findReaders(const PipelineLog& log, PipelineStages& stages) {
  std::map<uint32_t, size_t> latest;
  const auto fillAt = [&](uint32_t address) -> std::optional<size_t> {
    const auto after = latest.upper_bound(address);
    if (after == latest.begin() || address >= stages.fills[std::prev(after)->second].endAddress) return std::nullopt;
    return std::prev(after)->second;
  };
  for (size_t index = 0; index < log.events.size(); ++index) {
    const PipelineEvent& event = log.events[index];
    if (const auto address = event.before.readFrom) stages.fillOfWork[index] = fillAt(*address);
    if (const auto fill = stages.fillOfEvent[index]) latest[event.address] = *fill;
    if (event.kind == PipelineEvent::Kind::Product && event.rank == log.shownRank)
      stages.fillOfEvent[index] = fillAt(event.address);
  }
}

}  // namespace

PipelineStages findStages(const PipelineLog& log) {
  PipelineStages stages;
  stages.fillOfEvent.resize(log.events.size());
  stages.fillOfWork.resize(log.events.size());
  gatherFills(log, stages);
  findReaders(log, stages);
  return stages;
}

}  // namespace warpdial
