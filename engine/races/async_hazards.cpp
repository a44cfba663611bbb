#include "engine/races/async_hazards.h"

#include <algorithm>

namespace warpdial::races {

void AsyncLog::keep(const AsyncHazard& hazard) {
  const auto [kept, added] = found_.try_emplace({hazard.cause, hazard.first.line, hazard.second.line}, hazard);
  AsyncHazard& known = kept->second;
  if (!added && hazard.order.first < known.order.first) known = hazard;
}

void AsyncLog::note(AsyncHazard hazard) {
  hazard.order = {cluster_, noted_++};
  // The stray bytes of one phase are told copy by copy, each time with their sum so far.
  for (auto& [key, known] : found_) {
    if (hazard.cause == AsyncHazard::Cause::StrayBytes && known.cause == hazard.cause && known.owner == hazard.owner &&
        known.address == hazard.address && known.phase == hazard.phase)
      known.actual = hazard.actual;
  }
  keep(hazard);
}

void AsyncLog::absorb(const AsyncLog& other) {
  for (const auto& [key, hazard] : other.found_) keep(hazard);
}

std::vector<AsyncHazard> AsyncLog::hazards() const {
  std::vector<AsyncHazard> all;
  all.reserve(found_.size());
  for (const auto& [key, hazard] : found_) all.push_back(hazard);
  std::ranges::stable_sort(all, {}, &AsyncHazard::order);
  return all;
}

}  // namespace warpdial::races
