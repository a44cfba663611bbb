#include "engine/races/async_shadow.h"

#include "engine/races/cluster_order.h"
#include "engine/trace/addresses.h"

namespace warpdial::races {
namespace {

constexpr uint64_t kPieceBytes = 16;
constexpr uint16_t kWholePiece = 0xFFFF;

uint32_t readerBit(const MemoryUse& use) { return uint32_t{1} << ClusterOrder::warpOf(use.done.actor) % 32; }

[[gnu::noinline]] void noteClash(AsyncShadow::Outcome& outcome, const AsyncShadow::Clash& clash) {
  const auto isLike = [&](const AsyncShadow::Clash& known) {
    return known.earlier.line == clash.earlier.line && known.earlier.operation == clash.earlier.operation &&
           known.lacksFence == clash.lacksFence;
  };
  if (std::ranges::none_of(outcome.clashes, isLike)) outcome.clashes.push_back(clash);
}

}  // namespace

void AsyncShadow::start(unsigned rank) {
  rank_ = rank;
  for (Piece& piece : pieces_) {
    piece.uses.clear();
    piece = {.uses = std::move(piece.uses)};
  }
}

bool AsyncShadow::mayMeet(const MemoryUse& earlier, const MemoryUse& use, bool isSilent) const {
  if (earlier.operation == Operation::Load && use.operation == Operation::Load) return true;
  if (isLocal(earlier) && isLocal(use)) return true;
  if (earlier.isStrong && use.isStrong) return true;
  return isSilent && use.operation == Operation::Store && earlier.operation == Operation::Store;
}

inline void AsyncShadow::addTo(Piece& piece, uint64_t address, const MemoryUse& use, bool isSilent,
                               const VectorClock& known, Outcome& outcome) const {
  const bool loads = use.operation == Operation::Load;
  const bool wasWritten = (piece.written & use.bytes) != 0;
  outcome.metWritten |= wasWritten;
  if (!wasWritten && !outcome.firstUnwritten) outcome.firstUnwritten = address + std::countr_zero(use.bytes);

  for (size_t i = 0; i < piece.uses.size();) {
    MemoryUse& earlier = piece.uses[i];
    const auto common = static_cast<uint16_t>(earlier.bytes & use.bytes);
    if (common == 0) {
      ++i;
      continue;
    }
    const bool isOrdered = known.knows(earlier.done);
    if (!isOrdered && !mayMeet(earlier, use, isSilent)) {
      noteClash(outcome, {.earlier = earlier,
                          .address = address + std::countr_zero(common),
                          .readerWantsWrite = loads ? (piece.formerReaders & readerBit(use)) != 0 : !wasWritten});
    } else if (loads && use.means >= Means::BulkCopy && earlier.operation != Operation::Load &&
               earlier.means == Means::Thread && earlier.rank == rank_) {
      // A cp.async is not asked for a fence, as Triton gives it none.
      const Actor fenced = ClusterOrder::actorOf(ClusterOrder::warpOf(earlier.done.actor), ClusterOrder::Work::Fenced);
      if (!known.knows({.actor = fenced, .time = earlier.done.time}))
        noteClash(outcome, {.earlier = earlier, .address = address + std::countr_zero(common), .lacksFence = true});
    }
    // Whatever waits for this use then waits for the earlier one too.
    const bool endsSooner = isOrdered || (earlier.done.actor == use.done.actor && earlier.done.time <= use.done.time);
    if (use.operation == Operation::Store || (earlier.operation == use.operation && endsSooner))
      earlier.bytes &= ~common;
    if (earlier.bytes != 0) {
      ++i;
      continue;
    }
    earlier = piece.uses.back();
    piece.uses.pop_back();
  }
  piece.uses.push_back(use);

  if (loads) {
    piece.readers |= readerBit(use);
    return;
  }
  if (piece.written != 0 && (piece.readers != 0 || use.bytes == kWholePiece)) piece.formerReaders = piece.readers;
  piece.readers = 0;
  piece.written |= use.bytes;
}

void AsyncShadow::add(ByteRange addresses, MemoryUse use, bool isSilent, const VectorClock& known, Outcome& outcome) {
  const uint64_t end = addresses.end - trace::kFlatBase;
  if (pieces_.size() * kPieceBytes < end) pieces_.resize(divideUp(end, kPieceBytes));
  for (uint64_t offset = addresses.start - trace::kFlatBase; offset < end;) {
    const uint64_t first = offset - offset % kPieceBytes;
    const uint64_t next = std::min(first + kPieceBytes, end);
    use.bytes = static_cast<uint16_t>((1U << (next - first)) - (1U << (offset - first)));
    addTo(pieces_[first / kPieceBytes], trace::kFlatBase + first, use, isSilent, known, outcome);
    offset = next;
  }
}

}  // namespace warpdial::races
