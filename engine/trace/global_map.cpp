#include "engine/trace/global_map.h"

namespace warpdial::trace {

void GlobalMap::add(uint64_t recordedAddress, uint64_t bytes) {
  const auto index = static_cast<uint32_t>(bases_.size());
  if (!keepsAddresses_) {
    bases_.push_back(baseOfGlobal(index));
    return;
  }
  uint64_t base = recordedAddress;
  if (base == 0) base = kFirstProgramAddress + granules_.size() * kGranuleBytes + kGranuleBytes / 2;
  bases_.push_back(base);
  const uint64_t first = (base - kFirstProgramAddress) / kGranuleBytes;
  const uint64_t count = divideUp(bytes, kGranuleBytes) + 1;
  if (granules_.size() < first + count) granules_.resize(first + count, kNone);
  std::ranges::fill(std::span(granules_).subspan(first, count), index);
}

}  // namespace warpdial::trace
