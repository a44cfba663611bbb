// The uses of one block's shared memory that a later one may have to wait for, in pieces of 16 bytes. Races between
// the block's own threads are left to SharedShadow, which tells lanes apart.
#pragma once

#include "engine/experiment/buffer.h"
#include "engine/races/async_hazards.h"
#include "engine/races/vector_clock.h"

namespace warpdial::races {

struct MemoryUse {
  Moment done;
  Time issued = 0;  ///< By its warp's own clock.
  int line = 0;
  uint16_t bytes = 0;  ///< A bit for each byte of the piece.
  uint16_t thread = 0;
  uint8_t rank = 0;
  Means means = Means::Thread;
  Operation operation = Operation::Load;
  bool isStrong = false;
};

class AsyncShadow {
 public:
  struct Clash {
    MemoryUse earlier;
    uint64_t address = 0;
    bool lacksFence = false;  ///< The two are ordered, but not across the proxies.
    /// The reader is done with what the write replaces, or there was nothing, so it is after what the write brings.
    bool readerWantsWrite = false;
  };
  /// What one instruction's uses have met.
  struct Outcome {
    std::vector<Clash> clashes;  ///< One for each line.
    std::optional<uint64_t> firstUnwritten;
    bool metWritten = false;
  };

  void start(unsigned rank);
  /// `known` is what the use's warp knows. A silent one writes the value that is already there.
  void add(ByteRange addresses, MemoryUse use, bool isSilent, const VectorClock& known, Outcome& outcome);

 private:
  struct Piece {
    std::vector<MemoryUse> uses;
    uint16_t written = 0;
    // A bit for each warp, modulo 32, that has read the present contents, and those before them.
    uint32_t readers = 0;
    uint32_t formerReaders = ~uint32_t{0};
  };

  bool isLocal(const MemoryUse& use) const { return use.means <= Means::AsyncCopy && use.rank == rank_; }
  bool mayMeet(const MemoryUse& earlier, const MemoryUse& use, bool isSilent) const;
  void addTo(Piece& piece, uint64_t address, const MemoryUse& use, bool isSilent, const VectorClock& known,
             Outcome& outcome) const;

  unsigned rank_ = 0;
  std::vector<Piece> pieces_;
};

}  // namespace warpdial::races
