#include "engine/analysis/banks.h"

#include "engine/analysis/distinct_lanes.h"

namespace warpdial {
namespace {

/// An inactive partner agrees with anything.
bool pairedWith(const Request& request, unsigned distance) {
  bool paired = true;
  forEachLane(request.lanes, [&](unsigned lane) {
    const unsigned partner = lane ^ distance;
    if (hasLane(request.lanes, partner) && request.addresses[partner] != request.addresses[lane]) paired = false;
  });
  return paired;
}

/// A phase carries 128 bytes. Lanes that load the same data in pairs need only half of that each.
unsigned lanesPerPhase(const Request& request, Operation operation, unsigned bytes) {
  if (bytes <= kWordBytes) return kWarpSize;
  const bool merged = operation == Operation::Load && (pairedWith(request, 1) || pairedWith(request, 2));
  unsigned lanes = 8;
  if (bytes == 8) lanes = 16;
  if (merged) lanes *= 2;
  return lanes;
}

/// One to read and one to write.
constexpr unsigned kWavefrontsOfSwap = 2;

/// Of these lanes, the first for each key.
LaneMask firstOfEach(const Request& request, LaneMask lanes, auto keyOf) {
  LaneAddresses seen{};
  size_t count = 0;
  LaneMask first = 0;
  forEachLane(lanes, [&](unsigned lane) {
    const uint64_t key = keyOf(request.addresses[lane]);
    if (std::count(seen.begin(), seen.begin() + count, key) > 0) return;
    seen[count++] = key;
    first |= LaneMask{1} << lane;
  });
  return first;
}

uint64_t wordOf(uint64_t address) { return address / kWordBytes; }

/// In each round, the lanes that are left load their values. In each phase the first lane of each bank then tries its
/// swap, which fails if an earlier phase has changed that value.
void runLockLoop(const Request& request, unsigned bytes, BankUse& use) {
  Request left = request;
  while (left.lanes != 0) {
    use.loopLoads += analyseBanks(left, Operation::Load, bytes).wavefronts;
    LaneMask trying = 0;
    for (unsigned first = 0; first < kWarpSize; first += use.lanesPerPhase) {
      const LaneMask lanes = left.lanes & firstLanes(use.lanesPerPhase) << first;
      trying |= firstOfEach(left, lanes, [](uint64_t address) { return wordOf(address) % kBanks; });
      if (lanes != 0) use.wavefronts += kWavefrontsOfSwap;
    }
    left.lanes &= ~firstOfEach(left, trying, wordOf);
  }
}

/// After one load, all lanes that are left try their swaps, and one succeeds for each word.
void runSwapLoop(const Request& request, unsigned bytes, BankUse& use) {
  Request left = request;
  use.loopLoads = analyseBanks(left, Operation::Load, bytes).wavefronts;
  for (; left.lanes != 0; left.lanes &= ~firstOfEach(left, left.lanes, wordOf))
    use.wavefronts += kWavefrontsOfSwap * analyseBanks(left, Operation::Atomic, bytes).wavefronts;
}

}  // namespace

BankUse analyseBanks(const Request& request, const Site& site) {
  // Like a store, a matrix load never pairs its lanes.
  Operation operation = site.operation;
  if (site.countsOnly || site.via == Via::Matrix) operation = Operation::Store;
  BankUse use = analyseBanks(request, operation, site.bytes);
  if (!site.isLoop()) return use;
  use.wavefronts = 0;
  use.idealWavefronts *= kWavefrontsOfSwap;
  if (site.via == Via::LockLoop) {
    runLockLoop(request, site.bytes, use);
  } else {
    runSwapLoop(request, site.bytes, use);
  }
  return use;
}

BankUse analyseBanks(const Request& request, Operation operation, unsigned bytes) {
  BankUse use;
  use.lanesPerPhase = lanesPerPhase(request, operation, bytes);
  if (const auto distinct = bytes <= kWordBytes ? DistinctLanes::of(request, bytes) : std::nullopt) {
    forEachLane(operation == Operation::Atomic ? request.lanes : distinct->firstInEach(kWordBytes),
                [&](unsigned lane) { ++use.words[0][wordOf(request.addresses[lane]) % kBanks]; });
    for (const uint8_t words : use.words[0]) use.wavefronts = std::max<unsigned>(use.wavefronts, words);
    use.idealWavefronts = 1;
    return use;
  }
  std::array<std::array<uint64_t, kWarpSize>, kBanks> seen;  // Only the first `words[phase][bank]` are ever read.
  for (unsigned phase = 0; phase * use.lanesPerPhase < kWarpSize; ++phase) {
    const LaneMask lanes = request.lanes & firstLanes(use.lanesPerPhase) << (phase * use.lanesPerPhase);
    if (lanes == 0) continue;
    forEachLane(lanes, [&](unsigned lane) {
      const uint64_t address = request.addresses[lane];
      for (uint64_t word = address / kWordBytes; word <= (address + bytes - 1) / kWordBytes; ++word) {
        auto& list = seen[word % kBanks];
        uint8_t& count = use.words[phase][word % kBanks];
        const bool isNew = std::find(list.begin(), list.begin() + count, word) == list.begin() + count;
        if (isNew || operation == Operation::Atomic) list[count++] = word;
      }
    });
    use.wavefronts += std::ranges::max(use.words[phase]);
    ++use.idealWavefronts;
  }
  return use;
}

std::optional<uint64_t> wordInBank(uint64_t address, unsigned bytes, unsigned bank) {
  const uint64_t first = address / kWordBytes;
  const uint64_t word = first + (bank - first) % kBanks;
  if (word > (address + bytes - 1) / kWordBytes) return std::nullopt;
  return word;
}

}  // namespace warpdial
