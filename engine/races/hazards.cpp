#include "engine/races/hazards.h"

namespace warpdial::races {

HazardLog::Key HazardLog::keyOf(const Hazard& hazard) {
  const int line = hazard.later.access.line;
  int other = 0;
  if (hazard.earlier) other = hazard.earlier->access.line;
  return {!hazard.earlier,        std::min(other, line), std::max(other, line), hazard.region,    hazard.inFlight,
          hazard.betweenBlocks(), hazard.bothStore(),    hazard.withinWarp(),   hazard.goesBack()};
}

bool HazardLog::wants(const Hazard& hazard) const {
  const auto kept = found_.find(keyOf(hazard));
  return kept == found_.end() || hazard.later.block < kept->second.later.block;
}

void HazardLog::note(const Hazard& hazard) {
  if (wants(hazard)) found_[keyOf(hazard)] = hazard;
}

void HazardLog::absorb(const HazardLog& other) {
  for (const auto& [key, hazard] : other.found_) note(hazard);
}

/// A read that races with the first write is that race, and no more.
std::vector<Hazard> HazardLog::hazards() const {
  std::vector<Hazard> all;
  for (const auto& entry : found_) {
    const Hazard& hazard = entry.second;
    const auto explains = [&](const Hazard& race) {
      const int line = hazard.later.access.line;
      return race.earlier && race.region == hazard.region &&
             (race.earlier->access.line == line || race.later.access.line == line);
    };
    if (hazard.earlier || std::ranges::none_of(all, explains)) all.push_back(hazard);
  }
  return all;
}

}  // namespace warpdial::races
