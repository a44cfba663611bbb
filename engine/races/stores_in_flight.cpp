#include "engine/races/stores_in_flight.h"

namespace warpdial::races {

void StoresInFlight::add(std::span<const ByteRange> addresses, int region, const Party& party, Moment issued,
                         Moment done) {
  constexpr size_t kMostStores = 16;
  if (addresses.empty()) return;
  if (stores_.size() == kMostStores) stores_.pop_front();
  stores_.push_back({.addresses = {addresses.begin(), addresses.end()},
                     .region = region,
                     .party = party,
                     .issued = issued,
                     .done = done});
  std::ranges::sort(stores_.back().addresses, {}, &ByteRange::start);
}

void StoresInFlight::check(std::span<const ByteRange> addresses, int region, const Party& party,
                           const VectorClock& known, AsyncLog& log) const {
  for (const Store& store : stores_) {
    // If not even its start is ordered, that is a race like any other, which GlobalShadow finds.
    if (store.region != region || known.knows(store.done) || !known.knows(store.issued)) continue;
    if (store.party.operation == Operation::Atomic && party.operation == Operation::Atomic) continue;
    for (const ByteRange range : addresses) {
      const auto met = std::ranges::upper_bound(store.addresses, range.start, {}, &ByteRange::end);
      if (met == store.addresses.end() || met->start >= range.end) continue;
      log.note({.cause = AsyncHazard::Cause::StoreInFlight,
                .first = store.party,
                .second = party,
                .address = std::max(met->start, range.start),
                .globalRegion = region});
      break;
    }
  }
}

}  // namespace warpdial::races
