#include "engine/analysis/shared_tile.h"

#include <map>

#include "engine/analysis/report.h"
#include "engine/trace/matrix_layout.h"

namespace warpdial {
namespace {

constexpr unsigned kTileRows = SharedTile::kRows;
constexpr unsigned kTilePiece = SharedTile::kPieceBytes;
constexpr unsigned kTileLine = SharedTile::kLineBytes;
constexpr unsigned kWidestTileRow = 2048;
/// The first requests of an access have shown all its columns.
constexpr size_t kMostSearchedRequests = 2048;

using EightRows = std::span<const uint64_t, kTileRows>;

/// Eight rows that follow each other in shared memory.
struct RowFrame {
  uint64_t start = 0;
  uint64_t pitch = 0;
  bool isPadded = false;

  /// A swizzle moves a piece within its row, or within its 128 bytes where rows are shorter than that.
  bool holds(EightRows rows) const {
    const uint64_t unit = isPadded ? pitch : std::max<uint64_t>(pitch, kTileLine);
    for (unsigned row = 0; row < kTileRows; ++row) {
      if (rows[row] < start || (rows[row] - start) / unit != row * pitch / unit) return false;
    }
    return rows[0] - start < pitch;
  }
};

bool isEvenlySpaced(EightRows rows) {
  for (unsigned row = 2; row < kTileRows; ++row) {
    if (rows[row] - rows[row - 1] != rows[1] - rows[0]) return false;
  }
  return rows[1] > rows[0];
}

/// `base` is that of the array. A tile is aligned to it, or else to its own size.
std::optional<RowFrame> frameOfRows(EightRows rows, uint64_t base) {
  if (rows[0] < base) return std::nullopt;
  const auto from = [&](uint64_t origin, uint64_t pitch) { return rows[0] - (rows[0] - origin) % pitch; };
  if (const uint64_t step = rows[1] - rows[0]; isEvenlySpaced(rows) && step <= kWidestTileRow) {
    // Column 0 of a swizzled tile is evenly spaced too, one piece further in each row, but its other columns are not.
    if (std::has_single_bit(step)) return RowFrame{.start = from(base, step), .pitch = step};
    return RowFrame{.start = from(base, step), .pitch = step, .isPadded = true};
  }
  for (uint64_t pitch = uint64_t{2} * kTilePiece; pitch <= kWidestTileRow; pitch *= 2) {
    for (const uint64_t origin : {base, uint64_t{0}}) {
      if (const RowFrame frame{.start = from(origin, pitch), .pitch = pitch}; frame.holds(rows)) return frame;
    }
  }
  return std::nullopt;
}

EightRows rowsOfMatrix(const Request& request, unsigned matrix) {
  return std::span(request.addresses).subspan(size_t{matrix} * kTileRows).first<kTileRows>();
}

/// Calls `visit` with the rows of each matrix that the shown block reads or writes in that array.
template <typename Visit>
void forEachMatrix(const TraceReport& trace, int region, Visit visit) {
  for (const AccessSummary& access : trace.accesses) {
    if (!isTileAccess(access) || access.site.region != region) continue;
    for (size_t i = 0; i < std::min(access.kept.size(), kMostSearchedRequests); ++i) {
      const Request& request = access.kept[i].request;
      for (unsigned matrix = 0; matrix < kWarpSize / kTileRows; ++matrix) {
        if (hasLane(request.lanes, matrix * kTileRows)) visit(rowsOfMatrix(request, matrix));
      }
    }
  }
}

/// The frame of the first uneven matrix that shares these rows, which shows that they are swizzled and not padded.
std::optional<RowFrame> swizzledFrameOf(const TraceReport& trace, int region, EightRows rows, uint64_t base) {
  std::optional<RowFrame> found;
  forEachMatrix(trace, region, [&](EightRows other) {
    if (found || isEvenlySpaced(other) || std::max(other[0], rows[0]) - std::min(other[0], rows[0]) >= kWidestTileRow)
      return;
    if (const auto frame = frameOfRows(other, base); frame && frame->holds(rows)) found = frame;
  });
  return found;
}

}  // namespace

uint64_t SharedTile::plainAddressOf(const Piece& piece) const {
  const Piece& first = pieces.front();
  const uint64_t start = first.address - uint64_t{first.column} * kPieceBytes;
  return start + uint64_t{piece.row} * rowBytes + uint64_t{piece.column} * kPieceBytes;
}

unsigned SharedTile::wavefrontsOf(unsigned ofColumn) const {
  std::map<uint64_t, std::set<uint64_t>> ofBanks;
  size_t most = 0;
  for (const Piece& piece : pieces) {
    if (piece.column != ofColumn) continue;
    std::set<uint64_t>& asked = ofBanks[piece.address % kLineBytes / kPieceBytes];
    asked.insert(piece.address);
    most = std::max(most, asked.size());
  }
  return static_cast<unsigned>(most);
}

TileShuffle shuffleOf(const SharedTile& tile) {
  if (tile.rowBytes == 0) return TileShuffle::Unknown;
  const auto shiftOf = [&](const SharedTile::Piece& piece) { return piece.address - tile.plainAddressOf(piece); };
  const uint64_t padding = shiftOf(*std::ranges::find(tile.pieces, 1U, &SharedTile::Piece::row));
  if (!std::ranges::all_of(tile.pieces, [&](const auto& piece) { return shiftOf(piece) == piece.row * padding; }))
    return TileShuffle::Swizzled;
  return padding == 0 ? TileShuffle::Plain : TileShuffle::Padded;
}

SharedTile plainFormOf(SharedTile tile) {
  // The first piece stays where it is, so the others can be moved one by one.
  for (SharedTile::Piece& piece : tile.pieces) piece.address = tile.plainAddressOf(piece);
  return tile;
}

std::optional<SharedTile> swizzledFormOf(SharedTile tile) {
  if (tile.rowBytes < 2 * kTilePiece || !std::has_single_bit(tile.rowBytes)) return std::nullopt;
  const uint64_t start = tile.plainAddressOf({});
  const unsigned rowsInLine = std::max(1U, kTileLine / tile.rowBytes);
  for (SharedTile::Piece& piece : tile.pieces) {
    const unsigned place = piece.column ^ (piece.row / rowsInLine);
    piece.address = start + uint64_t{piece.row} * tile.rowBytes + uint64_t{place} * kTilePiece;
  }
  return tile;
}

std::optional<SharedTile> tileOfCopy(const BulkCopy& copy) {
  if (copy.map == nullptr || copy.map->interleaveBytes != 0) return std::nullopt;
  const bool loads = copy.direction == BulkCopy::Direction::GlobalToShared;
  SharedTile tile{.origin = loads ? SharedTile::Origin::TensorLoad : SharedTile::Origin::TensorStore,
                  .line = copy.issuer.line,
                  .region = copy.sharedRegion,
                  .buffer = copy.globalRegion,
                  .swizzle = copy.map->swizzle,
                  .rowBytes = copy.map->box[0] * elementBytesOf(copy.map->type)};
  if (tile.rowBytes < kTilePiece || tile.rowBytes > kWidestTileRow || copy.bytes < uint64_t{kTileRows} * tile.rowBytes)
    return std::nullopt;
  const uint64_t start = loads ? copy.to.address : copy.from.address;
  const uint64_t pitch = std::max(tile.rowBytes, static_cast<unsigned>(tile.swizzle));
  for (unsigned row = 0; row < kTileRows; ++row) {
    for (unsigned column = 0; column < tile.rowBytes / kTilePiece; ++column) {
      const uint64_t plain = start + row * pitch + uint64_t{column} * kTilePiece;
      tile.pieces.push_back({.row = row, .column = column, .address = swizzled(plain, tile.swizzle)});
    }
  }
  return tile;
}

SharedTile tileOfOperand(const SharedMatrix& matrix, SharedTile::Origin origin, int line) {
  SharedTile tile{.origin = origin, .line = line, .region = matrix.region, .swizzle = matrix.swizzle};
  tile.rowBytes = std::max(2 * kTilePiece, static_cast<unsigned>(matrix.swizzle));
  // One wgmma reads only 32 bytes of each row. The rest of the row is for the next ones.
  SharedMatrix whole = matrix;
  if (matrix.swizzle != TileSwizzle::None) whole.start -= matrix.start % tile.rowBytes;
  tile.column = static_cast<unsigned>((matrix.start - whole.start) / kTilePiece);
  const unsigned elementsInPiece = 8 * kTilePiece / matrix.elementBits;
  for (unsigned row = 0; row < kTileRows; ++row) {
    for (unsigned column = 0; column < tile.rowBytes / kTilePiece; ++column) {
      const unsigned along = column * elementsInPiece;
      const uint64_t address =
          matrix.isTransposed ? sharedAddressOf(whole, along, row) : sharedAddressOf(whole, row, along);
      tile.pieces.push_back({.row = row, .column = column, .address = address});
    }
  }
  return tile;
}

std::optional<SharedTile> tileOfPieces(std::vector<CopiedPiece> pieces) {
  std::ranges::sort(pieces, {}, &CopiedPiece::global);
  const auto follows = [&](size_t i) { return pieces[i].global == pieces[i - 1].global + kTilePiece; };
  size_t columns = 1;
  while (columns < pieces.size() && follows(columns)) ++columns;
  // A tile as wide as its matrix is one long run.
  if (columns == pieces.size()) columns = kTileLine / kTilePiece;
  if (columns * kTilePiece > kWidestTileRow || pieces.size() < columns * kTileRows) return std::nullopt;
  SharedTile tile{.origin = SharedTile::Origin::AsyncCopy, .rowBytes = static_cast<unsigned>(columns) * kTilePiece};
  for (size_t i = 0; i < columns * kTileRows; ++i) {
    if (i % columns != 0 && !follows(i)) return std::nullopt;
    tile.pieces.push_back({.row = static_cast<unsigned>(i / columns),
                           .column = static_cast<unsigned>(i % columns),
                           .address = pieces[i].shared});
  }
  return tile;
}

bool isTileAccess(const AccessSummary& access) {
  const Site& site = access.site;
  return site.space == Space::Shared && site.via == Via::Matrix && site.bytes == kTilePiece && !access.kept.empty();
}

SharedTile tileOfMatrix(const TraceReport& trace, const AccessSummary& access, const Request& request,
                        unsigned matrix) {
  const Site& site = access.site;
  SharedTile tile{.origin = SharedTile::Origin::MatrixLoad, .line = site.line, .region = site.region};
  if (site.operation == Operation::Store) tile.origin = SharedTile::Origin::MatrixStore;
  const EightRows rows = rowsOfMatrix(request, matrix);
  const uint64_t base = site.region == kNoRegion ? 0 : trace.regions[site.region].base;
  std::optional<RowFrame> frame = frameOfRows(rows, base);
  if (frame && frame->isPadded) frame = swizzledFrameOf(trace, site.region, rows, base).value_or(*frame);

  std::map<unsigned, EightRows> columns;
  if (frame) {
    const auto columnOf = [&](EightRows of) { return static_cast<unsigned>((of[0] - frame->start) / kTilePiece); };
    tile.column = columnOf(rows);
    columns.emplace(tile.column, rows);
    forEachMatrix(trace, site.region, [&](EightRows other) {
      if (frame->holds(other)) columns.emplace(columnOf(other), other);
    });
    tile.rowBytes = static_cast<unsigned>(frame->pitch);
    // Padding is a piece or two at the end of a row, which nothing reads.
    const unsigned padding = 1U << std::countr_zero(tile.rowBytes);
    if (frame->isPadded && padding <= 2 * kTilePiece && columns.rbegin()->first * kTilePiece < tile.rowBytes - padding)
      tile.rowBytes -= padding;
  } else {
    columns.emplace(0, rows);
  }
  for (unsigned row = 0; row < kTileRows; ++row) {
    for (const auto& [column, addresses] : columns)
      tile.pieces.push_back({.row = row, .column = column, .address = addresses[row]});
  }
  return tile;
}

}  // namespace warpdial
