#include "engine/analysis/costs.h"

#include <span>

#include "engine/analysis/banks.h"
#include "engine/analysis/distinct_lanes.h"
#include "engine/analysis/sectors.h"

namespace warpdial {
namespace {

constexpr unsigned kTextureLanes = 8;

/// The active lanes' keys, ascending.
template <typename Key>
std::span<uint64_t> sortedKeys(const Request& request, LaneAddresses& storage, Key keyOf) {
  size_t count = 0;
  forEachLane(request.lanes, [&](unsigned lane) { storage[count++] = keyOf(lane, request.addresses[lane]); });
  std::sort(storage.begin(), storage.begin() + count);
  return {storage.data(), count};
}

template <typename Key>
uint64_t distinctKeys(const Request& request, Key keyOf) {
  LaneAddresses storage{};
  const auto keys = sortedKeys(request, storage, keyOf);
  return keys.size() - std::ranges::unique(keys).size();
}

/// A sector goes to the L2 once for each lane of its most wanted word.
uint64_t atomicSectors(const Request& request) {
  LaneAddresses storage{};
  const auto addresses = sortedKeys(request, storage, [](unsigned /*lane*/, uint64_t address) { return address; });
  uint64_t total = 0;
  uint64_t repeats = 0;
  uint64_t most = 0;
  for (size_t i = 0; i < addresses.size(); ++i) {
    if (i > 0 && addresses[i] != addresses[i - 1]) repeats = 0;
    ++repeats;
    if (i > 0 && addresses[i] / kSectorBytes != addresses[i - 1] / kSectorBytes) total += std::exchange(most, 0);
    most = std::max(most, repeats);
  }
  return total + most;
}

/// The same, sorting only the lanes that repeat an address.
uint64_t atomicSectors(const Request& request, unsigned bytes, uint64_t sectors) {
  const auto distinct = DistinctLanes::of(request, bytes);
  if (!distinct) return std::max(atomicSectors(request), sectors);
  Request repeats = request;
  repeats.lanes &= ~distinct->firstInEach(bytes);
  return sectors + atomicSectors(repeats);
}

/// The lanes' arrays are interleaved word by word, so a sector holds one word of eight lanes.
Cost localSectors(const Request& request, unsigned bytes) {
  constexpr unsigned kLanesInSector = kSectorBytes / kWordBytes;
  const uint64_t words = divideUp(bytes, kWordBytes);
  const uint64_t places = distinctKeys(request, [](unsigned lane, uint64_t address) {
    return address / kWordBytes * kWarpSize + lane / kLanesInSector;
  });
  return {.actual = words * places, .ideal = words * divideUp(std::popcount(request.lanes), kLanesInSector)};
}

}  // namespace

std::string_view costUnit(Space space) {
  if (space == Space::Image) return {};
  if (space == Space::Constant) return "read";
  if (space == Space::Shared) return "wavefront";
  return "sector";
}

Cost costOf(const Site& site, const Request& request) {
  switch (site.space) {
    case Space::Image: return {};
    case Space::Local: return localSectors(request, site.bytes);
    case Space::Constant:
      return {.actual = distinctKeys(request, [](unsigned /*lane*/, uint64_t address) { return address; }), .ideal = 1};
    case Space::Shared: {
      const BankUse use = analyseBanks(request, site);
      return {.actual = use.wavefronts, .ideal = use.idealWavefronts, .loopLoads = use.loopLoads};
    }
    case Space::Texture:
    case Space::Global: break;
  }
  if (request.pieces != 0)
    return {.actual = request.pieces,
            .ideal = divideUp(uint64_t{site.bytes} * std::popcount(request.lanes), kSectorBytes)};
  const SectorUse use = analyseSectors(request, site.bytes);
  if (site.space == Space::Texture) {
    return {.actual = distinctKeys(request,
                                   [](unsigned lane, uint64_t address) {
                                     return address / kSectorBytes * kWarpSize + lane / kTextureLanes;
                                   }),
            .ideal = use.idealSectors()};
  }
  uint64_t actual = use.sectors;
  const bool repeats = use.usedBytes < site.bytes * std::popcount(request.lanes);
  if (site.operation == Operation::Atomic && repeats) actual = atomicSectors(request, site.bytes, actual);
  return {.actual = actual, .ideal = use.idealSectors()};
}

}  // namespace warpdial
