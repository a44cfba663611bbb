// What one warp's access to shared memory costs. The rules were measured on an H100: see docs/accuracy.md.
#pragma once

#include <array>

#include "engine/trace/events.h"

namespace warpdial {

constexpr unsigned kBanks = 32;
constexpr unsigned kWordBytes = 4;

struct BankUse {
  unsigned wavefronts = 0;
  unsigned idealWavefronts = 0;
  unsigned loopLoads = 0;  ///< The wavefronts of the loads in an atomic's loop, which come on top.
  unsigned lanesPerPhase = kWarpSize;

  /// The distinct words that each phase asks of each bank.
  std::array<std::array<uint8_t, kBanks>, 4> words{};

  unsigned phaseOf(unsigned lane) const { return lane / lanesPerPhase; }
};

/// Lanes that access the same word cost no more than one lane does, except in an atomic, where each counts.
BankUse analyseBanks(const Request& request, Operation operation, unsigned bytes);

BankUse analyseBanks(const Request& request, const Site& site);

/// The word of `bank` that an access of `bytes` at `address` touches, if it touches one.
std::optional<uint64_t> wordInBank(uint64_t address, unsigned bytes, unsigned bank);

}  // namespace warpdial
