#include "engine/analysis/banks.h"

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
  return (bytes == 8 ? 16 : 8) * (merged ? 2 : 1);
}

}  // namespace

BankUse analyseBanks(const Request& request, Operation operation, unsigned bytes) {
  BankUse use;
  use.lanesPerPhase = lanesPerPhase(request, operation, bytes);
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
  return word <= (address + bytes - 1) / kWordBytes ? std::optional(word) : std::nullopt;
}

}  // namespace warpdial
