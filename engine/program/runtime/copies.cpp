// Copies and fills: the checks of their host side, and moving their bytes.
#include <cstring>

#include "engine/program/runtime/allocations.h"
#include "engine/program/runtime/work.h"

namespace warpdial::runtime {
namespace {

using protocol::Box;

bool isEmpty(const Box& box) { return box.rowBytes == 0 || box.rows == 0 || box.slices == 0; }

/// The box as the GPU knows it. Absent for pageable memory.
std::optional<Box> onGpu(const Box& box) {
  if (isProgramAddress(box.address)) return box;
  return std::nullopt;
}

/// Visits pieces of the two boxes that each fit a message. A piece lies in one slice.
template <typename Visit>
void forEachPiece(const Box& to, const Box& from, Visit visit) {
  const uint64_t width = std::min(to.rowBytes, protocol::kPieceBytes);
  const uint64_t height = protocol::kPieceBytes / width;
  for (uint64_t z = 0; z < to.slices; ++z) {
    for (uint64_t y = 0; y < to.rows; y += height) {
      for (uint64_t x = 0; x < to.rowBytes; x += width) {
        const auto pieceOf = [&](const Box& box) {
          return Box{.address = box.address + z * box.slicePitch + y * box.rowPitch + x,
                     .rowBytes = std::min(width, box.rowBytes - x),
                     .rows = std::min(height, box.rows - y),
                     .rowPitch = box.rowPitch};
        };
        visit(pieceOf(to), pieceOf(from));
      }
    }
  }
}

std::string readPiece(const Box& piece) {
  if (isProgramAddress(piece.address)) {
    protocol::Outcome outcome = ask(protocol::Read{.from = piece});
    check(outcome.status);
    return std::move(outcome.bytes);
  }
  std::string bytes;
  bytes.reserve(piece.rows * piece.rowBytes);
  for (uint64_t y = 0; y < piece.rows; ++y) bytes.append(pointerTo(piece.address + y * piece.rowPitch), piece.rowBytes);
  return bytes;
}

void writePiece(const Box& piece, std::string bytes) {
  if (isProgramAddress(piece.address)) {
    check(ask(protocol::Write{.to = piece, .bytes = std::move(bytes)}).status);
    return;
  }
  for (uint64_t y = 0; y < piece.rows; ++y)
    std::memcpy(pointerTo(piece.address + y * piece.rowPitch), &bytes[y * piece.rowBytes], piece.rowBytes);
}

}  // namespace

double runCopy(const CopyWork& work, protocol::Queued queued) {
  if (isEmpty(work.to)) return 0;
  const auto outcome =
      ask(protocol::CheckCopy{.site = currentSite(), .queued = queued, .to = onGpu(work.to), .from = onGpu(work.from)});
  check(outcome.status);
  if (isProgramAddress(work.to.address) && isProgramAddress(work.from.address)) {
    check(ask(protocol::Copy{.to = work.to, .from = work.from}).status);
  } else {
    forEachPiece(work.to, work.from, [](const Box& to, const Box& from) { writePiece(to, readPiece(from)); });
  }
  return outcome.microseconds;
}

double runFill(const FillWork& work, protocol::Queued queued) {
  if (isEmpty(work.to)) return 0;
  const auto outcome = ask(protocol::CheckCopy{.site = currentSite(), .queued = queued, .to = work.to, .fills = true});
  check(outcome.status);
  check(ask(protocol::Fill{.to = work.to, .pattern = work.pattern}).status);
  return outcome.microseconds;
}

}  // namespace warpdial::runtime
