// Where the 16-byte pieces of eight rows of a tile lie in shared memory. Eight rows are one period of any swizzle.
#pragma once

#include <optional>
#include <vector>

#include "engine/trace/async_events.h"

namespace warpdial {

struct AccessSummary;
struct TraceReport;

struct SharedTile {
  enum class Origin : uint8_t { TensorLoad, TensorStore, OperandA, OperandB, AsyncCopy, MatrixLoad, MatrixStore };
  static constexpr unsigned kRows = 8;
  static constexpr unsigned kPieceBytes = 16;
  static constexpr unsigned kLineBytes = 128;  ///< One word of each bank.

  struct Piece {
    unsigned row = 0;
    unsigned column = 0;
    uint64_t address = 0;
  };

  Origin origin = Origin::TensorLoad;
  int line = 0;
  int region = kNoRegion;
  int buffer = kNoRegion;                   ///< The global one, for a copy.
  TileSwizzle swizzle = TileSwizzle::None;  ///< As a tensor map or a descriptor names it.
  unsigned rowBytes = 0;                    ///< Without any padding. 0 where the addresses do not tell.
  std::vector<Piece> pieces{};              ///< Of a traced access, only those that the trace has seen.
  unsigned column = 0;                      ///< The first that the instruction touches.

  /// Where a piece would lie with no swizzle and no padding. It needs `rowBytes`.
  uint64_t plainAddressOf(const Piece& piece) const;
  /// The wavefronts of a read of that column's eight pieces.
  unsigned wavefrontsOf(unsigned ofColumn) const;
};

enum class TileShuffle : uint8_t { Plain, Padded, Swizzled, Unknown };
TileShuffle shuffleOf(const SharedTile& tile);

/// The same pieces with no swizzle and no padding.
SharedTile plainFormOf(SharedTile tile);
/// The same pieces under the usual XOR swizzle. Absent unless a row is a power of two of at least 32 bytes.
std::optional<SharedTile> swizzledFormOf(SharedTile tile);

/// Absent for a plain bulk copy, and for a box of fewer than eight rows.
std::optional<SharedTile> tileOfCopy(const BulkCopy& copy);
SharedTile tileOfOperand(const SharedMatrix& matrix, SharedTile::Origin origin, int line);

struct CopiedPiece {
  uint64_t global = 0;
  uint64_t shared = 0;
};
/// A row is a run of pieces that lie side by side in global memory. Absent where there are not eight like rows.
std::optional<SharedTile> tileOfPieces(std::vector<CopiedPiece> pieces);

/// Whether it is an ldmatrix or an stmatrix that the shown block makes.
bool isTileAccess(const AccessSummary& access);
/// The tile of one 8 by 8 matrix of such a request. Its other columns are the block's other matrices in those rows.
SharedTile tileOfMatrix(const TraceReport& trace, const AccessSummary& access, const Request& request, unsigned matrix);

}  // namespace warpdial
