#include "ui/views/swizzle_view.h"

#include "ui/model/matrix_choice.h"
#include "ui/model/qt_text.h"

namespace warpdial::ui {
namespace {

using TileOrigin = SharedTile::Origin;

constexpr unsigned kPiecesInLine = SharedTile::kLineBytes / SharedTile::kPieceBytes;
constexpr unsigned kBanksInPiece = 4;
/// A tile that spreads over more lines of 128 bytes shows only those of the marked column.
constexpr size_t kMostTileLines = 10;

// In pixels.
constexpr double kFormHeading = 32;
constexpr double kFormLabels = 30;
constexpr double kFormGap = 12;
constexpr QSizeF kLargestPiece(52, 36);

unsigned placeInLine(uint64_t address) { return address % SharedTile::kLineBytes / SharedTile::kPieceBytes; }

bool isTraced(const SharedTile& tile) { return tile.origin >= TileOrigin::MatrixLoad; }

bool isOperand(const SharedTile& tile) {
  return tile.origin == TileOrigin::OperandA || tile.origin == TileOrigin::OperandB;
}

std::string nameOfRegion(const TraceReport& trace, int region, std::string_view otherwise) {
  return std::string(region == kNoRegion ? otherwise : trace.regions[region].name);
}

/// "TMA copies a[…] to tiles[…]"
std::string deedOfTile(const TraceReport& trace, const SharedTile& tile) {
  // A bare name would read as a word of the sentence, as in "copies a to as".
  const auto arrayOr = [&](int region, const char* otherwise) {
    return region == kNoRegion ? otherwise : trace.regions[region].name + "[…]";
  };
  const std::string shared = arrayOr(tile.region, "shared memory");
  const std::string global = arrayOr(tile.buffer, "a tile");
  switch (tile.origin) {
    case TileOrigin::TensorLoad: return fmt::format("TMA copies {} to {}", global, shared);
    case TileOrigin::TensorStore: return fmt::format("TMA copies {} to {}", shared, global);
    case TileOrigin::OperandA: return "wgmma reads A from " + shared;
    case TileOrigin::OperandB: return "wgmma reads B from " + shared;
    case TileOrigin::AsyncCopy: return fmt::format("cp.async copies {} to {}", global, shared);
    case TileOrigin::MatrixLoad: return "a matrix load from " + shared;
    case TileOrigin::MatrixStore: return "a matrix store to " + shared;
  }
  return {};
}

QString tabOfTile(const TraceReport& trace, const SharedTile& tile) {
  if (isOperand(tile)) return tile.origin == TileOrigin::OperandA ? "A" : "B";
  return qs(nameOfRegion(trace, isTraced(tile) ? tile.region : tile.buffer, "tile"));
}

QString nameOfRealForm(const SharedTile& tile, TileShuffle shuffle) {
  if (tile.swizzle != TileSwizzle::None) return qformat("{} B swizzle", static_cast<unsigned>(tile.swizzle));
  if (isOperand(tile)) return "In blocks";
  return std::array{"Plain", "Padded", "Swizzled", "As traced"}[static_cast<size_t>(shuffle)];
}

}  // namespace

SwizzleView::SwizzleView(const Look& look) : PointingFigure(look) {
  mainCells().radius = 3;
  mainCells().gap = {2, 2};
}

void SwizzleView::build() {
  forms_.clear();
  pieces_.clear();
  const std::vector<SharedTile> tiles = sharedTilesFor(scene());
  if (tiles.empty()) {
    setTexts("Swizzle", {});
    showInstead(
        "This block moves no tile in 16-byte pieces: it has no TMA, wgmma, ldmatrix or cp.async of eight rows. "
        "For single words, see Bank conflicts.");
    return;
  }
  const SharedTile& tile = tiles[chosenTab(tiles.size())];
  const std::tuple subject(tile.line, tile.origin, tile.column);
  if (std::exchange(subject_, subject) != subject || tile.wavefrontsOf(column_) == 0) column_ = tile.column;
  if (tile.wavefrontsOf(markedColumn()) == 0) pointedColumn_.reset();
  chooseForms(tile);
  describe(tile);

  QStringList tabs;
  for (const SharedTile& one : tiles) tabs << tabOfTile(scene().result->trace, one);
  const QRectF room = addTabs(tabs, openCanvas());
  size_t lines = 0;
  for (const Form& form : forms_) lines = std::max(lines, linesOf(form.tile).size());
  const auto count = static_cast<double>(forms_.size());
  const bool stacks = room.height() > 0.95 * room.width();
  QSizeF size((room.width() - (count - 1) * kFormGap) / count, room.height());
  if (stacks) size = {room.width(), (room.height() - (count - 1) * kFormGap) / count};
  size = size.boundedTo({kFormLabels + kPiecesInLine * kLargestPiece.width(),
                         kFormHeading + (static_cast<double>(lines) + 1.3) * kLargestPiece.height()});
  const QPointF step = stacks ? QPointF(0, size.height() + kFormGap) : QPointF(size.width() + kFormGap, 0);
  const QPointF spare = QPointF(room.width() - size.width(), room.height() - size.height()) - (count - 1) * step;
  for (size_t index = 0; index < forms_.size(); ++index)
    drawForm(index, QRectF(room.topLeft() + spare / 2 + static_cast<double>(index) * step, size), lines);
}

/// A plain tile stands beside what a swizzle would make of it.
void SwizzleView::chooseForms(const SharedTile& tile) {
  const TileShuffle shuffle = shuffleOf(tile);
  if (shuffle == TileShuffle::Padded || shuffle == TileShuffle::Swizzled)
    forms_.push_back({.name = "If plain", .tile = plainFormOf(tile)});
  forms_.push_back({.name = nameOfRealForm(tile, shuffle), .tile = tile, .isReal = true});
  if (auto better = swizzledFormOf(tile); better && shuffle == TileShuffle::Plain)
    forms_.push_back({.name = "If swizzled", .tile = std::move(*better)});
}

void SwizzleView::describe(const SharedTile& tile) {
  const unsigned wavefronts = tile.wavefrontsOf(markedColumn());
  const unsigned plain = forms_.front().tile.wavefrontsOf(markedColumn());
  const TileShuffle shuffle = shuffleOf(tile);
  std::string answer = counted(wavefronts, "wavefront");
  if (plain != wavefronts) answer += fmt::format(", not {}", plain);
  if (shuffle == TileShuffle::Plain) answer = "none, " + answer;
  if (shuffle == TileShuffle::Padded) answer = "padded, " + answer;

  std::string summary;
  if (const auto chosen = scene().chosenLine(); chosen && *chosen != tile.line)
    summary = fmt::format("Line {} has no tile. ", *chosen);
  summary += fmt::format("Line {}: {}\n", tile.line, deedOfTile(scene().result->trace, tile));
  summary +=
      tile.rowBytes == 0 ? "Its eight rows follow no pattern." : fmt::format("Eight rows of {} bytes.", tile.rowBytes);
  summary += " One read of 8×8 halves takes a column, and pieces that share banks need a wavefront each.";
  setTexts(qs("Swizzle: " + answer), qs(summary), isTraced(tile) && wavefronts > 1 ? Tone::Bad : Tone::Plain);
  setLegend({{.label = "16 bytes, by their column", .swatches = {{.fill = theme().faded(theme().accent, 0.2)}}},
             {.label = "one 8×8 read", .swatches = {{.fill = theme().accent}}},
             {.label = "in conflict", .swatches = {{.fill = theme().bad}}}});
}

std::vector<uint64_t> SwizzleView::linesOf(const SharedTile& tile) const {
  std::set<uint64_t> all;
  std::set<uint64_t> marked;
  for (const SharedTile::Piece& piece : tile.pieces) {
    all.insert(piece.address / SharedTile::kLineBytes);
    if (piece.column == column_) marked.insert(piece.address / SharedTile::kLineBytes);
  }
  const std::set<uint64_t>& shown = all.size() > kMostTileLines ? marked : all;
  return {shown.begin(), shown.end()};
}

void SwizzleView::drawForm(size_t index, const QRectF& room, size_t mostLines) {
  const Form& form = forms_[index];
  const unsigned wavefronts = form.tile.wavefrontsOf(markedColumn());
  const QRectF first(room.left() + kFormLabels, room.top() + kFormHeading, (room.width() - kFormLabels) / kPiecesInLine,
                     (room.height() - kFormHeading) / (static_cast<double>(mostLines) + 1.3));
  const TextStyle small{.pixels = 9};
  addNote({.at = room.topLeft() + QPointF(0, 8),
           .text = qformat("{}: {}", form.name.toStdString(), counted(wavefronts, "wavefront")),
           .colour = form.isReal ? theme().ink : theme().muted,
           .style = {.pixels = room.width() < 200 ? 11 : 12, .isBold = form.isReal}});
  const auto label = [&](double y, const QString& text) {
    addNote(
        {.at = {first.left() - 3, y}, .text = text, .alignment = Qt::AlignRight | Qt::AlignVCenter, .style = small});
  };
  label(first.top() - 7, "bank");
  for (unsigned place = 0; place < kPiecesInLine; ++place) {
    const unsigned bank = place * kBanksInPiece;
    addNote({.at = {first.center().x() + place * first.width(), first.top() - 7},
             .text = first.width() > 32 ? qformat("{}–{}", bank, bank + kBanksInPiece - 1) : QString::number(bank),
             .alignment = Qt::AlignCenter,
             .style = small});
  }

  const std::vector<uint64_t> lines = linesOf(form.tile);
  for (size_t line = 0; line < lines.size(); ++line) {
    const QRectF start = first.translated(0, static_cast<double>(line) * first.height());
    std::set<unsigned> rows;
    std::array<Cell, kPiecesInLine> cells;
    for (unsigned place = 0; place < kPiecesInLine; ++place)
      cells[place] = {.area = start.translated(place * first.width(), 0), .fill = theme().faded(theme().empty, 0.6)};
    for (const SharedTile::Piece& piece : form.tile.pieces) {
      if (piece.address / SharedTile::kLineBytes != lines[line]) continue;
      Cell& cell = cells[placeInLine(piece.address)];
      cell.text = QString::number(piece.column);
      cell.fill = theme().faded(theme().accent, 0.09 + 0.05 * (piece.column % kPiecesInLine));
      cell.ink = theme().faded(theme().ink, 0.8);
      if (piece.column == markedColumn()) {
        cell.fill = wavefronts > 1 ? theme().bad : theme().accent;
        cell.ink = theme().paper;
      }
      if (piece.column == column_) rows.insert(piece.row);
      pieces_.push_back({.area = cell.area, .form = index, .piece = piece});
    }
    for (Cell& cell : cells) addCell(std::move(cell));
    if (rows.size() == 1 && first.height() >= 9) label(start.center().y(), qformat("row {}", *rows.begin()));
    if (rows.size() > 1) label(start.center().y(), qformat("{}–{}", *rows.begin(), *rows.rbegin()));
  }
  const QRectF counts = first.translated(0, (static_cast<double>(lines.size()) + 0.3) * first.height());
  label(counts.center().y(), "asked");
  drawCounts(form.tile, counts);
}

/// How many pieces the marked read asks of each four banks.
void SwizzleView::drawCounts(const SharedTile& tile, const QRectF& first) {
  std::array<std::set<uint64_t>, kPiecesInLine> asked;
  for (const SharedTile::Piece& piece : tile.pieces) {
    if (piece.column == markedColumn()) asked[placeInLine(piece.address)].insert(piece.address);
  }
  for (unsigned place = 0; place < kPiecesInLine; ++place) {
    const size_t count = asked[place].size();
    addNote({.at = first.center() + QPointF(place * first.width(), 0),
             .text = count == 0 ? "·" : qformat("{}×", count),
             .colour = std::array{theme().muted, theme().accent, theme().bad}[std::min<size_t>(count, 2)],
             .alignment = Qt::AlignCenter,
             .style = {.pixels = first.width() > 32 ? 12 : 10, .isBold = count > 0}});
  }
}

const SwizzleView::PlacedPiece* SwizzleView::pieceAt(QPointF at) const {
  const auto found = std::ranges::find_if(pieces_, [&](const PlacedPiece& placed) { return placed.area.contains(at); });
  return found == pieces_.end() ? nullptr : &*found;
}

QString SwizzleView::tooltipAt(QPointF at) const {
  const PlacedPiece* placed = pieceAt(at);
  if (placed == nullptr) return {};
  const Form& form = forms_[placed->form];
  const auto [row, column, address] = placed->piece;
  const unsigned bank = placeInLine(address) * kBanksInPiece;
  const Site site{.space = Space::Shared, .region = form.tile.region};
  return qformat("Row {}, column {}: bytes {} to {} of the row.\nIt {} at {}, in banks {} to {}.", row, column,
                 column * SharedTile::kPieceBytes, (column + 1) * SharedTile::kPieceBytes - 1,
                 form.isReal ? "lies" : "would lie", scene().result->trace.describeAddress(site, address), bank,
                 bank + kBanksInPiece - 1);
}

void SwizzleView::pointAt(std::optional<QPointF> at, Qt::MouseButtons /*buttons*/) {
  std::optional<unsigned> column;
  if (const PlacedPiece* placed = at ? pieceAt(*at) : nullptr) column = placed->piece.column;
  if (std::exchange(pointedColumn_, column) != column) redraw();
}

void SwizzleView::clickAt(QPoint pixel) {
  const auto at = coordinatesAt(mainAxes(), pixel);
  if (!at || chooseTabAt(*at)) return;
  if (const PlacedPiece* placed = pieceAt(*at)) column_ = placed->piece.column;
  redraw();
}

Table SwizzleView::table() const {
  Table rows{{"form", "is_real", "row", "column", "offset_bytes", "first_bank", "wavefronts_of_column"}};
  for (const Form& form : forms_) {
    const int region = form.tile.region;
    const uint64_t base = region == kNoRegion ? 0 : scene().result->trace.regions[region].base;
    for (const auto& [row, column, address] : form.tile.pieces) {
      rows.push_back(rowOf(form.name.toStdString(), form.isReal, row, column, address - base,
                           placeInLine(address) * kBanksInPiece, form.tile.wavefrontsOf(column)));
    }
  }
  return rows;
}

}  // namespace warpdial::ui
