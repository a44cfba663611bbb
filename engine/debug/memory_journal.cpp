#include "engine/debug/memory_journal.h"

#include <cstring>

namespace warpdial::debug {

void MemoryJournal::keep(std::span<const trace::WriteTarget> targets) {
  std::optional<uint64_t> last;
  const auto keepAround = [&](uint64_t address) {
    const uint64_t sector = address / kSectorBytes * kSectorBytes;
    if (std::exchange(last, sector) != sector) keepSector(sector);
  };
  for (const trace::WriteTarget& target : targets) {
    if (target.location.space != Space::Global) continue;
    keepAround(target.location.address);
    keepAround(target.location.address + target.bytes - 1);
  }
}

void MemoryJournal::keepSector(uint64_t address) {
  const uint64_t index = device_.map().around(address);
  if (index >= device_.globalCount()) return;
  trace::LazyBuffer& global = device_.global(index);
  const uint64_t offset = address - device_.map().baseOf(index);
  if (offset >= global.buffer().bytes() && !global.buffer().grows) return;
  if (!openAddresses_.insert(address).second) return;
  std::byte* page = global.findPage(offset);
  if (page == nullptr) page = global.makePage(offset, arena_);
  Sector& sector = open_.emplace_back();
  sector.place = page + offset % trace::LazyBuffer::kPageBytes;
  std::memcpy(sector.other.data(), sector.place, kSectorBytes);
}

void MemoryJournal::swapAll(std::vector<Sector>& sectors) {
  for (Sector& sector : sectors) {
    const auto other = sector.other;
    std::memcpy(sector.other.data(), sector.place, kSectorBytes);
    std::memcpy(sector.place, other.data(), kSectorBytes);
  }
}

void MemoryJournal::endChapter() {
  if (chapter_ == chapters_.size()) {
    chapters_.emplace_back();
    sectors_ += open_.size();
  }
  chapters_[chapter_++] = open_;
  open_.clear();
  openAddresses_.clear();
}

void MemoryJournal::turnTo(size_t chapter) {
  swapAll(open_);
  open_.clear();
  openAddresses_.clear();
  while (chapter_ > chapter) swapAll(chapters_[--chapter_]);
  while (chapter_ < chapter) swapAll(chapters_[chapter_++]);
}

}  // namespace warpdial::debug
